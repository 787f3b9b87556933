"""Each pattern that makes an error `unsupported` is needed, and an error beside it is a bug."""

from fnmatch import fnmatchcase
from pathlib import Path

import pytest
import yaml
from building import ROOT, save_text
from running import NEW_ORT, NEWEST_ORT, OLD_ORT, OPENVINO, aimed, answer, harness

HERE = Path(__file__).parent
RELEASES = {"onnxruntime": [NEW_ORT, OLD_ORT, NEWEST_ORT], "openvino": [OPENVINO]}
REFUSALS = [
    pytest.param(runtime, entry, id=f"{runtime}-{entry['case']}")
    for runtime in RELEASES
    for file in sorted((ROOT / "backends" / runtime).rglob("*.yaml"))
    for entry in yaml.safe_load(file.read_text()).get("refusals", [])
]


@pytest.mark.parametrize(("runtime", "entry"), REFUSALS)
def test_a_pattern_has_a_reason_and_a_case(runtime, entry):
    specs = [f"ort:version={entry['release']}"] if "release" in entry else RELEASES[runtime]
    backends = [f"--backend={spec}" for spec in specs]
    got = answer("replay", HERE / f"{entry['case']}.onnx", *backends, status=(0, 1))
    refusals = [each["summary"] for each in got["results"] if each["verdict"] == "unsupported"]
    assert entry["why"]
    assert any(fnmatchcase(text.lower(), entry["pattern"].lower()) for text in refusals), got


@pytest.mark.parametrize(
    ("backend", "text"),
    [
        (NEW_ORT, "(float[1,0,2,2] x) => (y) { y = MaxPool<kernel_shape = [1, 1]>(x) }"),
        (NEW_ORT, "(float[1] x) => (y) { y = Cast<to = 11, saturate = 0>(x) }"),
        (NEW_ORT, "(float[1,1,1] x) => (y) { y = RNN(x, x, x) }"),
        (NEW_ORT, "(bfloat16[1,2] x, int64[1] k) => (y) { y = SoftmaxCrossEntropyLoss(x, k) }"),
        (OPENVINO, "(float[1] x) => (y) { y = Shrink<lambd = -1.0>(x) }"),
    ],
)
def test_an_error_that_states_no_limit_is_a_bug(backend, text, tmp_path):
    model = save_text(tmp_path / "m.onnx", "g " + text)
    assert answer("replay", model, "-b", backend, status=1)["symptom"].endswith("-error")


def pattern_of(case):
    [pattern] = [row.values[1]["pattern"] for row in REFUSALS if row.values[1]["case"] == case]
    return pattern


def test_the_ort_format_may_refuse_no_type_but_an_optional():
    pattern = pattern_of("optional-in-ort-format")
    words = "We do not support type [{}] for now"
    assert [kind for kind in range(100) if fnmatchcase(words.format(kind), pattern)] == [9]


def test_a_constant_for_a_function_may_be_refused_only_as_not_implemented(tmp_path):
    words = "InferenceContextImpl::getInputData(size_t) const [ONNXRuntimeError] : 9 : {}"
    ends = ["NOT_IMPLEMENTED :", "FAIL :", "INVALID_ARGUMENT :", "NOT_IMPLEMENTED : bad index"]
    pattern = pattern_of("float6-for-a-function")
    assert [end for end in ends if fnmatchcase(words.format(end), pattern)] == ends[:1]
    text = """<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
        g (float x) => (float y) <int4 c = {0}> { y = local.Part(x, c) }
        <domain: "local", opset_import: ["" : 21]> Part (p, idle) => (q) { q = Neg(p) }"""
    model = save_text(tmp_path / "m.onnx", text)
    assert answer("replay", model, "-b", NEWEST_ORT, status=1)["symptom"] == "load-error"


def test_refusals_are_kept_as_gaps(tmp_path):
    run = aimed(NEW_ORT, tmp_path / "s.db", "LRN", "--nodes", 1, "--types", "float32", cases=60)
    harness("report", "--store", tmp_path / "s.db", "--out", tmp_path)
    assert run["gaps"] and "size_ % 2 == 1" in (tmp_path / "data.js").read_text()
