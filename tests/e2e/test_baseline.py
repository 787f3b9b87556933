"""Against a baseline, only what got worse counts."""

import os

import pytest
from running import (
    CORPUS,
    INT8_CASE,
    NEW_ORT,
    OLD_ORT,
    aimed,
    answer,
    faulty,
    findings,
    is_int8_clamping,
    refusal,
)

SWAPPED, INEXACT = faulty("operands-swapped"), faulty("exp-off-by-1e-4")
BACKEND = """
import os
from onnx.reference import ReferenceEvaluator

class prepare:
    def __init__(self, model, device):
        self.model = model

    def run(self, x):
        names = [value.name for value in self.model.graph.input]
        y = ReferenceEvaluator(self.model).run(None, dict(zip(names, x)))
        {}
        return y
"""


@pytest.mark.parametrize("fault", ["operands-swapped", "flaky", "worn"])
def test_a_build_is_no_worse_than_itself(fault, tmp_path):
    backend, store = faulty(fault), tmp_path / "store.db"
    cases = 150 if fault == "worn" else 20
    ops = "Sub" if fault == "operands-swapped" else "Tanh"
    got = aimed(backend, store, ops, "--baseline", backend, status=0, cases=cases)
    assert got["shared"] > 0 and got["worse"] == findings(store) == []


def test_only_the_new_bug_is_listed_and_it_fails_every_run(tmp_path):
    store = tmp_path / "store.db"

    def gate(scope, status):
        aim = ["--types", "float32,int8", "--nodes", 4, "--opset", 21, "--regress", scope]
        ops = "DequantizeLinear,Reshape"
        return aimed(OLD_ORT, store, ops, "--baseline", NEW_ORT, *aim, cases=80, status=status)

    for scope in ("findings", "findings", "off"):
        got = gate(scope, 1)
        assert sorted(got["worse"]) == sorted(f["id"] for f in findings(store))
    assert any(map(is_int8_clamping, findings(store)))
    for name in got["worse"]:
        answer("replay", name, "--store", store, "-b", NEW_ORT)
        answer("triage", name, "--wont-fix", "--store", store)
    gate("findings", 0)


def test_a_stored_finding_counts_only_if_the_baseline_lacks_it(tmp_path):
    store, campaign = tmp_path / "store.db", tmp_path / "c.yaml"
    aimed(SWAPPED, store, "Sub", status=1)
    aimed(INEXACT, store, "Add", status=0, cases=1)
    assert aimed(SWAPPED, store, "Sub", "--baseline", SWAPPED, status=0)["worse"] == []
    campaign.write_text(f"baseline: '{INEXACT}'\n")
    got = aimed(SWAPPED, store, "Add", "--config", campaign, status=1, cases=1)
    assert got["worse"] == [findings(store)[0]["id"]]


def test_replay_and_conform():
    assert answer("replay", INT8_CASE, "-b", OLD_ORT, "--baseline", NEW_ORT, status=1)["worse"]
    got = answer("replay", INT8_CASE, "-b", OLD_ORT, "--baseline", OLD_ORT)
    assert (got["verdict"], got["worse"]) == ("bug", False)
    words = [
        "conform",
        CORPUS,
        "--filter",
        "int8-negative-clamping$|pad-maxpool-fusion-zero-fill",
        "-b",
        OLD_ORT,
    ]
    got = answer(*words, "--baseline", NEW_ORT, status=1)
    assert [each["result"] for each in got["results"]] == ["failed", "shared"]
    assert answer(*words, "--baseline", OLD_ORT)["shared"] == 2
    assert "the baseline" in refusal("replay", INT8_CASE, "-b", "cpu", "--baseline", "nonesuch")


def test_a_baseline_that_fails_in_a_lesser_way_is_no_excuse(tmp_path):
    def gate(mine, its, status):
        aim = ["--ops", "Exp", "--types", "float32", "--nodes", 1, "--cases", 3, "--seed", 1]
        for name, statement in (("mine", mine), ("its", its)):
            (tmp_path / f"{name}.py").write_text(BACKEND.format(statement))
        words = ["-b", "python:module=mine", "--baseline", "python:module=its", *aim]
        store = tmp_path / f"{len(mine)}.db"
        env = os.environ | {"PYTHONPATH": str(tmp_path)}
        return answer("fuzz", *words, "--regress", "off", "--store", store, status=status, env=env)

    wrong, crash = "y = [value * 2 + 1 for value in y]", "os._exit(1)"
    assert gate(crash, wrong, 1)["worse"]
    assert gate(wrong, crash, 0)["shared"]


def test_what_only_the_baseline_takes_is_listed(tmp_path):
    aim = ["--opset", 22, "--types", "float32,float64", "--regress", "off"]
    got = aimed(NEW_ORT, tmp_path / "a.db", "Acosh", "--baseline", "cpu", *aim, status=0, cases=8)
    assert got["declined"] == ["Acosh-22 on float64"]
    got = aimed(NEW_ORT, tmp_path / "b.db", "Acosh", "--baseline", NEW_ORT, *aim, status=0, cases=8)
    assert got["declined"] == []


def test_what_cannot_be_judged_is_not_held_against_a_baseline(tmp_path):
    words = ["--baseline", "cpu", "--fail-on", "inconclusive", "--store", tmp_path / "a.db"]
    assert "cannot go with" in refusal("fuzz", "-b", "cpu", *words)
