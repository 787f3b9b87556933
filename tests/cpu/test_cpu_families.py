"""What neither the node tests nor the oracle can tell: distributions, threads and bad nodes."""

import numpy as np
import pytest
from building import f32, i64, model_from_text, model_of_node
from onnx import helper
from running import answer
from serving import Served, serve

MANY = np.zeros(20001, np.float32)
STUMP = {
    "n_targets": 1,
    "nodes_treeids": [0, 0, 0],
    "nodes_nodeids": [0, 1, 2],
    "nodes_modes": ["BRANCH_LEQ", "LEAF", "LEAF"],
    "nodes_featureids": [0, 0, 0],
    "nodes_values": [0.5, 0, 0],
    "nodes_truenodeids": [1, 0, 0],
    "nodes_falsenodeids": [2, 0, 0],
    "target_treeids": [0, 0],
    "target_nodeids": [1, 2],
    "target_ids": [0, 0],
    "target_weights": [3.0, 4.0],
}


def serve_stump(x, threads=1, **changes):
    model = model_of_node("TreeEnsembleRegressor", [x], domain="ai.onnx.ml", **STUMP | changes)
    model.opset_import.append(helper.make_opsetid("ai.onnx.ml", 3))
    return Served(model, [x], threads=threads)


@pytest.mark.parametrize(
    ("op", "x", "attributes", "mean", "deviation"),
    [
        ("RandomNormalLike", MANY, {"mean": 3.0, "scale": 2.0}, 3, 2),
        ("RandomUniformLike", MANY, {"low": -2.0, "high": 4.0}, 1, 3**0.5),
        ("Bernoulli", MANY + f32(0.2), {}, 0.2, 0.4),
        ("Multinomial", np.log(f32([1, 1e-30, 4])), {"sample_size": MANY.size}, 1.6, 0.8),
    ],
)
def test_draws_follow_their_distribution_on_any_threads(op, x, attributes, mean, deviation):
    y = serve(op, x, **attributes).y.ravel()
    assert [y.mean(), y.std()] == pytest.approx([mean, deviation], abs=deviation / 30)
    assert abs(np.corrcoef(y[1:], y[:-1])[0, 1]) < 0.03
    assert np.array_equal(y, serve(op, x, threads=3, **attributes).y.ravel())


def test_dropout_in_training_scales_what_it_keeps():
    y = serve("Dropout", MANY + 1, np.float32(0.75), np.True_).y
    assert set(y) == {0, 4} and y.mean() == pytest.approx(1, abs=0.05)


def test_random_nodes_are_neither_shared_nor_folded_nor_repeated():
    model = model_from_text("""g (float[4] x, int64 n) => (a, b, c, d) {
        a = RandomNormalLike(x) b = RandomNormalLike(x) c = RandomNormal<shape=[4]>()
        d = Loop(n, "") <body = l (i, p) => (q, r) { q = Identity(p) r = RandomNormalLike(x) }>
    }""")
    served = Served(model, [MANY[:4], np.int64(2)])
    assert np.unique(np.vstack(served.outputs)).size == 20 and "RandomNormal" in served.operators


def test_a_grid_far_outside_reads_the_border():
    x, grid = f32([[[1, 2], [3, 4]]]), f32([[[1e30, -1e30]]])
    assert serve("GridSample", x, grid, mode="cubic", padding_mode="border").y.item() == 2


def test_the_rows_of_a_forest_are_shared_among_threads():
    x = np.random.default_rng(0).random((3001, 1), np.float32)
    assert np.array_equal(serve_stump(x, threads=3).y, np.where(x <= 0.5, 3, 4))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"nodes_truenodeids": [0, 0, 0]}, "cycle"),
        ({"nodes_falsenodeids": [7, 0, 0]}, "no node 7"),
        ({"nodes_featureids": [1, 0, 0]}, "too few features"),
        ({"nodes_values": [0.5]}, "differ in length"),
        ({"target_ids": [0, 1]}, "out of range"),
    ],
)
def test_a_malformed_tree_is_an_error(changes, words):
    served = serve_stump(f32([0]), **changes)
    assert served.status == "error" and words in served.message


@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "words"),
    [
        ("Attention", [f32([[1, 2]])] * 3, {}, "q_num_heads"),
        ("RNN", [f32([[1]])] * 3 + [None, np.array([2], np.int32)], {}, "length is out of range"),
        ("RotaryEmbedding", [f32([[[1, 2]]]), f32([1]), f32([0]), i64([1])], {}, "position 1"),
        ("GroupedMatMul", [f32([1]), f32([[1]]), i64([-1])], {}, "group -1"),
        ("Unpack", [np.zeros(1, np.uint8), np.int64(3)], {"bits": 3}, "count"),
    ],
)
def test_a_malformed_node_is_an_error(op, inputs, attributes, words):
    served = serve(op, *inputs, opset=29, **attributes)
    assert served.status == "error" and words in served.message


def test_the_classical_models_agree_with_the_oracle(tmp_path):
    """The node tests have no classifier, no SVM and no map."""
    ops = "TreeEnsembleClassifier,SVMClassifier,SVMRegressor,LinearClassifier,ZipMap,DictVectorizer"
    flags = ["--cases=150", "--nodes=2", "--large=0", "--seed=1", f"--store={tmp_path}/store.db"]
    run = answer("fuzz", "-b", "cpu", "--ops", ops, *flags)
    assert run["cases"] == 150 and not run["findings"] and not run["unsupported"]
