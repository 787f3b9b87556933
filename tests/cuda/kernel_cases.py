"""A case for each path of the kernels that few generated cases take.

Their values are small whole numbers, so that every sum is exact, and one wrong term shows.
"""

import numpy as np
from building import model_of_node, write_case
from ml_dtypes import bfloat16
from onnx.reference import ReferenceEvaluator
from running import answer

RANDOM = np.random.default_rng(0)
# A device's pow gives a little less than some of these, and the cut to an integer is one short.
BASES = [3, 7, 10, 5, -3, 46340, 9, 49, 625, 2]
EXPONENTS = [1, 1, 3, 13, 5, 2, 0.5, 1.5, 0.25, 1.5]
POWERS = [3, 7, 1000, 5**13, -243, 46340**2, 3, 343, 5, 2]


def whole(dtype, *shape):
    if np.dtype(dtype).itemsize == 1:
        return RANDOM.integers(0, 256, shape).astype(dtype)
    return RANDOM.integers(-2, 3, shape).astype(dtype)


def case(op, *inputs, **attributes):
    return op, inputs, attributes


def product(dtype, a, b):
    return case("MatMul", whole(dtype, *a), whole(dtype, *b))


def conv(dtype, x, w, **attributes):
    return case("Conv", whole(dtype, *x), whole(dtype, *w), whole(dtype, w[0]), **attributes)


def conv_integer(x_type, w_type, x, w, zeros, **attributes):
    given = whole(x_type, *x), whole(w_type, *w), whole(x_type), whole(w_type, *zeros)
    return case("ConvInteger", *given, **attributes)


def powers(base_type, exponent_type):
    return case("Pow", np.array(BASES, base_type), np.array(EXPONENTS, exponent_type))


# The depths go round the ring of stages, and the extents end inside a tile.
LARGE_TILE_CASES = {
    "float32": product("f", (257, 84), (84, 9)),
    "float16": product("e", (250, 164), (164, 121)),
    "bfloat16": product(bfloat16, (70, 20), (20, 131)),
    "int8": conv_integer("B", "b", (1, 20, 9, 9), (70, 20, 2, 2), (), pads=[1, 0, 0, 1]),
}
CASES = {
    "float16": product("e", (65, 170), (170, 33)),
    "bands": product("f", (600, 4), (4, 70)),
    "stacks": product(bfloat16, (2, 1, 33, 9), (2, 9, 30)),
    "split-depth": conv("f", (1, 60, 5, 5), (9, 60, 3, 3), pads=[1] * 4),
    "groups": conv("e", (2, 18, 9, 8), (30, 9, 2, 3), group=2, strides=[2, 1], dilations=[1, 2]),
    "pointwise": conv("e", (2, 17, 5, 7), (19, 17, 1, 1)),
    "zero-points": case(
        "MatMulInteger", whole("B", 40, 70), whole("b", 70, 35), whole("B"), whole("b", 35)
    ),
    "zero-point-padding": conv_integer(
        "b", "B", (1, 18, 6, 6), (24, 9, 3, 3), (), group=2, pads=[1] * 4
    ),
    "transposition": case("Transpose", whole("e", 70, 2, 67), perm=[2, 1, 0]),
    "sum-in-parts": case("ReduceSum", whole("f", 25000)),
    "columns-in-parts": case("ReduceSum", whole("i", 130, 33), np.array([0])),
    "last-greatest": case("ArgMax", whole("f", 2, 3000), axis=1, select_last_index=1),
    "power-int32": powers("i", "f"),
    "power-int64": powers("q", "d"),
}


def expected(op, inputs, attributes):
    if op == "Pow":
        return np.array(POWERS, inputs[0].dtype)
    wide = [x.astype("d") if x.dtype in ("e", bfloat16) else x for x in inputs]
    model = model_of_node(op, wide, opset=22, **attributes)
    (result,) = ReferenceEvaluator(model).run(None, {f"x{i}": x for i, x in enumerate(wide)})
    return result.astype(inputs[0].dtype) if result.dtype == "d" else result


def assert_exact(backend, folder, cases=CASES):
    for name, (op, inputs, attributes) in cases.items():
        model = model_of_node(op, inputs, opset=22, **attributes)
        write_case(folder / name, model, inputs, [expected(op, inputs, attributes)])
    run = answer("conform", folder, "-b", backend, "--rtol", 0, "--atol", 0, "--timeout", "60s")
    assert run["passed"] == len(cases)
