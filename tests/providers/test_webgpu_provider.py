"""ort:ep=webgpu, run for real on the software driver."""

import os
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import onnxruntime_ep_webgpu
import pytest
import yaml
from building import CACHE, ROOT, f32, model_from_text, model_of_node, write_case
from onnx.numpy_helper import to_array
from onnx.reference import ReferenceEvaluator
from running import CORPUS, NEWEST_ORT, aimed, answer, findings, harness, refusal

pytestmark = pytest.mark.skipif("WITHOUT_LAVAPIPE" in os.environ, reason="./dev found no conda")

WEBGPU = f"{NEWEST_ORT},ep=webgpu"
WRAPAROUND = CORPUS / "headline/float-to-uint32-wraparound"
FOUND = CORPUS / "found/onnxruntime-webgpu"
FACTS = {case.name: yaml.safe_load((case / "case.yaml").read_text()) for case in FOUND.iterdir()}


@pytest.fixture(autouse=True)
def software_driver(monkeypatch):
    """Even on a machine with a GPU."""
    [manifest] = CACHE.glob("lavapipe/share/vulkan/icd.d/lvp_*")
    monkeypatch.setenv("VK_ICD_FILENAMES", str(manifest))


def test_the_cast_to_uint32_is_not_portable():
    words = ["replay", WRAPAROUND, "-b", NEWEST_ORT, "-b", f"{WEBGPU},fallback=on"]
    got = answer(*words)
    result = got["results"][1]
    assert got["verdict"] == "portability" and result["rule"] == "cast-out-of-range"
    assert result["placement"]["all"] == {
        "provider": ["Cast"],
        "cpu": ["MeanVarianceNormalization"],
    }
    assert got["software_driver"] and "on a software driver" in result["version"]


def test_fuzzing_finds_that_and_minimizes_it(tmp_path):
    words = [
        "-b",
        f"{NEWEST_ORT},opt=none",
        "--types",
        "float32,uint32",
        "--open",
        100,
        "--coverage",
        "off",
    ]
    aimed(f"{WEBGPU},opt=none", tmp_path / "s.db", "Cast", *words, "--nodes", 1, cases=200)
    [found] = [each for each in findings(tmp_path / "s.db") if each["verdict"] == "portability"]
    assert found["backend"] == "ort+ort-webgpu" and found["ops"] == ["Cast"]


def test_what_the_provider_lacks_is_unsupported_and_every_output_names_the_driver(tmp_path):
    write_case(tmp_path / "a", model_of_node("Softsign", [f32(1)]), [f32(1)], [f32(0.5)])
    # No provider has this kernel.
    pair = [np.int32([1])] * 2
    write_case(tmp_path / "b", model_of_node("PRelu", pair), pair, pair[:1])
    write_case(tmp_path / "c", model_of_node("Neg", [f32(1)]), [f32(1)], [f32(-1)])
    junit = tmp_path / "junit.xml"
    shown = harness("conform", tmp_path, "-b", WEBGPU, "--verbose", "--junit", junit).stdout
    assert "leaves Softsign to the CPU" in shown and "1 passed, 0 failed, 2 unsupported" in shown
    assert "not on a GPU" in shown and "on a software driver" in junit.read_text()


def test_a_node_that_the_optimizer_makes_may_run_on_the_cpu(tmp_path):
    # A QuantizeLinear and a DequantizeLinear are put after the Reshape.
    model = model_from_text(
        """g (uint8[2,2] x) => (float[4] y) <float s = {0.5}, int64[1] n = {4}> {
            t = DequantizeLinear(x, s) y = Reshape(t, n) }"""
    )
    case = write_case(tmp_path, model, [np.uint8([[1, 2], [3, 4]])])
    [result] = answer("replay", case, "-b", WEBGPU)["results"]
    assert result["verdict"] == "pass" and result["placement"]["none"]["cpu"] == []
    assert result["placement"]["all"]["cpu"] == ["QuantizeLinear"]


def test_a_plugin_by_its_path_is_code_that_a_store_may_not_run(tmp_path):
    spec = f"{NEWEST_ORT},opt=none,ep={onnxruntime_ep_webgpu.get_library_path()}"
    words = ["--types", "bool", "--nodes", 1, "--coverage", "off"]
    store = tmp_path / "s.db"
    aimed(spec, store, "Where", *words, cases=3)
    found = findings(store)[0]
    assert found["backend"] == "ort-webgpu"
    export = ["export", found["id"], "--store", store, "--out"]
    assert "code that the store names" in harness(*export, tmp_path / "a").stdout
    assert (
        "shows the failure" in harness(*export, tmp_path / "b", "--python", sys.executable).stdout
    )


def test_the_reproducer_runs_without_the_harness(tmp_path):
    case = FOUND / "slice-backward-clamped-end"
    answer("minimize", case, "-b", f"{WEBGPU},opt=none", "--out", tmp_path, status=1)
    done = subprocess.run([sys.executable, tmp_path / "repro.py"], capture_output=True, text=True)
    assert done.returncode == 1 and "WRONG" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("ep=webgl", "'webgpu'"),
        ("fallback=on", "only for another provider"),
        ("ep=cuda,ep_version=0.4.0", "only for ep=webgpu"),
        ("ep=webgpu,ep_version=0.0.1", "harness fetch webgpu 0.0.1"),
        (f"ep={CACHE}/ort/1.32.0/libonnxruntime_providers_shared.so", "is no plugin provider"),
    ],
    ids=range(5),
)
def test_bad_options(options, words):
    assert words in refusal("replay", WRAPAROUND, "-b", f"{NEWEST_ORT},{options}")


def test_without_a_driver_it_says_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setenv("VK_ICD_FILENAMES", str(tmp_path / "none.json"))
    assert "harness fetch lavapipe" in refusal("replay", WRAPAROUND, "-b", WEBGPU)
    env = {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    assert "needs micromamba" in refusal("fetch", "lavapipe", env=env)


def test_each_refusal_has_a_reason_and_a_case(tmp_path):
    known = yaml.safe_load((ROOT / "backends/onnxruntime/providers.yaml").read_text())
    folder = Path(__file__).with_name("refusals")
    results = answer("conform", folder, "-b", WEBGPU, "--allowed-sets", status=1)["results"]
    got = {result["name"]: result for result in results}
    for entry in known["webgpu"]["refusals"]:
        result = got.pop(entry["case"])
        assert entry["why"] and result["result"] == "unsupported"
        assert fnmatchcase(result["message"].lower(), entry["pattern"].lower())
    # The others are errors of the same kernels that state no limit.
    assert got and {result["result"] for result in got.values()} == {"failed"}


def test_each_bug_that_was_found_shows():
    results = answer("conform", FOUND, "-b", WEBGPU, "--allowed-sets", status=1)["results"]
    assert len(results) == len(FACTS) >= 15
    page = (ROOT / "docs/bugs.md").read_text()
    for result in results:
        message, name = result["message"], result["name"]
        symptom = (
            "crash"
            if message.startswith(("killed by", "exited with"))  # ASan ends the worker itself
            else "wrong-value"
            if message.endswith(" elements)")
            else "error"
        )
        assert result["result"] == "failed" and FACTS[name]["symptom"].endswith(symptom), result
        assert f"`{name}`" in page


@pytest.mark.parametrize("name", sorted(FACTS))
def test_the_evidence_does_not_rest_on_the_oracle(name):
    model = onnx.load(FOUND / name / "model.onnx")
    inputs, stored = (
        [to_array(onnx.load_tensor(path)) for path in sorted(FOUND.glob(f"{name}/*/{role}_*.pb"))]
        for role in ("input", "output")
    )
    feeds = {value.name: array for value, array in zip(model.graph.input, inputs, strict=True)}
    witnesses = {
        "CPU provider": lambda: onnxruntime.InferenceSession(model.SerializeToString()),
        "onnx.reference": lambda: ReferenceEvaluator(model),
    }
    named = [load for witness, load in witnesses.items() if witness in FACTS[name]["evidence"]]
    assert named
    for load in named:
        for got, wanted in zip(load().run(None, feeds), stored, strict=True):
            np.testing.assert_allclose(got, wanted, 1e-4, 1e-6, strict=True)
