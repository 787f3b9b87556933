"""Converters, shape inference and quantizers as targets. One start serves all cases of each."""

import shutil
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest
import yaml
from building import f32, i64, model_from_text, write_case
from onnx import numpy_helper
from running import CORPUS, INT8_CASE, TOOLS, answer, refusal

CONVERTER = "python:module=onnx.version_converter"
QUANTIZER = "python:module=onnxruntime.quantization"
DYNAMIC, QDQ = f"{QUANTIZER},method=dynamic", f"{QUANTIZER},method=qdq"
RANDOM = np.random.default_rng(0)


def weights(*shape):
    return np.float32(RANDOM.normal(size=shape))


def case(text, inputs, opset=13, **constants):
    model = model_from_text(text, opset)
    model.graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in constants.items())
    return model, inputs


LAYERS = case(
    """g (float[1,2,5,5] x) => (float[1,4] y) {
        c = Conv(x, k, b) t = Tanh(c) f = Reshape(t, s) m = MatMul(f, w) y = Sigmoid(m) }""",
    [weights(1, 2, 5, 5)],
    k=weights(3, 2, 3, 3) / 4,
    b=weights(3),
    s=i64(1, 27),
    w=weights(27, 4) / 4,
)
CONVOLUTION = "g (float[1,1,1] x, float[1,1,1] k) => (float[1,1,1] y) { y = Conv(x, k, b) }"
PRODUCT = "g (float[1,1] x) => (float[1,1] y) { y = MatMul(x, w) }"
# Beside each, the corpus has errors of the same tool that stay bugs.
REFUSED = {
    f"{CONVERTER},opset=13": {
        "No Previous Version": case("g (float[1] x) => (float[1] y) { y = Mish(x) }", [f32(1)], 18)
    },
    DYNAMIC: {
        "to be an initializer": case(CONVOLUTION, [f32([[1]]), f32([[1]])], b=f32(1)),
        "scale issue": case(PRODUCT, [f32([1])], w=f32([np.nan])),
        # It needs a hidden_size.
        "cannot load the original": case(
            "g (float[1,1,1] x) => (float[1,1,1,1] y) { y = LSTM(x, w, r) }",
            [f32([[1]])],
            w=weights(1, 4, 1),
            r=weights(1, 4, 1),
        ),
    },
    QDQ: {
        "no inputs": case("g () => (float[1] y) { y = Neg(c) }", [], c=f32(1)),
        "cannot run the original": case(
            "g (uint32[1,1] x) => (uint32[1,1] y) { y = Gemm(x, x) }", [np.uint32([[1]])]
        ),
    },
}
BUGS = defaultdict(dict)
for tool in TOOLS:
    for path in sorted(CORPUS.glob(f"found/{tool}/*/case.yaml")):
        facts = yaml.safe_load(path.read_text())
        BUGS[facts["backend"].split()[0]][path.parent] = facts


def results(folder, spec, *words):
    got = answer("conform", folder, "-b", spec, "--allowed-sets", *words, status=1)
    return {each["name"]: (each["result"], each["message"]) for each in got["results"]}


@pytest.mark.parametrize("spec", BUGS)
def test_a_right_rewrite_passes_a_limit_is_unsupported_and_each_found_bug_shows(spec, tmp_path):
    wanted = {}
    write_case(tmp_path / "right", *LAYERS)
    for index, (words, refused) in enumerate(REFUSED.get(spec, {}).items()):
        write_case(tmp_path / f"refused-{index}", *refused)
        wanted[f"refused-{index}"] = ("unsupported", words)
    for folder, facts in BUGS[spec].items():
        if facts["symptom"] != "hang":
            shutil.copytree(folder, tmp_path / folder.name)
            wanted[folder.name] = ("failed", facts["says"])
    got = results(tmp_path, spec)
    assert got.pop("right")[0] == "passed"
    for name, (result, words) in wanted.items():
        assert got[name][0] == result and words in got[name][1], (name, got[name])


def test_the_quantizer_that_never_returns():
    [folder] = [path for path, facts in BUGS[QDQ].items() if facts["symptom"] == "hang"]
    [(result, message)] = results(folder, QDQ, "--timeout", "1s").values()
    assert result == "failed" and "no answer" in message


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (f"{QUANTIZER},method=static", "method is dynamic, qdq or qoperator"),
        ("python:module=onnx.reference,opset=13", "takes no option 'opset'"),
    ],
)
def test_a_wrong_option_is_an_error(spec, words):
    assert words in refusal("conform", INT8_CASE, "-b", spec)


@pytest.mark.parametrize(
    ("spec", "name", "words"),
    [
        (QDQ, "onnxruntime.quantization/relu-of-negatives", "WRONG"),
        # The evaluator has other words for this than the oracle.
        (CONVERTER, "onnx.version_converter/logsoftmax-of-empty", "the original runs, and the"),
    ],
)
def test_a_reproducer_needs_no_harness(spec, name, words, tmp_path):
    answer("minimize", CORPUS / "found" / name, "-b", spec, "--out", tmp_path, status=1)
    script = tmp_path / "repro.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and words in done.stdout + done.stderr, done.stdout + done.stderr
    assert "harness" not in script.read_text()
