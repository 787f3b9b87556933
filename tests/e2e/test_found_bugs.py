"""The bugs that the harness has found, in corpus/cases/found."""

import pytest
import yaml
from building import ROOT
from running import CORPUS, NEW_ORT, NEWEST_ORT, OPENVINO, TOOLS, answer

from corpus import list_bugs

FOUND = CORPUS / "found"
SPECS = {"ort 1.31.1": NEW_ORT, "ort 1.32.0": NEWEST_ORT, "openvino 2026.5.1": OPENVINO}
# The tests install only the first two runtimes. benchmarks/runtimes.py replays the cases of all.
LIGHT = ["opencv", "tract"]
ELSEWHERE = {*LIGHT, "iree", "mnn", "tinygrad", "tvm", "engines", "onnxruntime-webgpu"}
# To blame a case takes a second, so of onnxruntime's only some are. test_onnxruntime.py runs all.
REPLAYED = [
    case
    for folder in sorted(FOUND.iterdir())
    if folder.name not in {*ELSEWHERE, *TOOLS}
    for case in sorted(folder.iterdir())[:: 6 if folder.name == "onnxruntime" else 1]
]


@pytest.mark.parametrize(
    "case",
    REPLAYED,
    ids=lambda case: f"{case.parent.name}/{case.name}",
)
def test_each_shows_with_its_symptom_and_culprit_until_it_is_fixed(case):
    facts = yaml.safe_load((case / "case.yaml").read_text())
    spec = SPECS.get(facts["backend"], f"python:module={case.parent.name}")
    got = answer("replay", case, "-b", spec, "--timeout", "5s", status=(0, 1))
    # Of a Python package, only the installed release can be run.
    if facts.get("fixed_in") == got["results"][0]["version"]:
        assert got["verdict"] == "pass"
    elif "varies" in facts:
        assert got["verdict"] in ("bug", "pass")
    else:
        assert got["verdict"] == "bug"
        assert (got["symptom"], got["culprit"]) == (facts["symptom"], facts.get("culprit"))


@pytest.mark.parametrize("runtime", LIGHT)
def test_each_of_a_light_runtime_shows(runtime):
    got = answer("conform", FOUND / runtime, "-b", runtime, "--allowed-sets", status=1)
    assert got["failed"] == got["total"] >= 5
    for result in got["results"]:
        facts = yaml.safe_load((FOUND / runtime / result["name"] / "case.yaml").read_text())
        assert ("killed by" in result["message"]) == (facts["symptom"] == "crash")


@pytest.mark.parametrize("engine", ["cpu", "cuda-emu"])
def test_none_shows_in_the_built_in_engines(engine):
    assert answer("conform", FOUND, "-b", engine, "--allowed-sets")["passed"] > 40


def test_the_list_in_the_manual_is_current():
    page = (ROOT / "docs/bugs.md").read_text()
    assert page == list_bugs.current_page(), "run 'python corpus/list_bugs.py'"
    assert page.count("\n| `") == len(list(FOUND.glob("*/*")))
