"""Counts the known bugs of an onnxruntime release that a store of findings holds.

    harness fuzz -b ort:version=1.25.1 --time 10m --store known.db
    python benchmarks/rediscovery.py known.db

The known bugs are the `firm` cases below corpus/ that list the release under `fails_on`. They were
at hand while the generator was written. A finding need only look like a bug, so the count is an
upper bound.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
import yaml
from measuring import harness

CORPUS = Path(__file__).resolve().parents[1] / "corpus"
SPARE_NODES = 2  # that a finding may have beyond the known case

Keys = dict[str, Any]


@dataclass
class KnownBug:
    folder: Path
    facts: Keys
    nodes: int

    def looks_like(self, variant: Keys) -> bool:
        # Which step raises an error depends on what is constant.
        symptoms = {each["symptom"].replace("load-", "run-") for each in (variant, self.facts)}
        reloads = any(option.startswith("reload=") for option in variant["options"])
        return (
            variant["verdict"] == "bug"
            and len(symptoms) == 1
            and reloads == ("reload=" in self.facts.get("options", ""))
            and variant["nodes"] <= self.nodes + SPARE_NODES
            and self.has_culprit(variant["culprit"] or "")
            and all(
                any(re.fullmatch(pattern, op) for op in variant["ops"])
                for pattern in self.facts["key_ops"]
            )
        )

    def has_culprit(self, blamed: str) -> bool:
        """The bug of a kernel has no culprit. For any other, it may be unknown."""
        if "culprit" in self.facts:
            return self.facts["culprit"] in blamed
        return not blamed or self.folder.parent.name != "kernel"


def known_bugs(release: str) -> list[KnownBug]:
    bugs = []
    for path in sorted(CORPUS.rglob("case.yaml")):
        facts = yaml.safe_load(path.read_text())
        is_own_find = "backend" in facts
        if facts["grade"] == "firm" and release in facts.get("fails_on", []) and not is_own_find:
            graph = onnx.load(path.with_name("model.onnx")).graph
            nodes = sum(node.op_type != "Constant" for node in graph.node)
            bugs.append(KnownBug(path.parent, facts, nodes))
    return bugs


def rediscovered(bugs: list[KnownBug], findings: list[Keys]) -> dict[Path, str]:
    """The id of a finding for as many bugs as can have one. No finding counts for two."""
    owners: dict[str, KnownBug] = {}

    def assign(bug: KnownBug, taken: set[str]) -> bool:
        for finding in findings:
            name = finding["id"]
            if name in taken or not any(bug.looks_like(finding | v) for v in finding["variants"]):
                continue
            taken.add(name)
            if name not in owners or assign(owners[name], taken):
                owners[name] = bug
                return True
        return False

    for bug in bugs:
        assign(bug, set())
    return {bug.folder: name for name, bug in owners.items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("store")
    parser.add_argument("--release", default="1.25.1", help="the one that was fuzzed")
    arguments = parser.parse_args()
    if not (bugs := known_bugs(arguments.release)):
        parser.error(f"the corpus has no known bug of onnxruntime {arguments.release}")
    findings = harness("findings", f"--store={arguments.store}").answer["findings"]
    ids = rediscovered(bugs, [each for each in findings if each["backend"] == "ort"])
    for bug in bugs:
        print(f"{ids.get(bug.folder, 'missed'):10}  {bug.folder.relative_to(CORPUS)}")
    print()
    for root in (CORPUS / "cases", CORPUS / "rediscovery", CORPUS):
        below = [bug.folder for bug in bugs if bug.folder.is_relative_to(root)]
        found = sum(folder in ids for folder in below)
        print(f"{root.relative_to(CORPUS.parent)}: {found} of {len(below)}")


if __name__ == "__main__":
    main()
