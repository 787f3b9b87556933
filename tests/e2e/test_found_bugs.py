"""The bugs that the harness has found, in corpus/cases/found."""

import pytest
from building import ROOT
from running import CORPUS, NEW_ORT, OPENVINO, answer

FOUND = CORPUS / "found"
SPECS = {"onnxruntime": NEW_ORT, "openvino": OPENVINO}
OUTSIDERS = sorted(folder.name for folder in FOUND.iterdir() if folder.name != "engines")


@pytest.mark.parametrize("target", OUTSIDERS)
def test_each_still_shows_in_its_target(target):
    spec = SPECS.get(target, f"python:module={target}")
    run = answer("conform", FOUND / target, "-b", spec, "--allowed-sets", status=1)
    assert [case["name"] for case in run["results"] if case["result"] != "failed"] == []


@pytest.mark.parametrize("engine", ["cpu", "cuda-emu"])
def test_none_shows_in_the_built_in_engines(engine):
    assert answer("conform", FOUND, "-b", engine, "--allowed-sets")["passed"] > 40


def test_the_manual_lists_each():
    page = (ROOT / "docs/bugs.md").read_text()
    assert [case.name for case in FOUND.glob("*/*") if f"`{case.name}`" not in page] == []
