import tempfile
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from asking import Answer, ask, show_allowed
from building import f32, i64, model_from_text, write_case
from onnx import TensorProto, helper

FLOAT8 = [
    ml_dtypes.float8_e4m3fn,
    ml_dtypes.float8_e4m3fnuz,
    ml_dtypes.float8_e5m2,
    ml_dtypes.float8_e5m2fnuz,
]
FLOAT4, E8M0, BFLOAT16 = ml_dtypes.float4_e2m1fn, ml_dtypes.float8_e8m0fnu, ml_dtypes.bfloat16
PACKED = [ml_dtypes.int4, ml_dtypes.uint4, ml_dtypes.int2, ml_dtypes.uint2]
NARROW = [*FLOAT8, FLOAT4, E8M0, *PACKED]

pytestmark = pytest.mark.filterwarnings("ignore:.*encountered in:RuntimeWarning")


def code(dtype):
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def limits(dtype):
    return ml_dtypes.finfo(dtype) if "float" in np.dtype(dtype).name else ml_dtypes.iinfo(dtype)


def every_value(dtype):
    patterns = np.arange(2 ** limits(dtype).bits)
    return patterns.astype(f"u{np.dtype(dtype).itemsize}").view(dtype)


def cast(x, dtype, opset=25, **attributes):
    return ask("Cast", x, to=code(dtype), opset=opset, **attributes)


def strings(*texts):
    return np.array(texts, object)


def assert_casts(rows):
    """Each row is (input, expected, attributes), and its set must hold exactly that result."""
    nodes, inputs = [], {}
    for index, (x, expected, attributes) in enumerate(rows):
        name, _ = inputs.setdefault(id(x), (f"x{index}", x))
        to = code(expected.dtype)
        nodes.append(helper.make_node("Cast", [name], [f"y{index}"], to=to, **attributes))
    graph = helper.make_graph(
        nodes,
        "casts",
        [helper.make_tensor_value_info(n, code(x.dtype), x.shape) for n, x in inputs.values()],
        [helper.make_empty_tensor_value_info(node.output[0]) for node in nodes],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 25)])
    with tempfile.TemporaryDirectory() as scratch:
        stored = [expected for _, expected, _ in rows]
        folder = write_case(Path(scratch), model, [x for _, x in inputs.values()], stored)
        [shown] = show_allowed([folder], "strict")
    assert shown["status"] == "done", shown["problem"]
    assert shown["stored_outside"] is None
    assert shown["stored_unlike_nominal"] is None
    assert all(output["tight"] == output["elements"] for output in shown["outputs"])


def rows_to_small_floats(x):
    wide = x.astype(np.float32)
    for dtype in FLOAT8:
        largest = float(limits(dtype).max)
        yield x, wide.astype(dtype), {"saturate": 0}
        yield x, wide.clip(-largest, largest).astype(dtype), {}
    numbers = x[~np.isnan(wide)]
    yield numbers, numbers.astype(np.float32).clip(-6, 6).astype(FLOAT4), {}


def rows_to_powers_of_two(x):
    x = x[(x.astype(np.float64) >= 2.0**-126) & (x.astype(np.float64) <= 2.0**127)]
    exponents = np.log2(x.astype(np.float64))
    yield x, x.astype(np.float32).astype(E8M0), {"round_mode": "nearest", "saturate": 0}
    yield x, np.exp2(np.ceil(exponents)).astype(E8M0), {}
    yield x, np.exp2(np.floor(exponents)).astype(E8M0), {"round_mode": "down"}


def rows_to_packed_integers(x):
    wide = x.astype(np.float64)
    for dtype in PACKED:
        fits = (wide >= limits(dtype).min) & (wide <= limits(dtype).max) & (wide == wide.round())
        defined = x[fits] if "float" in x.dtype.name else x
        yield defined, defined.astype(np.float64).astype(np.int64).astype(dtype), {}


def rows_to_narrow_types(x):
    for dtype in (np.float16, BFLOAT16):
        yield x, x.astype(np.float32).astype(dtype), {}
    yield from rows_to_small_floats(x)
    yield from rows_to_powers_of_two(x)
    yield from rows_to_packed_integers(x)


@pytest.mark.parametrize("source", [np.float16, BFLOAT16, np.int16, np.uint16])
def test_every_16_bit_value_converts_as_in_ml_dtypes(source):
    x = every_value(source)
    assert_casts([*rows_to_narrow_types(x), (x, x.astype(np.float32), {})])


def test_every_value_of_a_byte_or_less_converts_and_decodes_as_in_ml_dtypes():
    sources = [*map(every_value, [*NARROW, np.int8, np.uint8]), np.array([False, True])]
    rows = [row for x in sources for row in rows_to_narrow_types(x)]
    assert_casts(rows + [(x, x.astype(np.float64), {}) for x in sources])


def test_float32_converts_as_in_ml_dtypes_at_and_beside_ties():
    # Those of the float8 types have at most 5 significant bits. Those of 16 bits are sampled.
    coarse = np.arange(2**13, dtype=np.uint32) << 19
    fine = np.random.default_rng(1).integers(0, 2**20, 1000, np.uint32) << 12
    ties = np.concatenate([coarse, fine, fine & 0xFFFF8000])
    assert_casts(list(rows_to_narrow_types(np.concatenate([ties - 1, ties, ties + 1]).view("f4"))))


def test_a_float8_result_has_a_signed_zero_and_is_never_kept_wider():
    y = cast(f32(-1e-9, 1.06, 1.07), FLOAT8[0])
    assert y.y.low.tolist() == y.y.high.tolist() == [0, 1, 1.125]
    assert not y.accepts(f32(0.0, 1, 1.125).astype(FLOAT8[0]))


def test_infinity_saturates_in_a_fnuz_type_only_from_opset_24():
    x = f32(np.inf, -np.inf, 1e9)
    old = cast(x, FLOAT8[1], opset=23)
    assert old.accepts(f32(np.nan, np.nan, 240).astype(FLOAT8[1]))
    assert not old.y.holds([240, -240, np.nan]).any()
    assert cast(x, FLOAT8[1], opset=24).y.nominal.tolist() == [240, -240, 240]


def test_the_edges_of_float8e8m0():
    x = np.array([-1, -0.0, 0, 2.0**-130, 1.2 * 2.0**127, 2.0**129, np.inf, np.nan])
    least, largest = 2.0**-127, 2.0**127
    saturated = cast(x, E8M0).y
    assert saturated.open.tolist() == [True] * 2 + [False] * 6
    assert saturated.holds([1, 1, least, least, largest, largest, largest, np.nan]).all()
    assert saturated.tight[3:].all()
    special = cast(x, E8M0, saturate=0, round_mode="nearest").y
    assert special.nan.all()
    assert special.holds(np.full(8, largest))[4:].tolist() == [True, False, False, False]
    assert cast(x, E8M0, round_mode="sideways").status == "invalid"


def test_nan_to_float4_is_open():
    assert cast(f32(np.nan, np.inf), FLOAT4).y.open.tolist() == [True, False]


def test_a_16_bit_float_may_be_kept_wider_or_rounded_twice_but_not_cut():
    tipped = 1 + 2.0**-11 + 2.0**-40
    y = cast(np.array([1 + 2.0**-10 * 0.9, tipped, 1e5]), np.float16).y
    assert y.holds([1 + 2.0**-10, 1 + 2.0**-10, np.inf]).all()
    assert y.holds([1 + 2.0**-10 * 0.95, 1, np.inf]).all()
    assert not y.holds([1, 1 + 2.0**-9, 65504]).any()


def test_float32_is_rounded_once_and_not_kept_wider():
    y = cast(i64(2**24 + 1, 2**60 + 2**36 + 1), np.float32).y
    assert y.low.tolist() == y.high.tolist() == [2**24, 2**60 + 2**37]


def test_a_float_is_cut_toward_zero_and_open_out_of_range():
    y = cast(f32(-0.9, 2.9, 255.9, -1, 256, np.inf, np.nan), np.uint8).y
    assert y.low[:3].tolist() == y.high[:3].tolist() == [0, 2, 255]
    assert y.open.tolist() == [False] * 3 + [True] * 4
    assert y.rules == {"cast-toward-zero", "cast-out-of-range"}


def test_a_fraction_may_be_cut_or_rounded_in_a_packed_integer():
    y = cast(f32(1.2, 2.5, -1.7, 7.6), ml_dtypes.int4).y
    assert (y.low[:3].tolist(), y.high[:3].tolist()) == ([1, 2, -2], [1, 3, -1])
    assert y.open[3]


def test_integers_keep_their_low_bits_from_opset_13():
    x = i64(200, -(2**63) + 1, 5)
    y = cast(x, np.int8, opset=13).y
    assert y.low.tolist() == y.high.tolist() == [-56, 1, 5]
    assert cast(x, np.int8, opset=12).y.open.tolist() == [True, True, False]


def test_only_zero_is_false():
    y = cast(f32(0, -0.0, np.nan, 256, 0.5), bool).y
    assert y.low.tolist() == y.high.tolist() == [0, 0, 1, 1, 1]


def test_a_range_passes_through_each_step():
    model = model_from_text("""g (float[2] x, float[2] d) => (int32[2] a, int8[2] b, int32[2] c) {
        q = Div(x, d)
        a = Cast<to = 6>(q)
        b = Cast<to = 3>(a)
        c = BitCast<to = 6>(q)
    }""", opset=26)  # fmt: skip
    whole, wrapped, bits = Answer(model, [f32(384, 390), f32(3, 3)]).outputs
    assert (whole.low.tolist(), whole.high.tolist()) == ([127, 129], [128, 130])
    assert (wrapped.low.tolist(), wrapped.high.tolist()) == ([-128, -127], [127, -126])
    assert bits.holds(f32(128, 130).view(np.int32)).all()
    assert (bits.high - bits.low).max() < 16


def test_strings_are_read_as_decimal_literals():
    defined = strings("3.14", "-1E8", ".5", "+7.", "+INF", "-inf", "nAn")
    undefined = strings("", "Hello", " 1", "0x10", "1e", "infinity", "1\0")
    y = cast(np.concatenate([defined, undefined]), np.float32).y
    assert y.open.tolist() == [False] * 7 + [True] * 7
    assert y.tight[:7].all()
    assert y.holds(f32(3.14, -1e8, 0.5, 7, np.inf, -np.inf, np.nan, *[0] * 7)).all()
    assert cast(strings("1e999"), np.float64).excuse == "cast-string-range"


def test_only_plain_digits_that_fit_are_read_as_an_integer():
    y = cast(strings("18446744073709551615", "2.718", "1e3", "-1"), np.uint64).y
    assert y.low[0] == y.high[0] == np.uint64(2**64 - 1)
    assert y.open.tolist() == [False, True, True, True]


def test_integers_have_one_spelling_and_floats_have_any():
    y = ask("Cast", i64(-(2**63), 0), to=TensorProto.STRING).y
    assert y.nominal.tolist() == ["-9223372036854775808", "0"]
    assert not y.open.any()
    assert ask("CastLike", f32(1), strings()).accepts(strings("1.0"))


def test_bit_cast_keeps_the_payload_of_a_given_nan_but_not_of_a_computed_one():
    model = model_from_text("""g (uint32[3] x) => (uint32[3] same, uint32[3] negated) {
        f = BitCast<to = 1>(x)
        same = BitCast<to = 12>(f)
        n = Neg(f)
        negated = BitCast<to = 12>(n)
    }""", opset=26)  # fmt: skip
    x = np.array([0x7FC00123, 0x80000000, 0x3F800000], np.uint32)
    same, negated = Answer(model, [x]).outputs
    assert same.low.tolist() == same.high.tolist() == x.tolist()
    assert negated.open.tolist() == [True, True, False]
    assert negated.low[2] == negated.high[2] == 0xBF800000


def test_bit_cast_needs_equal_widths_and_a_valid_bool():
    assert ask("BitCast", f32(1), to=TensorProto.INT64, opset=26).status == "invalid"
    y = ask("BitCast", np.array([0, 1, 2, -1], np.int8), to=TensorProto.BOOL, opset=26).y
    assert y.open.tolist() == [False, False, True, True]


def test_a_cast_out_of_range_may_fail_cleanly():
    assert ask("Cast", f32(np.inf), to=TensorProto.UINT8).excuse == "cast-out-of-range"
    assert ask("Cast", f32(255), to=TensorProto.UINT8).excuse is None


def test_a_cast_to_the_same_float_type_changes_no_allowance():
    def product(between):
        text = f"""g (float[2] x, float[2] w, float s) => (float y)
            {{ p = MatMul(x, w)  q = {between}(p)  y = Mul(q, s) }}"""
        y = Answer(model_from_text(text), [f32(3e38, 3e38), f32(1, 1), np.float32(0)]).y
        return y.holds(0), y.holds(np.nan)

    assert product("Cast<to = 1>") == product("Identity") == (True, True)


@pytest.mark.parametrize(
    ("steps", "excuse"),
    [
        ("t = Cast<to=8>(x)", "cast-string-not-a-number"),
        ("t = RandomNormalLike<scale=1e12>(x)", "cast-out-of-range"),
        ("t = RandomUniformLike(x)", None),
    ],
)
def test_a_cast_may_refuse_what_an_open_value_may_be(steps, excuse):
    model = model_from_text(f"g (float[1] x) => (int32[1] y) {{ {steps} y = Cast<to=6>(t) }}")
    assert Answer(model, [f32(1)]).excuse == excuse
