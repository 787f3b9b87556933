"""Conformance, on the official node tests and the regression cases."""

import os
import re
import shutil
from xml.etree import ElementTree

import onnx
import pytest
import yaml
from asking import ask, show_allowed
from building import NODE_TESTS, NOT_WITHIN_TOLERANCE, f32, model_of_node, write_case
from running import CORPUS, OLD_ORT, answer, faulty, harness, refusal

STORED_LESS_EXACTLY = [
    "test_averagepool_2d_ceil_last_window_starts_on_pad",
    "test_gridsample_bicubic",
    "test_mish_expanded_ver29",
    "test_roialign_aligned_false",
    "test_roialign_aligned_true",
    "test_selu_default_expanded_ver29",
    "test_selu_example_expanded_ver29",
    "test_selu_expanded_ver29",
    "test_softplus_example_expanded_ver29",
    "test_softplus_expanded_ver29",
]
ONLY_THE_TESTS_OF_NEG = """
import pkgutil
every = pkgutil.iter_modules
pkgutil.iter_modules = lambda *given: (each for each in every(*given) if each.name == "neg")
"""


def is_in_scope(name):
    nodes = onnx.load(NODE_TESTS / name / "model.onnx").graph.node
    return not any(node.domain for node in nodes) and not re.search("decode_(jpeg|webp)", name)


def named(run, result):
    return {case["name"] for case in run["results"] if case["result"] == result}


def test_the_reference_passes_the_official_node_tests():
    run = answer("conform", "node-tests", "-b", "reference", status=1)
    assert named(run, "failed") == NOT_WITHIN_TOLERANCE
    assert not any(map(is_in_scope, named(run, "unsupported")))
    assert run["passed"] >= 2187


def test_the_node_tests_are_written_once_and_found_by_name(tmp_path):
    """Only one module of tests is collected, since all of them take ten seconds."""
    (tmp_path / "sitecustomize.py").write_text(ONLY_THE_TESTS_OF_NEG)
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "PYTHONPATH": str(tmp_path)}
    conform = ["conform", "node-tests", "-b", "reference"]
    assert "harness fetch node-tests" in refusal(*conform, env=env)
    folder = tmp_path / "harness/node-tests" / onnx.__version__
    assert answer("fetch", "node-tests", env=env)["path"] == str(folder)
    assert named(answer(*conform, env=env), "passed") == {"test_neg", "test_neg_example"}
    gone = tmp_path / "onnx/backend/test/data/node"
    assert "harness fetch node-tests" in refusal("conform", gone, "-b", "reference")
    assert "takes no version" in refusal("fetch", "node-tests", "1.22.0")


def test_every_official_output_is_inside_its_allowed_set():
    folders = sorted(NODE_TESTS.iterdir())
    judged = zip(folders, show_allowed(folders), strict=True)
    outside = [folder.name for folder, shown in judged if shown["stored_outside"]]
    assert outside == STORED_LESS_EXACTLY


def test_the_reference_passes_every_firm_regression_case():
    run = answer("conform", CORPUS, "-b", "reference", status=(0, 1))
    facts = {p.parent: yaml.safe_load(p.read_text()) for p in CORPUS.rglob("case.yaml")}
    assert run["total"] == len(facts) and all(case["guards"] for case in facts.values())
    firm = {str(p.relative_to(CORPUS)) for p, case in facts.items() if case["grade"] == "firm"}
    assert firm <= named(run, "passed")


def test_the_matrix_comes_as_text_json_and_junit(tmp_path):
    words = [
        "conform",
        NODE_TESTS,
        "-b",
        faulty("operands-swapped"),
        "--filter",
        "^test_(sub|neg)$",
    ]
    run = answer(*words, "--junit", tmp_path / "junit.xml", status=1)
    assert (run["total"], run["passed"], run["failed"], run["unsupported"]) == (2, 1, 1, 0)
    cells = [(cell["op"], cell["type"], cell["opset"], cell["failed"]) for cell in run["matrix"]]
    assert cells == [("Neg", "float32", 13, 0), ("Sub", "float32", 14, 1)]
    assert "14: 0/1 FAILED" in harness(*words, "--matrix", status=1).stdout
    suite = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert [case.get("name") for case in suite if case.find("failure") is not None] == ["test_sub"]


def test_open_elements_are_left_out_and_the_others_are_not(tmp_path):
    x = f32(-1.5, 2)
    model = model_of_node("Cast", [x], to=onnx.TensorProto.UINT32)
    for name, stored in (("<right>", [77, 2]), ("wrong", [77, 3])):
        write_case(tmp_path / name, model, [x], [f32(*stored).astype("uint32")])
    run = answer("conform", tmp_path, "-b", "reference", "--junit", tmp_path / "j.xml", status=1)
    assert named(run, "failed") == {"wrong"}
    assert ElementTree.parse(tmp_path / "j.xml").getroot()[0].get("name") == "<right>"


def test_a_run_that_tests_nothing_is_trouble():
    harness("conform", NODE_TESTS, "-b", "reference", "--filter", "decode_jpeg", status=2)


def test_each_backend_can_have_a_profile_of_its_own(tmp_path):
    (tmp_path / "lax.yaml").write_text("functions:\n  exp: {ulps: 2000}\n")
    x = f32(0.5, 1, 2)
    case = write_case(tmp_path / "case", model_of_node("Exp", [x]), [x])
    backend = faulty("exp-off-by-1e-4")
    lax = f"{backend},profile={tmp_path / 'lax.yaml'}"
    results = answer("replay", case, "-b", backend, "-b", lax, status=1)["results"]
    assert [(r["verdict"], r["rule"]) for r in results] == [("bug", "rounding"), ("pass", None)]


def test_the_strict_profile_forbids_what_the_default_allows():
    assert ask("Sigmoid", f32(-30)).accepts(f32(0))
    assert not ask("Sigmoid", f32(-30), profile="strict").accepts(f32(0))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("functions:\n  exps: {ulps: 1}\n", "p.yaml:2: unknown key 'exps'; did you mean 'exp'?"),
        ("sum_ulps: 0,5\n", "p.yaml:1: sum_ulps: '0,5' is not a number"),
    ],
)
def test_a_mistake_in_a_profile_is_placed(text, cause, tmp_path):
    (tmp_path / "p.yaml").write_text(text)
    assert cause in refusal("conform", CORPUS, "-b", "reference", "--profile", tmp_path / "p.yaml")


def test_a_deliberate_trade_of_accuracy_is_switched_off_or_named():
    assert (
        answer("replay", CORPUS / "optimizer/dq-matmul-nbits-precision", "-b", OLD_ORT)["verdict"]
        == "pass"
    )
    shown = harness(
        "replay", CORPUS / "optimizer/double-qdq-different-scales", "-b", OLD_ORT, status=1
    )
    assert "a deliberate trade of accuracy" in shown.stdout


def test_a_case_can_pin_what_the_optimizer_leaves(tmp_path):
    case = shutil.copytree(CORPUS / "headline/qdq-around-flatten-u8", tmp_path / "case")
    assert answer("conform", case, "-b", "cpu")["passed"] == 1
    (case / "case.yaml").write_text("optimized:\n  cpu: {Flatten: 0}\n")
    assert "Flatten" in harness("conform", case, "-b", "cpu", status=1).stdout
