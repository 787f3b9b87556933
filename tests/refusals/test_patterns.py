"""Each refusal of the adapters, the providers and the tools hides nothing beside it.

No runtime is needed: a scripted worker says the words. That the runtimes do say them is tested in
test_knowledge.py, test_webgpu_provider.py, test_tools.py and benchmarks/runtimes.py.
"""

import importlib
import json
import re
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
import yaml
from building import ROOT, model_from_text
from running import answer

REAL_ERRORS = yaml.safe_load(Path(__file__).with_name("real_errors.yaml").read_text())
FORM = {"operators", "attributes", "computed", "types", "opsets", "open_extent"}
PLAIN = "(float[2] x) => (float[2] y) { y = Neg(x) }"


def model_of(text):
    return model_from_text("g " * (text[0] == "(") + text, 23)


def check(folder, knowledge, rows):
    """A row is a model, its error or None for a wrong result, and what conform must make of it."""
    for number, (text, _, _) in enumerate(rows):
        model = model_of(text)
        model.graph.name = f"line_{number}_"
        (folder / f"{number:03}").mkdir()
        (folder / f"{number:03}/model.onnx").write_bytes(model.SerializeToString())
    (folder / "script").write_text(json.dumps([row[1] for row in rows]))
    (folder / "k.yaml").write_text(json.dumps({"refusals": knowledge}))
    spec = f"worker:command={ROOT}/tests/tools/scripted_worker.py,script=script,knowledge=k.yaml"
    results = answer("conform", ".", "-b", spec, cwd=folder, status=1)["results"]
    assert [row for row, got in zip(rows, results, strict=True) if got["result"] != row[2]] == []


def words_of(entry):
    """A message that matches the pattern."""
    op = model_of(entry["case"]).graph.node[-1].op_type
    words = re.sub(r"\[(.)[^\]]*\]", r"\1", entry["pattern"]).replace("{operator}", op)
    return words.replace("*", " and ")


def refusals_of(target):
    if target == "webgpu":
        known = yaml.safe_load((ROOT / "backends/onnxruntime/providers.yaml").read_text())
        return [entry | {"case": PLAIN} for entry in known[target]["refusals"]]
    file = ROOT / "backends/python/runtimes" / target / "knowledge.yaml"
    return yaml.load(file.read_text(), yaml.CSafeLoader)["refusals"]


@pytest.mark.parametrize("target", REAL_ERRORS)
def test_a_refusal_takes_only_its_words_and_only_of_its_form(target, tmp_path):
    entries, rows = refusals_of(target), []
    for entry in entries:
        assert entry["why"]
        glob = entry["pattern"].lower().replace("{operator}", "*")
        assert not [error for error in REAL_ERRORS[target] if fnmatchcase(error.lower(), glob)]
        rows += [(entry["case"], words_of(entry), "unsupported"), (entry["case"], None, "failed")]
        if FORM & entry.keys():
            rows.append((PLAIN, words_of(entry), "failed"))
    check(tmp_path, entries, rows)


def test_each_part_of_a_form_is_needed(tmp_path):
    pad = "(float[2] x{}) => (float[?] y) <int64[2] p = {{0, 1}}{}> {{ {} }}"
    fed, fixed = (", float v", ""), ("", ", float v = {1}")
    named, edge = "(float[N] x) => (float[N] y) { y = Neg(x) }", 'y = Pad<mode = "edge">(x, p, v)'
    old = '<ir_version: 10, opset_import: ["" : %d]> g ' + PLAIN
    knowledge = [
        {"pattern": "a", "operators": ["Pad"], "computed": [2], "attributes": ["mode=edge"]},
        {"pattern": "b", "open_extent": True},
        {"pattern": "c", "types": ["float64"]},
        {"pattern": "d", "opsets": "9-12"},
        {"pattern": "no {operator}", "operators": ["Abs", "Neg"]},
        {"pattern": "e", "attributes": ["axis=0", "alpha"]},
    ]
    refused = [
        (pad.format(*fed, edge), "a"),
        (pad.format(", float v", ", float v = {1}", edge), "a"),
        (named, "b"),
        ("(float[2] x) => (int64[1,?] y) { y = NonZero(x) }", "b"),
        ("(float[1] x, int64[1] s) => (float[?] y) { y = Expand(x, s) }", "b"),
        (PLAIN.replace("float", "double"), "c"),
        (old % 9, "d"),
        (old % 12, "d"),
        (PLAIN, "no Neg"),
        (PLAIN.replace("Neg", "Softmax<axis = 0>"), "e"),
        (PLAIN.replace("Neg", "Elu<alpha = 2.0>"), "e"),
    ]
    failed = [
        (pad.format(*fixed, edge), "a"),
        (pad.format("", "", "v = Constant<value_float = 1.0>() " + edge), "a"),
        (pad.format(*fed, "y = Pad(x, p, v)"), "a"),
        (pad.format(*fed, edge.replace("edge", "wrap")), "a"),
        # Each part is there, but in another node.
        (pad.format(*fed, 't = Pad<mode = "edge">(x, p) y = Pad(t, p, v)'), "a"),
        (pad.format(*fed, edge), "b"),
        (PLAIN, "c"),
        (old % 8, "d"),
        (old % 13, "d"),
        (PLAIN, "no Abs"),
        (PLAIN.replace("Neg", "Softmax<axis = -1>"), "e"),
        (PLAIN.replace("Neg", "Elu"), "e"),
    ]
    rows = [(*row, "unsupported") for row in refused] + [(*row, "failed") for row in failed]
    check(tmp_path, knowledge, rows)


ASSERTION = "/onnx/{}:35: adapt: Assertion `false` failed"
NO_SCALE = (
    "Unable to get valid quantization scale for input '{}' when quantizing bias 'b' to int32."
)
SCALES = """(int8 q, float s) => (float y) <float c = {1}> {
    fed = DequantizeLinear(q, s) fixed = DequantizeLinear(q, c) y = Add(fed, fixed) }"""


@pytest.mark.parametrize(
    ("error", "refused"),
    [
        (ASSERTION.format("version_converter/convert.cc") + ": No Previous Version of Mish", True),
        (ASSERTION.format("version_converter/convert.cc") + ".", False),
        (ASSERTION.format("common/ir.h") + ": Input t is undefined", False),
        ("Expected b to be an initializer", True),
        ("Expected b to be an initializer, but it was removed", False),
        ("scale issue", True),
        (NO_SCALE.format("fed"), True),
        (NO_SCALE.format("fixed"), False),
        (NO_SCALE.format("y"), False),
        ("zero-size array to reduction operation minimum which has no identity", False),
        (
            "Converted model failed validation: x typestr: T, has unsupported type: tensor(bool)",
            False,
        ),
    ],
)
def test_a_tool_declines_only_in_words_that_state_a_limit(error, refused, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "backends/python")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    tools, bridge = map(importlib.import_module, ["harness_tools", "harness_bridge"])

    def rewrite(model, runs, skipped):
        raise RuntimeError(error)

    with pytest.raises((RuntimeError, tools.RewriteError)) as raised:
        tools.checked(rewrite)(model_of(SCALES), [], [])
    status = dict(bridge.failure(raised.value))[bridge.Tag.STATUS]
    assert status == (bridge.Status.UNSUPPORTED if refused else bridge.Status.ERROR)
