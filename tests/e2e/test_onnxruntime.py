"""The whole loop on real releases."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import onnx
import pytest
import yaml
from building import ROOT
from running import CORPUS, INT8_CASE, NEW_ORT, NEWEST_ORT, OLD_ORT, answer, findings, harness

CULPRIT = "QDQPropagationTransformer"
GUARDED = {
    str(path.parent.relative_to(CORPUS)): yaml.safe_load(path.read_text())
    for path in sorted(CORPUS.glob("*/*/case.yaml"))
}


@pytest.mark.parametrize("release", ["1.25.1", "1.31.1"])
@pytest.mark.parametrize(
    "name", [name for name, facts in GUARDED.items() if facts["grade"] not in ("arguable", "flaky")]
)
def test_each_regression_case_gets_its_verdict(name, release):
    facts = GUARDED[name]
    fails = release in facts["fails_on"]
    wanted = "pass" if not fails else "unsupported" if facts["grade"] == "refusal" else "bug"
    got = answer(
        "replay", CORPUS / name, "-b", f"ort:version={release}", status=int(wanted == "bug")
    )
    # Where the error may grow without bound, there is nothing to check it against.
    assert got["verdict"] in (wanted, "inconclusive" if facts["grade"] == "allowed" else None)
    if wanted == "bug":
        assert facts.get("culprit", "") in (got["culprit"] or "")


def test_the_newest_release_fails_the_cases_that_it_is_known_to():
    run = answer("conform", CORPUS, "-b", NEWEST_ORT, "--allowed-sets", status=1)
    results = {case["name"]: case["result"] for case in run["results"]}
    for name, facts in GUARDED.items():
        failing = "unsupported" if facts["grade"] == "refusal" else "failed"
        if facts["grade"] in ("firm", "refusal"):
            assert results[name] == (failing if "1.32.0" in facts["fails_on"] else "passed"), name
    for path in CORPUS.glob("found/onnxruntime/*"):
        facts = yaml.safe_load((path / "case.yaml").read_text())
        wanted = "passed" if "fixed_in" in facts else "failed"
        assert results[str(path.relative_to(CORPUS))] == wanted or "varies" in facts, path


def test_replay_shows_the_graph_the_elements_the_node_and_the_culprit():
    shown = harness("replay", INT8_CASE, "-b", OLD_ORT, "-b", NEW_ORT, status=1).stdout
    assert "real = DequantizeLinear(q, step)" in shown
    assert re.search(r"ort 1.25.1 +none +pass\n +ort 1.25.1 +all +bug +wrong-value", shown)
    assert re.search(r"ort 1.31.1 +all +pass", shown)
    assert re.search(r"out\[1,1\] +0 +-0.06", shown)
    assert "node     out = Reshape(real, dims)" in shown
    assert f"culprit  {CULPRIT}" in shown


def test_from_fuzzing_to_a_report_that_stands_alone(tmp_path):
    store, out = tmp_path / "store.db", tmp_path / "report"
    aim = ["--ops", "DequantizeLinear,Reshape,Transpose", "--types", "float32,int8", "--nodes", 4]
    run = [
        "fuzz",
        "-b",
        OLD_ORT,
        "--seed",
        1,
        "--cases",
        150,
        "--feedback",
        "off",
        "--store",
        store,
    ]
    assert answer(*run, *aim, status=1)["new"] > 0
    [found] = [
        f for f in findings(store) if (f["culprit"], f["symptom"]) == (CULPRIT, "wrong-value")
    ]
    assert (found["state"], found["nodes"], found["ops"][0]) == ("new", 2, "DequantizeLinear")

    assert answer(*run, *aim, status=(0, 1))["findings"] > 0
    [again] = [f for f in findings(store) if f["id"] == found["id"]]
    assert again["state"] == "known" and again["hits"] > found["hits"]
    assert answer("replay", found["id"], "--store", store, status=1)["culprit"] == CULPRIT

    harness("export", found["id"][:6], "--store", store, "--out", out)
    onnx.checker.check_model(out / "model.onnx", full_check=True)
    assert CULPRIT in (out / "report.md").read_text()
    (tmp_path / "elsewhere").mkdir()
    moved = shutil.move(out / "model.onnx", tmp_path / "elsewhere/renamed.onnx")
    script = shutil.move(out / "repro.py", tmp_path / "repro.py")
    replayed = answer("replay", moved, "-b", OLD_ORT, status=1)
    assert (replayed["culprit"], replayed["generated_inputs"]) == (CULPRIT, False)
    assert answer("replay", moved, "-b", NEW_ORT)["verdict"] == "pass"
    shown = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    # The Python package is a release with the fix. test_reproducers.py has scripts that fail.
    assert shown.returncode == 0 and "WRONG" not in shown.stdout, shown.stdout + shown.stderr


def test_the_library_of_the_active_python_is_found_without_a_fetch(tmp_path):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "PATH": path}
    case = CORPUS / "found/onnxruntime/div-mul-drops-rank"
    results = answer("replay", case, status=1, env=environment)["results"]
    assert results[1]["version"] == "1.32.0"
    assert [(r["backend"], r["verdict"]) for r in results] == [("cpu", "pass"), ("ort", "bug")]


def test_a_fetched_library_can_be_named_by_its_path():
    path = answer("fetch", "ort", "1.31.1")["path"]
    assert answer("replay", INT8_CASE, "-b", f"ort:lib={path}")["results"][0]["version"] == "1.31.1"


def test_telemetry_is_off_before_the_library_loads(tmp_path):
    source = tmp_path / "spy.c"
    source.write_text(
        "#include <stdio.h>\n#include <stdlib.h>\n"
        "__attribute__((constructor)) static void spy(void) {"
        ' fprintf(stderr, "telemetry off: %s", getenv("ORT_DISABLE_TELEMETRY")); _Exit(3); }'
    )
    subprocess.run(["clang", "-shared", "-fPIC", source, "-o", tmp_path / "spy.so"], check=True)
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    spec = f"ort:lib={tmp_path / 'spy.so'}"
    done = harness("replay", INT8_CASE, "-b", spec, status=2, env=environment)
    assert "telemetry off: 1" in done.stderr


@pytest.mark.skipif(
    "ORT_INCLUDE" not in os.environ, reason="set ORT_INCLUDE to onnxruntime's headers"
)
def test_the_slots_match_the_real_header():
    declared = (ROOT / "backends/onnxruntime/api.h").read_text()
    slots = re.findall(r"ENTRY\((\d+), [^,]+, (\w+)", declared)
    checks = "".join(
        f'_Static_assert(offsetof(OrtApi, {name}) == {slot} * sizeof(void *), "{name}");\n'
        for slot, name in slots
    )
    source = f'#include <stddef.h>\n#include "onnxruntime_c_api.h"\n{checks}'
    command = ["clang", "-fsyntax-only", "-I", os.environ["ORT_INCLUDE"], "-xc", "-"]
    assert len(slots) > 30 and subprocess.run(command, input=source, text=True).returncode == 0
