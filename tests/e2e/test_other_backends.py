"""OpenVINO, the Python bridge, and a worker of a vendor's own."""

import numpy as np
import pytest
from building import BUILD, f32, model_from_text, model_of_node, write_case
from running import CORPUS, INT8_CASE, OPENVINO, aimed, answer, findings, harness, refusal

REFERENCE = "python:module=onnx.reference"
FOLDABLE = (
    "g (float[2] x) => (float[2] y) <float k = {2}> { n = Neg(k) m = Mul(x, n) y = Identity(m) }"
)
OWN_BACKEND = """
import os, unittest
from onnx.backend.test.runner import BackendIsNotSupposedToImplementIt
class Prepared:
    def run(self, inputs):
        {}
def prepare(model, device):
    return Prepared()
"""
REFUSES_DEFAULTS = """
from types import SimpleNamespace
from onnx.reference import ReferenceEvaluator
def prepare(model, device):
    names = [each.name for each in model.graph.input]
    if any(each.name in names for each in model.graph.initializer):
        raise ValueError("it has a default")
    evaluator = ReferenceEvaluator(model)
    return SimpleNamespace(run=lambda inputs: evaluator.run(None, dict(zip(names, inputs))))
"""
KEEPS_OMITTED_OUTPUTS = """
from types import SimpleNamespace
from onnx.reference import ReferenceEvaluator
def prepare(model, device):
    kept = ""
    for number, node in enumerate(model.graph.node):
        node.input[:] = [name or kept for name in node.input]
        for index in (i for i, name in enumerate(node.output) if not name):
            kept = node.output[index] = f"omitted {number} {index}"
    names = [each.name for each in model.graph.input]
    evaluator = ReferenceEvaluator(model)
    return SimpleNamespace(run=lambda inputs: evaluator.run(None, dict(zip(names, inputs))))
"""


@pytest.mark.parametrize("case", sorted(CORPUS.glob("python-reference/*")), ids=lambda p: p.name)
def test_the_faults_that_the_official_reference_had_are_gone(case):
    """Those that it still has are in corpus/cases/found."""
    assert answer("replay", case, "-b", REFERENCE)["verdict"] == "pass"


@pytest.mark.parametrize("module", ["onnx.reference", "onnxsim", "onnxslim", "onnxscript"])
def test_a_right_result_or_rewrite_passes(module, tmp_path):
    case = write_case(tmp_path, model_from_text(FOLDABLE), [f32(1, 2)])
    assert answer("replay", case, "-b", f"python:module={module}")["verdict"] == "pass"


@pytest.mark.parametrize(
    ("body", "verdict", "symptom"),
    [
        ("return [-inputs[0]]", "pass", None),
        ("return inputs", "bug", "wrong-value"),
        ("raise ValueError('no')", "bug", "run-error"),
        ("raise NotImplementedError", "unsupported", None),
        ("os.abort()", "bug", "crash"),
        ("raise unittest.SkipTest('no')", "unsupported", None),
        ("raise BackendIsNotSupposedToImplementIt('no')", "unsupported", None),
        ("raise NotImplementedError from KeyError()", "unsupported", None),
        ("raise ValueError('unknown activation')", "bug", "run-error"),
        ("return -inputs[0]", "pass", None),
        ("return {'y0': -inputs[0]}", "pass", None),
        ("return []", "bug", "wrong-shape"),
        ("return [-inputs[0]] * 2", "bug", "wrong-shape"),
    ],
)
def test_any_onnx_backend_can_be_served(body, verdict, symptom, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_BACKEND.format(body))
    case = write_case(tmp_path / "case", model_of_node("Neg", [f32(1)]), [f32(1)])
    got = answer("replay", case, "-b", "python:module=mine", cwd=tmp_path, status=(0, 1))
    assert (got["verdict"], got["symptom"]) == (verdict, symptom)


def test_what_is_no_verdict_on_the_runtime(tmp_path):
    case = write_case(tmp_path / "case", model_of_node("Neg", [f32(1)]), [f32(1)])
    words = ["replay", case, "-b", "python:module=mine"]
    (tmp_path / "mine.py").write_text(OWN_BACKEND.format("import ctypes; ctypes.CDLL('no.so')"))
    assert "is broken" in refusal(*words, cwd=tmp_path)
    declining = OWN_BACKEND.format("os.abort()") + "def is_compatible(model): return False"
    (tmp_path / "mine.py").write_text(declining)
    assert answer(*words, cwd=tmp_path)["verdict"] == "unsupported"
    (tmp_path / "mine.py").write_text(OWN_BACKEND.format("return [object()]"))
    assert "is no ONNX value" in harness(*words, cwd=tmp_path, status=1).stdout


def test_a_name_inside_a_message_does_not_split_a_finding(tmp_path):
    complaint = "raise ValueError(model.graph.output[0].name + 'Parameter is bad')"
    (tmp_path / "mine.py").write_text(f"def prepare(model, device): {complaint}")
    words = ["-b", "python:module=mine", "--ops", "Abs", "--nodes", 3, "--cases", 20, "--seed", 1]
    answer("fuzz", *words, cwd=tmp_path, status=1)
    assert {f["title"] for f in findings(tmp_path / "harness.db")} == {
        "ValueError in mine: _Parameter is bad"
    }


def test_a_mishandled_default_is_one_finding_whichever_operator_reads_it(tmp_path):
    (tmp_path / "mine.py").write_text(REFUSES_DEFAULTS)
    words = ["-b", "python:module=mine", "--ops", "Add,Mul,Sub", "--cases", 200, "--seed", 2]
    words += ["--feedback", "off", "--large", 0]
    answer("fuzz", *words, "--types", "float32", cwd=tmp_path, status=1)
    # The evaluator behind this mock has bugs of its own.
    [finding] = [f for f in findings(tmp_path / "harness.db") if "has a default" in f["message"]]
    assert "Graph:overridable" in finding["traits"] and len(finding["variants"]) > 1


def test_a_trade_of_accuracy_hides_no_other_wrong_value(tmp_path):
    store = tmp_path / "s.db"
    aimed(OPENVINO, store, "Abs,Sub", "--nodes", 1, "--types", "int64", "--open", 0, cases=12)
    assert any("trade" in (finding["title"] or "") for finding in findings(store))
    aimed(OPENVINO, store, "HardSigmoid", "--nodes", 1, "--types", "float32", "--regress", "off")
    assert any(finding["ops"] == ["HardSigmoid"] for finding in findings(store))


def test_a_module_that_is_missing_is_named():
    assert "no_such" in refusal("replay", INT8_CASE, "-b", "python:module=no_such")


def test_openvino_is_listed_and_run(tmp_path):
    listed = {each["spec"]: each["found"] for each in answer("backends")["backends"]}
    assert listed["cpu"] and listed[OPENVINO] and listed[REFERENCE]
    case = write_case(tmp_path, model_from_text(FOLDABLE), [f32(1.0001, 2)])
    assert answer("replay", case, "-b", OPENVINO)["verdict"] == "pass"


def test_the_example_worker_is_a_whole_backend(tmp_path):
    worker = f"worker:command={BUILD / 'tests/example-worker'}"
    run = aimed(worker, tmp_path / "s.db", "Identity", "--nodes", 1, cases=100, status=0)
    assert run["findings"] == 0 and run["unsupported"] < 90
    assert answer("replay", INT8_CASE, "-b", worker)["verdict"] == "unsupported"


def test_fresh_memory_holds_a_pattern(tmp_path):
    body = "import numpy; return [numpy.empty(4096, 'float32')]"
    (tmp_path / "mine.py").write_text(OWN_BACKEND.format(body))
    x = np.zeros(4096, np.float32)
    case = write_case(tmp_path / "case", model_of_node("Neg", [x]), [x])
    shown = harness("replay", case, "-b", "python:module=mine", cwd=tmp_path, status=1).stdout
    assert "4096 of 4096" in shown and str(np.frombuffer(b"\xc5" * 4, np.float32)[0]) in shown


def test_an_omitted_output_that_is_read_as_an_input_is_one_finding(tmp_path):
    store = tmp_path / "s.db"
    aim = ["--nodes", 6, "--opset", "18-21", "--types", "float32,int64"]
    (tmp_path / "mine.py").write_text(KEEPS_OMITTED_OUTPUTS)
    aim += ["--ops", "LayerNormalization,Clip", "--seed", 2, "--cases", 200, "--feedback", "off"]
    answer("fuzz", "-b", "python:module=mine", *aim, "--store", store, cwd=tmp_path, status=1)
    [found] = [f for f in findings(store) if "Graph:omissions" in f["traits"]]
    assert len({variant["ops"][-1] for variant in found["variants"]}) > 1


def test_a_pass_that_mixes_up_the_results_of_a_node_is_one_finding(tmp_path):
    store = tmp_path / "s.db"
    aim = ["--nodes", 5, "--opset", "18-21", "--types", "float32,int64"]
    aimed("python:module=onnxslim", store, "Split,TopK,Neg", *aim, cases=100)
    [found] = [f for f in findings(store) if "Graph:parted-results" in f["traits"]]
    assert {variant["ops"][0] for variant in found["variants"]} == {"Split", "TopK"}
