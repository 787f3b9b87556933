import onnx
import pytest
from running import answer, harness, refusal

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
    run = answer("fuzz", "-b", backend, "--seed", 2, "--cases", 600, "--store", tmp_path / "s.db")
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
