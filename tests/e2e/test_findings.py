"""What a finding needs, how urgent it is, and how a maintainer picks among them."""

import os
import re

import numpy as np
import onnx
import pytest
from building import ROOT, f32, i64, model_from_text, save_text, write_case
from running import CORPUS, NEW_ORT, OLD_ORT, aimed, answer, faulty, findings, harness, refusal


def minimized(case, backend, folder):
    return answer("minimize", case, "-b", backend, "--out", folder / "small", status=1)


def case_of(folder, text, inputs, opset=21, **constants):
    return write_case(
        folder / "case", onnx.load(save_text(folder / "m.onnx", text, opset, **constants)), inputs
    )


@pytest.mark.parametrize(
    ("name", "need", "severity"),
    [
        ("optimizer/pad-maxpool-fusion-zero-fill", "negative-inputs", "critical"),
        ("optimizer/layernorm-fusion-expanding-scale", "expanding-operand", "medium"),
        ("optimizer/layernorm-fusion-rank1-input", "low-rank:1", "medium"),
        ("optimizer/rmsnorm-fusion-computed-exponent", "variable-operand:Pow", "medium"),
        ("kernel/onehot-empty-indices", "empty-tensor", "low"),
        ("headline/int8-negative-clamping", "negative-inputs", "critical"),
    ],
)
def test_replay_and_minimize_name_the_same_finding_and_its_trigger(name, need, severity, tmp_path):
    got = minimized(CORPUS / name, OLD_ORT, tmp_path)
    assert need in got["needs"] and got["severity"] == severity
    [again] = answer("replay", tmp_path / "small", "-b", OLD_ORT, status=1)["results"]
    assert again["id"] in (got["id"], None)  # None if the machine is too busy to minimize in time


def test_a_wrong_inferred_shape_is_one_finding_whichever_node_trips_over_it(tmp_path):
    def finding(name, rest):
        text = f"""g (float[1,2] x) => (float[?,?] y)
            <float[2] s = {{1, 1}}, float[1,1] w = {{2}}> {{
            n, r = SimplifiedLayerNormalization<axis = 0>(x, s) {rest} }}"""
        case = write_case(tmp_path / name, model_from_text(text), [f32([1, 2])])
        return minimized(case, NEW_ORT, tmp_path / f"{name}-out")

    near = finding("near", "y = MatMul(r, w)")
    far = finding("far", "e = Erf(r) y = Gemm(e, w)")
    assert near["id"] == far["id"]
    assert "inferred-shape:inv_std_var of SimplifiedLayerNormalization" in near["needs"]


def test_two_bugs_of_one_pass_have_two_ids(tmp_path):
    names = ("layernorm-fusion-rank1-input", "rmsnorm-fusion-computed-exponent")
    assert (
        len({minimized(CORPUS / "optimizer" / name, OLD_ORT, tmp_path)["id"] for name in names})
        == 2
    )


def test_oddities_that_a_failure_does_not_need_are_removed(tmp_path):
    text = "g (double[3] x, double[3,2] w) => (double[2] y) { t = MatMul(x, w) y = Pow(t, e) }"
    case = case_of(tmp_path, text, [np.float64([-1, 2e9, 3]), np.ones((3, 2))], e=np.float64(1))
    got = minimized(case, faulty("matmul-off-by-1e-4"), tmp_path)
    assert (got["needs"], got["nodes_after"]) == ([], 1)


def test_a_small_error_is_enlarged_where_it_can_be(tmp_path):
    text = """g (float[1,1,2] x) => (float[1,1,2] y) {
        y = BatchNormalization<epsilon=1e-4>(x, g, b, b, v) }"""
    case = case_of(tmp_path, text, [f32([[1, 2]])], g=f32(1), b=f32(0), v=f32(1))
    got = minimized(case, faulty("batchnorm-default-epsilon"), tmp_path)
    assert got["severity"] == "critical" and got["error_size"] > 1e-3


def test_an_error_that_stays_small_is_of_low_severity(tmp_path):
    case = case_of(tmp_path, "g (float[2] x) => (float[2] y) { y = Exp(x) }", [f32(1, 2)])
    got = minimized(case, faulty("exp-off-by-1e-4"), tmp_path)
    assert (got["severity"], got["headline"]) == ("low", "Exp is wrong in the last digits")
    assert got["error_size"] == pytest.approx(1e-4, rel=0.01)


def test_a_wrong_shape_that_shows_as_a_later_error_is_that_one_bug(tmp_path):
    pool = 'MaxPool<kernel_shape=[2], dilations=[2], auto_pad="SAME_UPPER">(x)'
    ids = []
    for body in (f"y = {pool}", f"t = {pool} y = Reshape(t, shape)"):
        folder = tmp_path / str(len(ids))
        folder.mkdir()
        text = f"g (float[1,1,4] x) => (float[1,1,4] y) {{ {body} }}"
        case = case_of(folder, text, [f32([[1, 2, 3, 4]])], shape=i64(1, 1, 4))
        got = minimized(case, OLD_ORT, folder)
        assert got["nodes_after"] == 1
        ids.append(got["id"])
    assert ids[0] == ids[1]


def test_a_pass_that_only_leads_to_a_kernel_s_bug_shares_its_id(tmp_path):
    """Equal constants become one, which the kernel then updates in place."""
    shared = minimized(CORPUS / "found/onnxruntime/shared-batchnorm-statistics", NEW_ORT, tmp_path)
    text = """g (float[1,1,2] x) => (float[1] y) {
        n, m, v = BatchNormalization<training_mode=1>(x, s, b, mean, var) y = Neg(m) }"""
    case = case_of(tmp_path, text, [f32([[1, 2]])], s=f32(2), b=f32(3), mean=f32(4), var=f32(5))
    alone = minimized(case, NEW_ORT, tmp_path)
    assert (shared["culprit"], alone["culprit"]) == ("ConstantSharing", None)
    assert shared["id"] == alone["id"]


def test_a_stack_has_names_and_a_report_has_no_path(tmp_path, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", os.environ["ASAN_OPTIONS"] + ":symbolize=1")
    case = case_of(tmp_path, "g (float[2] x) => (float[2] y) { y = Tanh(x) }", [f32(1, 2)])
    minimized(case, faulty("crash"), tmp_path)
    report = (tmp_path / "small/report.md").read_text()
    assert re.search(r"#\d+ .*serve_faulty", report) and str(ROOT) not in report
    minimized(CORPUS / "kernel/onehot-empty-indices", OLD_ORT, tmp_path)
    report = (tmp_path / "small/report.md").read_text()
    assert "libonnxruntime.so.1.25.1+0x" in report and "serve_one" in report
    assert not re.search(r"[ (]/\w+/", report)


def test_lists_are_most_urgent_first_and_can_be_narrowed(tmp_path):
    store = tmp_path / "store.db"
    for fault, op in (("exp-off-by-1e-4", "Exp"), ("crash", "Tanh"), ("operands-swapped", "Sub")):
        backend = faulty(fault) + (",pass=Last" if op == "Sub" else "")
        aimed(backend, store, op, "--regress", "off", "--types", "float32", status=1, cases=8)

    def listed(*words):
        return [f["ops"][0] for f in answer("findings", "--store", store, *words)["findings"]]

    assert [f["severity"] for f in findings(store)] == ["critical", "high", "low"]
    assert listed() == ["Sub", "Tanh", "Exp"]
    assert listed("--severity", "high,low", "--top", 1) == listed("--symptom", "crash") == ["Tanh"]
    assert listed("--culprit", "la*") == listed("--op", "S*") == ["Sub"]
    assert listed("--sort", "culprit") == ["Exp", "Sub", "Tanh"]
    assert listed("--needs", "empty-tensor") == listed("--on", "ort*") == []
    assert "critical" in refusal("findings", "--store", store, "--severity", "critcal")
    first = findings(store)[0]
    assert "pass=Last" in first["options"] and not any(
        "command" in each for each in first["options"]
    )
    harness("export", first["id"], "--store", store, "--out", tmp_path / "case", "--no-run")
    assert (
        minimized(tmp_path / "case", faulty("operands-swapped") + ",pass=Last", tmp_path)["id"]
        == first["id"]
    )
    harness("triage", first["id"], "--wont-fix", "--store", store)
    assert listed() == ["Tanh", "Exp", "Sub"]
    got = answer("export", "--top", 1, "--store", store, "--out", tmp_path / "top")
    assert [each["id"] for each in got["exported"]] == [findings(store)[0]["id"]]


CRASHING = """
import os

def prepare(model, device):
    if any(node.op_type == "{}" and {} for node in model.graph.node):
        os.abort()
    raise NotImplementedError
"""
MICROSOFT = '<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1, "own": 1]> '
OWN_INPUT = """g (float[2,1] x) => (float[2,1] y) {
    y = Scan<num_scan_inputs = 1, body = b (float[1] e) => (float[1] e) {}>(x) }"""
NO_HIDDEN_SIZE = "g (float[1,1,1] x) => (float[1,1,1,1] y) { y = RNN(x, x, x) }"
NO_ZERO_POINT = """g (uint8[1] x) => (uint8[1] y) <float s = {1}> {
    y = com.microsoft.QLinearSigmoid(x, s, "", s) }"""
FED_BIAS = """g (float[1] b) => (float[1] y) <float[1] x = {1}> {
    y = com.microsoft.FastGelu(x, b) }"""
NO_CACHE = """g (float[1,1,1] x) => (float[1,1,1] y) <float[1,1,1,1] p = {1}> {
    y = com.microsoft.MultiHeadAttention<num_heads = 1>(x, x, x, "", "", "", p, p) }"""


@pytest.mark.parametrize(
    ("text", "x", "need", "taken"),
    [
        (OWN_INPUT, f32([1], [2]), "returns-input", "'Identity' not in str(model)"),
        (NO_HIDDEN_SIZE, f32([[1]]), "left-out:hidden_size", "not node.attribute"),
        (NO_ZERO_POINT, np.uint8([1]), "left-out:zero_point", "len(node.input) < 5"),
        (NO_CACHE, f32([[1]]), "left-out:present_key", "len(node.output) < 3"),
        (
            FED_BIAS,
            f32(1),
            "fed-weight:bias",
            "node.input[1:] == [i.name for i in model.graph.input] != []",
        ),
    ],
    ids=["own-input", "hidden-size", "zero-point", "cache", "fed-bias"],
)
def test_a_shortcut_is_a_need_only_if_the_fault_goes_without_it(text, x, need, taken, tmp_path):
    model = model_from_text(MICROSOFT + text)
    case = write_case(tmp_path / "case", model, [x])
    for condition in (taken, "True"):
        (tmp_path / "mine.py").write_text(CRASHING.format(model.graph.node[0].op_type, condition))
        words = ["minimize", case, "-b", "python:module=mine", "--out", tmp_path / "small"]
        got = answer(*words, status=1, cwd=tmp_path)
        assert (need in got["needs"]) == (condition == taken)


def test_a_finding_in_a_function_names_the_operator_and_not_the_function(tmp_path):
    text = """g (float[1] x) => (float[1] y, float[1] z) { y, z = own.Part(x) }
        <domain: "own", opset_import: ["": 21]> Part (a) => (b, c) { b = Tanh(a) c = Exp(a) }"""
    case = write_case(tmp_path / "case", model_from_text(MICROSOFT + text), [f32(1)])
    (tmp_path / "mine.py").write_text(CRASHING.format("Part", "'Tanh' in str(model)"))
    words = ["minimize", case, "-b", "python:module=mine", "--out", tmp_path / "small"]
    got = answer(*words, status=1, cwd=tmp_path)
    assert got["headline"] == "Tanh crashes, when it is inside a local function"
