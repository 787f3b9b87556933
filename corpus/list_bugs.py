"""Writes the list in docs/bugs.md from corpus/cases/found: python corpus/list_bugs.py"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import yaml

FOUND = Path(__file__).parent / "cases/found"
PAGE = Path(__file__).parents[1] / "docs/bugs.md"
MARK = "<!-- All below is written by corpus/list_bugs.py. -->\n"
COLUMNS = [
    "Case",
    "It shows when",
    "Symptom",
    "Options",
    "Culprit",
    "Evidence",
    "Found in",
    "Fixed in",
]

Row = dict[str, str]


def facts_of(folder: Path) -> dict[str, Any]:
    # Every value is read as text, so that a release such as 1.20 stays as it is.
    return dict(yaml.load((folder / "case.yaml").read_text(), yaml.BaseLoader))


def has_other_domain(folder: Path) -> bool:
    model = onnx.load(folder / "model.onnx")
    nodes = [*model.graph.node, *(node for function in model.functions for node in function.node)]
    return any(node.domain in ("ai.onnx.ml", "com.microsoft") for node in nodes)


def standing_bugs() -> str:
    """Of onnxruntime's CPU provider. A test checks that the release still has each."""
    cases = {each: facts_of(each) for each in (FOUND / "onnxruntime").iterdir()}
    cases = {each: facts for each, facts in cases.items() if "fixed_in" not in facts}
    ordinary = sum("ordinary" in facts for facts in cases.values())
    demanding = sum("options" in facts or "needs" in facts for facts in cases.values())
    return (
        f"The CPU provider of onnxruntime 1.32.0 has {len(cases)} of these bugs. "
        f"{ordinary} of them could hit a model from an exporter or a quantizer,\n"
        f"{sum(map(has_other_domain, cases))} are in `ai.onnx.ml` or `com.microsoft`, "
        f"and {demanding} need a large size, several runs or a session option.\n"
    )


def row_of(folder: Path) -> Row:
    facts = facts_of(folder)
    spec, _, release = facts["backend"].partition(" ")
    options = ",".join(filter(None, [spec.partition(",")[2], facts.get("options")]))
    cells = [
        f"`{folder.name}`" + " *" * ("same_as" in facts) + " !" * ("ordinary" in facts),
        facts["guards"],
        facts.get("symptom", ""),
        options and f"`{options}`",
        facts.get("culprit", ""),
        facts["evidence"],
        release,
        facts.get("fixed_in", ""),
    ]
    return dict(zip(COLUMNS, cells, strict=True))


def table(rows: Sequence[Row]) -> str:
    """A column that is empty in every row is left out."""
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    lines = [columns, *([row[column].replace("|", r"\|") for column in columns] for row in rows)]
    head, *body = (f"| {' | '.join(line)} |\n" for line in lines)
    return head + "|---" * len(columns) + "|\n" + "".join(body)


def releases(rows: Sequence[Row]) -> str:
    return ", ".join(sorted({row["Found in"] for row in rows}))


def overview_row(name: str, rows: Sequence[Row]) -> Row:
    return {
        "Folder": f"[{name}](#{name.replace('.', '')})",
        "Bugs": str(len(rows)),
        "Found in": releases(rows),
        "Fixed in a later release": str(sum(bool(row["Fixed in"]) for row in rows) or ""),
    }


def section(name: str, rows: Sequence[Row]) -> str:
    """The overview has the release, if there is only one."""
    if releases(rows) == rows[0]["Found in"]:
        rows = [row | {"Found in": ""} for row in rows]
    return f"## {name}\n\n{table(rows)}"


def current_page() -> str:
    folders = {
        folder.name: [row_of(case) for case in sorted(folder.iterdir())]
        for folder in sorted(FOUND.iterdir())
    }
    overview = table([overview_row(*folder) for folder in folders.items()])
    introduction = PAGE.read_text().partition(MARK)[0]
    sections = (section(*each) for each in folders.items())
    return "\n".join([introduction + MARK, overview, standing_bugs(), *sections])


if __name__ == "__main__":
    PAGE.write_text(current_page())
