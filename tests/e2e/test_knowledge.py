"""What a backend lacks: from a knowledge file, or learned by probing."""

import subprocess
import sys
from fnmatch import fnmatchcase

import pytest
import yaml
from building import BUILD, ROOT, save_text
from running import INT8_CASE, answer, findings, harness, refusal

MOCK = """
from types import SimpleNamespace
import numpy as np
KERNELS = dict(Neg=np.negative, Abs=np.abs, Identity=np.copy, Add=lambda a, b: a + b)
def check(model, node):
    kind = model.graph.input[0].type.tensor_type.elem_type if model.graph.input else 1
    opset, op = model.opset_import[0].version, node.op_type
    {}
def prepare(model, device):
    for node in model.graph.node:
        check(model, node)
    def run(inputs):
        values = dict(zip((each.name for each in model.graph.input), inputs))
        for node in model.graph.node:
            values[node.output[0]] = KERNELS[node.op_type](*map(values.get, node.input))
        return [values[each.name] for each in model.graph.output]
    return SimpleNamespace(run=run)
"""


def check_results(folder, check, expected, knowledge=""):
    """The keys of `expected` are 'GRAPH OPERATOR TYPE OPSET'. One process serves them all."""
    (folder / "mine.py").write_text(MOCK.format(check))
    (folder / "k.yaml").write_text(knowledge)
    for key in expected:
        graph, op, kind, opset = key.split()
        (folder / "cases" / key).mkdir(parents=True)
        text = f"{graph} ({kind}[8] x) => ({kind}[8] y) {{ y = {op}(x) }}"
        save_text(folder / "cases" / key / "model.onnx", text, int(opset))
    spec = "python:module=mine" + ",knowledge=k.yaml" * bool(knowledge)
    got = answer("conform", "cases", "-b", spec, cwd=folder, status=(0, 1))
    assert {each["name"]: each["result"] for each in got["results"]} == expected


def test_a_file_explains_only_the_errors_that_it_describes(tmp_path):
    knowledge = """
        operators: [Neg, Abs, Identity, Sin]
        missing_operators: Sin, Tan
        types: [float32, int32]
        opsets: 13-17
        refusals: [{pattern: '*CODE 17*', operators: [Abs]}, {pattern: '*code 18*'}]
    """
    check = """import os
    KERNELS['Cos'], name = np.copy, model.graph.name
    assert not name.startswith('code'), 'code ' + name[4:]
    name == 'crash' and os.abort()"""
    expected = {
        "code1 Cos float 17": "unsupported",
        "code1 Sin float 17": "unsupported",
        "code1 Neg double 17": "unsupported",
        "code1 Neg float 12": "unsupported",
        "code1 Neg float 18": "unsupported",
        "code17 Abs float 17": "unsupported",
        "code18 Neg float 17": "unsupported",
        "code1 Abs int32 13": "failed",
        "code17 Neg float 17": "failed",
        "crash Sin double 18": "failed",
        "wrong Cos double 18": "failed",
        "right Neg double 18": "passed",
    }
    check_results(tmp_path, check, expected, knowledge)


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        # A KeyError, which comes only when it runs.
        (
            "assert op != 'Abs', 'Abs is bad'",
            {"g Sin float 17": "unsupported", "g Abs float 17": "failed"},
        ),
        (
            "assert op in KERNELS, 'which?'; assert kind != 11 and opset < 19, 'no'\n"
            "    assert op != 'Abs' or (kind, opset) == (1, 17), 'no'",
            {
                "g Sin float 17": "unsupported",
                "g Neg double 17": "unsupported",
                "g Neg float 19": "unsupported",
                # It has the operator, the type and the opset, and fails on them together.
                "g Abs int32 17": "failed",
                "g Abs float 18": "failed",
                "g Abs float 17": "passed",
            },
        ),
        # From its third model on, the process fails on everything.
        (
            "np.seen = getattr(np, 'seen', 0) + 1; assert op != 'Abs' and np.seen < 3, 'no'",
            {"g Abs float 17": "failed"},
        ),
        # These words are what it says of any trouble.
        ("assert op == 'Identity', f'{op} failed'", {"g Neg float 17": "failed"}),
        ("assert op == 'Identity', 'failed'", {"g Neg float 17": "failed"}),
    ],
)
def test_probing_tells_what_is_missing_from_what_is_broken(check, expected, tmp_path):
    check_results(tmp_path, check, expected)


def fuzz_example(store, spec, *words):
    words = ["-b", spec, "--seed", 1, "--cases", 10, "--nodes", 3, "--large", 0, *words]
    return answer("fuzz", *words, "--store", store, cwd=ROOT / "examples", status=(0, 1))


def test_the_example_adapter_is_kept_to_its_knowledge(tmp_path):
    run = fuzz_example(tmp_path / "s.db", "python:module=adapter,knowledge=knowledge.yaml")
    assert run["findings"] == 0 and run["unsupported"] < 5


def test_without_knowledge_the_generator_learns_what_is_missing(tmp_path):
    aim = ["--ops", "Neg,Add,Sin,Erf,Relu", "--types", "float32", "--opset", 11]
    run = fuzz_example(tmp_path / "s.db", "python:module=adapter", *aim)
    assert run["findings"] == 0 and run["gaps"] >= 3 and run["unsupported"] < 5


def test_a_worker_can_be_described(tmp_path):
    (tmp_path / "k.yaml").write_text("{types: [float32], opsets: 13-13}")
    spec = f"worker:command={BUILD / 'tests/example-worker'},knowledge={tmp_path / 'k.yaml'}"
    words = ["-b", spec, "--nodes", 1, "--cases", 50, "--seed", 1, "--store", tmp_path / "s.db"]
    assert list(answer("fuzz", *words)["tight_share_by_type"]) == ["float32"]
    assert "no case can be made" in harness("fuzz", *words, "--types", "int8", status=2).stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("operator: [Add]", "k.yaml:1: unknown key 'operator'"),
        ("\noperators: [Add, Rleu]", "k.yaml:2: operators: unknown operator 'Rleu'"),
        ("operators: []", "the list is empty"),
        ("types: [flaot32]", "float32"),
        ("opsets: 21-13", "such as 13-21"),
        ("refusals: '*no*'", "expected a list"),
        ("refusals: [{why: none}]", "needs a 'pattern'"),
        ("refusals: [{pattern: '*'}]", "would hide every error"),
        ("refusals: [{pattern: a, computed: [64]}]", "k.yaml:1: computed: "),
        ("refusals: [{pattern: a, open_extent: maybe}]", "neither true nor false"),
        ("wrappers: ['(']", "k.yaml:1: wrappers: "),
        (None, "No such file"),
    ],
)
def test_a_bad_file_is_refused(text, words, tmp_path):
    if text:
        (tmp_path / "k.yaml").write_text(text)
    assert words in refusal("replay", INT8_CASE, "-b", "cpu:knowledge=k.yaml", cwd=tmp_path)


def test_a_long_prefix_does_not_crowd_the_cause_out_of_a_title(tmp_path):
    message = "while building the plan: " * 5 + (
        "OpenCV(5.1.0) /io/layer.cpp:9: error: (-2:Unspecified error) in function 'virtual bool "
        "cv::dnn::Layer::getMemoryShapes(const std::vector<cv::MatShape>&) const'\n> the cause"
    )
    (tmp_path / "mine.py").write_text(MOCK.format(f"if op == 'Neg': raise ValueError({message!r})"))
    (tmp_path / "k.yaml").write_text("wrappers: 'while building the plan: '")
    words = ["-b", "python:module=mine,knowledge=k.yaml", "--ops", "Neg", "--nodes", 1]
    answer("fuzz", *words, "--types", "float32", "--cases", 1, "--seed", 1, cwd=tmp_path, status=1)
    titles = [finding["title"] for finding in findings(tmp_path / "harness.db")]
    assert titles == ["ValueError in mine: the cause"]


@pytest.mark.parametrize("hidden", ["tinygrad", "onnx"])
def test_a_missing_package_is_named_with_its_remedy(hidden, tmp_path):
    python = tmp_path / "python"
    (tmp_path / f"{hidden}.py").write_text("import no_such_package")
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{tmp_path}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    said = refusal("conform", INT8_CASE, "-b", f"tinygrad:python={python}")
    assert "pip install onnx tinygrad pillow" in said


@pytest.mark.parametrize(("runtime", "used"), [("tinygrad", "clang"), ("tvm", "None")])
def test_a_compiler_with_arguments_is_kept_from_a_runtime(runtime, used, tmp_path):
    """Each runs CC as one word, so every model that it compiles would be a finding."""
    (tmp_path / f"{runtime}.py").write_text("import os; raise OSError(f'CC={os.getenv(\"CC\")}.')")
    (tmp_path / "tinygrad-1.dist-info").mkdir()
    (tmp_path / "tinygrad-1.dist-info/METADATA").write_text("Version: 1")
    python = tmp_path / "python"
    settings = f'PYTHONPATH="{tmp_path}" CC="env gcc" DEV=PYTHON'
    python.write_text(f'#!/bin/sh\n{settings} exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    assert f"CC={used}." in refusal("conform", INT8_CASE, "-b", f"{runtime}:python={python}")


@pytest.mark.parametrize("runtime", ["opencv", "tract"])
def test_each_pattern_of_a_light_runtime_meets_its_case(runtime, tmp_path):
    """benchmarks/runtimes.py does the same for the others."""
    knowledge = ROOT / "backends/python/runtimes" / runtime / "knowledge.yaml"
    entries = yaml.safe_load(knowledge.read_text())["refusals"]
    plain = "(float[2] x) => (float[2] y) { y = Neg(x) }"
    for number, text in enumerate([*(entry["case"] for entry in entries), plain]):
        (tmp_path / f"{number:02}").mkdir()
        save_text(tmp_path / f"{number:02}/model.onnx", "g " * (text[0] == "(") + text, 23)
    *refused, last = answer("conform", tmp_path, "-b", runtime)["results"]
    assert last["result"] == "passed"
    for entry, got in zip(entries, refused, strict=True):
        assert got["result"] == "unsupported" and entry["why"]
        assert fnmatchcase(
            got["message"].lower(), entry["pattern"].lower().replace("{operator}", "*")
        )


def test_the_same_words_from_a_fusion_are_a_bug(tmp_path):
    text = """g (float[1,1] x) => (float[1,1,1] y) <float[1,1] w = {1}, float[1,1,1] c = {1}> {
        product = MatMul(x, w)  y = Add(product, c) }"""
    save_text(tmp_path / "model.onnx", text)
    [got] = answer("conform", tmp_path, "-b", "opencv", status=1)["results"]
    assert got["result"] == "failed" and "C can only be 0d" in got["message"]


def test_opencv_is_excused_a_local_function_only_if_it_is_called(tmp_path):
    text = """<ir_version: 10, opset_import: ["" : 23, "local" : 1]>
        g () => (float[2,1] y) <float[2,1] c = {1, 1}> { y = %s(c) }
        <domain: "local", opset_import: ["" : 23]> Part (a) => (b) { b = Neg(a) }"""
    for name, op in {"a": "local.Part", "b": "Trilu"}.items():
        (tmp_path / name).mkdir()
        save_text(tmp_path / name / "model.onnx", text % op)
    results = answer("conform", tmp_path, "-b", "opencv", status=1)["results"]
    assert [each["result"] for each in results] == ["unsupported", "failed"]


def test_a_reproducer_needs_no_harness(tmp_path):
    case = ROOT / "corpus/cases/found/opencv/trilu-tall"
    answer("minimize", case, "-b", "opencv", "--out", tmp_path, status=(0, 1))
    script = tmp_path / "repro.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, env={})
    assert "subprocess" not in script.read_text()
    assert done.returncode == 1 and "WRONG" in done.stdout, done.stderr
