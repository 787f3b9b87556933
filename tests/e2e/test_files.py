"""Models and inputs as users have them, and files that cannot be used."""

import base64

import ml_dtypes
import numpy as np
import onnx
import pytest
from building import f32, model_from_text, model_of_node, write_case
from onnx import TensorProto, helper, numpy_helper
from running import answer, faulty, harness, refusal

SUBTRACT = "g (float[N,3] x, float[N,3] w) => (float[N,3] y) { y = Sub(x, w) }"
X = np.arange(6, dtype=np.float32).reshape(2, 3)
REAL_TYPES = sorted(
    set(TensorProto.DataType.values())
    - {TensorProto.UNDEFINED, TensorProto.STRING, TensorProto.COMPLEX64, TensorProto.COMPLEX128}
)


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "mod\u00e8le with spaces.onnx"
    onnx.save(model_from_text(SUBTRACT), path)
    return path


def test_every_type_reads_alike_from_raw_and_typed_fields(tmp_path):
    for code in REAL_TYPES:
        dtype = helper.tensor_dtype_to_np_dtype(code)
        signed = not dtype.name.startswith(("u", "bool")) and code != TensorProto.FLOAT8E8M0
        values = np.array([1, -1, -2, 1, 1] if signed else [1, 2, 1, 2, 2]).astype(dtype)
        typed = helper.make_tensor("c", code, [5], values)
        assert not typed.raw_data
        node = helper.make_node("Constant", [], ["y"], value=typed)
        graph = helper.make_graph([node], "g", [], [helper.make_tensor_value_info("y", code, [5])])
        write_case(tmp_path / dtype.name, helper.make_model(graph), [], [values])
    assert answer("conform", tmp_path, "-b", "reference")["passed"] == len(REAL_TYPES) == 23


@pytest.mark.parametrize("form", [X, np.asfortranarray(X), X.astype(">f4")])
def test_npy_in_any_order_gives_the_same_input(form, model, tmp_path):
    np.save(tmp_path / "x.npy", form)
    shown = harness("replay", model, "-b", "cpu", "--input", f"x={tmp_path / 'x.npy'}").stdout
    assert "x = input float32[2,3] {0, 1, 2, 3, 4, 5}" in shown
    assert "w = input float32[2,3]" in shown and "the rest generated" in shown


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz_gives_all_inputs(save, model, tmp_path):
    save(tmp_path / "in.npz", w=X + 1, x=X)
    backend = faulty("operands-swapped")
    result = answer("replay", model, "-b", backend, "--input", tmp_path / "in.npz", status=1)
    assert result["results"][0]["summary"] == "y[0,0] is 1, not -1 (6 of 6 elements)"


@pytest.mark.parametrize(
    ("array", "shown"),
    [
        (np.array(["a", "\u6587b"]), 'string[2] {"a", "\u6587b"}'),
        (np.array([1.5, -2], ml_dtypes.bfloat16), "bfloat16[2] {1.5, -2}"),
        (np.array(True), "bool[] {true}"),
    ],
)
def test_npy_of_other_types(array, shown, tmp_path):
    onnx.save(model_of_node("Identity", [array]), tmp_path / "m.onnx")
    np.save(tmp_path / "x.npy", array)
    words = ["replay", tmp_path / "m.onnx", "-b", "reference", "--input", tmp_path / "x.npy"]
    assert shown in harness(*words).stdout


def test_a_bare_file_takes_the_data_set_beside_it_or_generates_inputs(model, tmp_path):
    folder = write_case(tmp_path / "case", model_from_text(SUBTRACT), [X, X])
    assert not answer("replay", folder / "model.onnx", "-b", "cpu")["generated_inputs"]
    assert "3 sets of generated inputs" in harness("replay", model, "-b", "cpu").stdout
    assert "float32[7,3]" in harness("replay", model, "-b", "cpu", "--shape", "N=7").stdout


def test_inputs_go_by_name_when_they_have_names(tmp_path):
    named = [numpy_helper.from_array(X + 1, "w"), numpy_helper.from_array(X, "x")]
    write_case(tmp_path / "case", model_from_text(SUBTRACT), named, [X * 0 - 1])
    assert answer("conform", tmp_path, "-b", "cpu")["passed"] == 1


@pytest.mark.parametrize(
    ("array", "name", "cause"),
    [
        (X.astype(np.float64), "x", "is float64[2,3], but the model takes float32[N,3]"),
        (X.T, "x", "is float32[3,2], but the model takes float32[N,3]"),
        (X, "xx", "did you mean 'x'"),
        (np.array([{}]), "x", "pickled"),
    ],
)
def test_an_unfit_input_is_named(array, name, cause, model, tmp_path):
    np.save(tmp_path / "bad.npy", array)
    line = refusal("replay", model, "-b", "cpu", "--input", f"{name}={tmp_path / 'bad.npy'}")
    assert "bad.npy" in line and cause in line


def field(number, content):
    size, length = len(content), b""
    while size > 127:
        size, length = size >> 7, length + bytes([size & 127 | 128])
    return bytes([number << 3 | 2]) + length + bytes([size]) + content


def nested(depth):
    """A model whose graphs nest, made without recursion."""
    graph = b""
    for _ in range(depth):
        graph = field(1, field(5, field(6, graph)))
    return field(7, graph)


def text_model(body):
    return model_from_text(f"g (float[1] x) => (float[1] y) {{ {body} }}").SerializeToString()


def with_initializer(**fields):
    model = model_from_text("g () => (float[2] y) { y = Neg(c) }")
    model.graph.initializer.append(TensorProto(name="c", data_type=TensorProto.FLOAT, **fields))
    return model.SerializeToString()


def external(location):
    entry = onnx.StringStringEntryProto(key="location", value=location)
    return with_initializer(dims=[2], data_location=TensorProto.EXTERNAL, external_data=[entry])


LOOP = """n = Constant<value_int = 9223372036854775807>() yes = Constant<value = bool {1}>()
    y = Loop(n, yes, x) <body = b (int64 i, bool c, float[1] a) => (bool d, float[1] r) {
        d = GOES_ON r = Neg(a) }>"""

UNUSABLE = {
    "is empty": b"",
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\n",
    ".ort format": b"\x14\0\0\0ORTM\0\0\0\0",
    "not an ONNX": b"<!DOCTYPE html><html></html>",
    "cut short": text_model("y = Neg(x)")[:30],
    "nested more than": nested(3000),
    # These end in a byte that no reader gets past, so the limit must be met before unpacking.
    "limit of 1000000 nodes": field(7, field(1, b"") * 1000001) + b"\xff",
    "limit of 20000000 protobuf messages": field(7, field(11, b"") * 20000001) + b"\xff",
    "cycle": text_model("a = Neg(y) y = Neg(a)"),
    "'z' is used but never defined": text_model("y = Neg(z)"),
    "'y' is defined twice": text_model("y = Neg(x) y = Abs(x)"),
    "holds 4 bytes, but its shape needs 8": with_initializer(dims=[2], raw_data=b"1234"),
    "negative or overflow": with_initializer(dims=[2**40, 2**40]),
    "No such file": external("missing.bin"),
    "leads out of the model's folder": external("../secret.bin"),
    "out of the model's folder": external("link.bin"),
    "absolute path": external("/weights.bin"),
}


@pytest.mark.parametrize("cause", UNUSABLE)
def test_an_unusable_file_gets_one_line_with_its_name_and_the_cause(cause, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "secret.bin").write_bytes(bytes(8))
    (tmp_path / "inner/link.bin").symlink_to(tmp_path / "secret.bin")
    (tmp_path / "inner/bad.onnx").write_bytes(UNUSABLE[cause])
    line = refusal("replay", tmp_path / "inner/bad.onnx", "-b", "cpu")
    assert "bad.onnx" in line and cause in line


def test_external_data_and_unsorted_nodes_work(tmp_path):
    model = model_from_text("g () => (float[2] y) { y = Neg(a) a = Abs(c) }")
    model.graph.initializer.append(numpy_helper.from_array(f32(3, -4), "c"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    assert "{3, -4}" in harness("replay", tmp_path / "m.onnx", "-b", "cpu").stdout


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (LOOP.replace("GOES_ON", "Identity(c)"), "limit of 1,000,000,000 trips"),
        (
            "s = Constant<value_ints = [100000, 100000]>() y = Expand(x, s)",
            "limit of 2^31 elements",
        ),
    ],
)
def test_a_model_that_nothing_could_run_is_refused(body, cause, tmp_path):
    (tmp_path / "m.onnx").write_bytes(text_model(body))
    assert cause in refusal("replay", tmp_path / "m.onnx", "-b", "cpu")


def test_a_loop_that_never_ends_is_no_fault_of_the_runtime(tmp_path):
    model = onnx.load_from_string(text_model(LOOP.replace("GOES_ON", "Or(c, c)")))
    case = write_case(tmp_path, model, [f32(1)])
    assert (
        answer("replay", case, "-b", "cpu:opt=none", "--timeout", "1s")["verdict"] == "inconclusive"
    )


def test_an_old_model_with_its_initializers_listed_as_inputs_works(tmp_path):
    text = """<ir_version: 3, opset_import: ["" : 7]>
        g (float[2] x, float[2] w = {3, 4}) => (float[2] y) { y = Sub(x, w) }"""
    write_case(tmp_path / "\u6587 1", model_from_text(text), [f32(1, 1)], [f32(-2, -3)])
    assert answer("conform", tmp_path, "-b", "cpu")["passed"] == 1


def test_a_set_that_feeds_nothing_may_come_before_one_that_overrides(tmp_path):
    model = model_from_text("g (float[1] c = {3}) => (float[1] y) { y = Neg(c) }")
    fed = base64.b64encode(numpy_helper.from_array(f32(4)).SerializeToString()).decode()
    helper.set_model_props(model, {"harness.input.1.c": fed})
    onnx.save(model, tmp_path / "m.onnx")
    assert "2 sets of stored inputs" in harness("replay", tmp_path / "m.onnx", "-b", "cpu").stdout
