import onnx
import pytest
from building import f32, model_from_text, write_case
from running import aimed, answer, faulty, findings, harness, refusal

MOTIF = """
motifs:
  mine:
    steps:
      - x = input<float32>[2, K]
      - y = Softplus(MatMul(x, const[K, 5]))
"""


def test_generated_models_pass_the_official_checker_and_reach_widely(tmp_path):
    assert answer("generate", "--seed", 1, "--count", 600, "--out", tmp_path)["cases"] == 600
    operators, disputed = set(), []
    for path in tmp_path.rglob("model.onnx"):
        model = onnx.load(path)
        onnx.checker.check_model(model)
        try:
            onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
        except onnx.shape_inference.InferenceError as error:
            disputed.append(str(error))
        operators.update(node.op_type for node in model.graph.node)
    assert len(operators) >= 170
    # The official inference has faults too: it leaves the cache out of Attention's fourth output.
    assert len(disputed) <= 1, disputed


@pytest.mark.parametrize("backend", ["reference", "cpu"])
def test_a_built_in_backend_gives_no_finding_and_the_values_are_tight(backend, tmp_path):
    # The share counts elements, so that one large case sways a smaller sample.
    run = answer("fuzz", "-b", backend, "--seed", 2, "--cases", 1000, "--store", tmp_path / "s.db")
    assert run["findings"] == 0 and run["tight_share"] > 0.9 and run["unsupported"] < 150


def test_a_motif_of_the_users_own_appears_and_is_bent(tmp_path):
    (tmp_path / "mine.yaml").write_text(MOTIF)
    aim = ["--motifs", tmp_path / "mine.yaml", "--motif", "mine", "--nodes", 2, "--seed", 1]
    harness("generate", *aim, "--count", 100, "--out", tmp_path / "cases")
    graphs = [onnx.load(path).graph for path in tmp_path.rglob("model.onnx")]
    matching = [g for g in graphs if {"MatMul", "Softplus"} <= {node.op_type for node in g.node}]
    assert len(matching) > 60
    assert {len(graph.input) for graph in matching} >= {1, 2}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "Softplus",
            "Softpuls",
            "mine.yaml:6: unknown operator 'Softpuls'; did you mean 'Softplus'",
        ),
        ("MatMul(x", "MatMul(xx", "mine.yaml:6: unknown name 'xx'"),
        ("5]))", "5])", "mine.yaml:6: expected ',' at the end"),
        ("Softplus", "Softplus<alpha=1>", "Softplus has no attribute or input 'alpha'"),
    ],
)
def test_a_mistake_in_a_motif_is_placed(old, new, cause, tmp_path):
    (tmp_path / "mine.yaml").write_text(MOTIF.replace(old, new))
    assert cause in refusal("generate", "--motifs", tmp_path / "mine.yaml", "--out", tmp_path)


def test_pieces_of_the_users_models_appear(tmp_path):
    text = "g (float[2] x) => (float[2] y) { a = Atan(x) b = Softsign(a) y = Erf(b) }"
    write_case(tmp_path / "mine/a", model_from_text(text), [f32(1, 2)])
    aim = ["--corpus", tmp_path / "mine", "--seed", 1, "--count", 200]
    harness("generate", *aim, "--out", tmp_path / "cases")
    graphs = [onnx.load(path).graph for path in tmp_path.glob("cases/*/model.onnx")]
    assert sum({"Atan", "Softsign"} <= {node.op_type for node in g.node} for g in graphs) > 15


def test_libfuzzer_keeps_a_corpus_and_a_model_for_each_finding(tmp_path):
    store, backend = tmp_path / "s.db", faulty("operands-swapped")
    aimed(backend, store, "Sub,Neg", "-b", "cpu", "--engine", "libfuzzer", cases=200, status=1)
    assert len(list(tmp_path.glob("s.db.libfuzzer/corpus/*"))) > 3
    crashes = {path.name: path for path in tmp_path.glob("s.db.libfuzzer/crash-*")}
    assert set(crashes) == {f"crash-{finding['id']}" for finding in findings(store)}
    crash = crashes[f"crash-{findings(store)[0]['id']}"]
    assert answer("replay", crash, "-b", backend, status=1)["symptom"] == "wrong-value"
