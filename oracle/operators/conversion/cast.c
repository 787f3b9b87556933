// Cast and CastLike, which keep the value of each element as far as the new type can.
#include "oracle/arithmetic.h"
#include "oracle/operators/conversion/number_text.h"
#include "oracle/operators/conversion/small_float.h"
#include "oracle/rounding.h"
#include "oracle/twin_ranges.h"

#include <string.h>

static const Rule RULE_OUT_OF_RANGE = {
    "cast-out-of-range", BASIS_UNDEFINED,
    "a float that is NaN or outside an integer type's range has no defined Cast to that type",
    .permits_error = true};

static const Rule RULE_TOWARD_ZERO = {"cast-toward-zero", BASIS_CUSTOM,
                                      "a Cast from a float to an integer cuts toward zero"};
static const Rule RULE_PACKED_FRACTION = {
    "cast-packed-fraction", BASIS_SILENT,
    "a Cast to an integer of 2 or 4 bits may cut a fraction off or round it to the nearest"};
static const Rule RULE_OLD_NARROWING = {
    "cast-integer-narrowing", BASIS_SILENT,
    "before opset 13, an integer that does not fit the target of a Cast has no stated result"};
static const Rule RULE_NEAREST_EVEN = {"cast-nearest-even", BASIS_CUSTOM,
                                       "a Cast to a float type rounds to nearest, ties to even"};

typedef struct {
    const Arithmetic *from, *to;
    bool wraps;
    Overflow overflow;
    RoundMode round_mode;
} Conversion;

static Cell to_bool(Cell x) {
    Cell y = cell_begin(x, x, x.nominal != 0);
    if (y.open)
        return y;
    y.nan = false;
    y.low = x.ends_only ? x.low != 0 && x.high != 0 : !cell_spans(x, 0);
    y.high = !cell_is(x, 0);
    return y;
}

static bool fits(const Arithmetic *math, Cell x) {
    return !x.nan && x.low >= math->lowest && x.high <= math->largest;
}

static Cell integer_to_integer(const Conversion *conversion, Cell x) {
    const Arithmetic *to = conversion->to;
    if (x.open || fits(to, x))
        return x;
    if (!conversion->wraps)
        return cell_open(&RULE_OLD_NARROWING, x.nominal);
    Number low = wrap_to_integer(to->type, x.low), high = wrap_to_integer(to->type, x.high);
    bool unbroken = high - low == x.high - x.low;
    return cell_under(x.rule, unbroken ? cell_range(x.nominal, low, high)
                                       : cell_range(x.nominal, to->lowest, to->largest));
}

static Cell float_to_integer(const Arithmetic *to, Cell x) {
    Cell y = cell_map_rising(x, truncl);
    if (y.open)
        return y;
    if (y.low != x.low || y.high != x.high) {
        bool packed = type_facts(to->type)->bits < 8;
        // Ties to even always lands on one of these two.
        y = packed ? cell_union(y, cell_map_rising(x, roundl)) : y;
        y.rule = packed ? &RULE_PACKED_FRACTION : &RULE_TOWARD_ZERO;
    }
    return fits(to, y) ? y : cell_open(&RULE_OUT_OF_RANGE, y.nominal);
}

// Processors convert to the types under 32 bits from float32 only, so a value may be rounded twice.
static Cell by_way_of_float32(Cell x) {
    Number low = round_to_float(TYPE_FLOAT32, x.low), high = round_to_float(TYPE_FLOAT32, x.high);
    if (isfinite(low))
        x.low = LESSER(x.low, low);
    if (isfinite(high))
        x.high = GREATER(x.high, high);
    return x;
}

static Cell to_ordinary_float(const Arithmetic *to, Cell x) {
    if (!cell_needs_numbers(x, x))
        return x;
    Number low = round_to_float(to->type, x.low), high = round_to_float(to->type, x.high);
    if (x.low == x.high && low != x.low && isfinite(low))
        x.rule = &RULE_NEAREST_EVEN;
    x.ends_only &= low == x.low && high == x.high;
    // A 16-bit float may be kept wider: storing the cell adds the rounded ends to the unrounded.
    if (type_facts(to->type)->bits < 32)
        return cell_flush(to, by_way_of_float32(x));
    x.low = low;
    x.high = high;
    return cell_flush(to, x);
}

static Cell convert_number(const Conversion *conversion, Cell x) {
    const Arithmetic *to = conversion->to;
    if (to->type == TYPE_BOOL)
        return to_bool(x);
    if (to->integer)
        return conversion->from->integer ? integer_to_integer(conversion, x)
                                         : float_to_integer(to, x);
    if (to->type == TYPE_FLOAT8E8M0)
        return cell_to_power_of_two(conversion->round_mode,
                                    conversion->overflow != OVERFLOW_TO_SPECIAL,
                                    by_way_of_float32(x));
    if (type_is_small_float(to->type))
        return cell_to_small_float(to->type, conversion->overflow, by_way_of_float32(x));
    return to_ordinary_float(to, x);
}

// An integer has one zero, which becomes +0 whatever sign the oracle's arithmetic left on it.
static Cell with_positive_zero(Cell x) {
    x.nominal = x.nominal == 0 ? 0 : x.nominal;
    x.signed_zero = true;
    return x;
}

static Cell convert(Call *call, const Conversion *conversion, Cell x) {
    ElementType from = conversion->from->type, to = conversion->to->type;
    // Optimizers remove such a Cast, so it must not force a rounding.
    if (from == to && type_is_float(to) && !type_is_small_float(to) && to != TYPE_FLOAT8E8M0)
        return x;
    x = type_is_integer(from) || from == TYPE_BOOL ? with_positive_zero(x) : x;
    if (to == TYPE_STRING)
        return from == TYPE_STRING ? x : cell_to_text(call, from, x);
    if (x.open && type_is_float(from) && type_is_integer(to) && !fits(conversion->to, x))
        call_excuse(call, &RULE_OUT_OF_RANGE);
    return convert_number(conversion, from == TYPE_STRING ? cell_from_text(call, to, x) : x);
}

static RoundMode read_round_mode(Call *call) {
    const char *name = node_string(call->node, "round_mode");
    if (strcmp(name, "up") == 0)
        return ROUND_UP;
    if (strcmp(name, "down") == 0)
        return ROUND_DOWN;
    REQUIRE(call, strcmp(name, "nearest") == 0, "there is no round_mode '%s'", name);
    return ROUND_NEAREST;
}

static Overflow read_overflow(const Call *call, ElementType type) {
    if (!node_int(call->node, "saturate"))
        return OVERFLOW_TO_SPECIAL;
    bool fnuz = type == TYPE_FLOAT8E4M3FNUZ || type == TYPE_FLOAT8E5M2FNUZ;
    return fnuz && call->version < 24 ? OVERFLOW_KEEP_INFINITY : OVERFLOW_TO_LARGEST;
}

static void cast_to(Call *call, ElementType type) {
    const Allowed *x = type == TYPE_BOOL ? call_near_ties(call, call->inputs[0]) : call->inputs[0];
    Conversion conversion = {
        .from = x->math,
        .to = call_math(call, type),
        .wraps = call->version >= 13,
        .overflow = read_overflow(call, type),
        .round_mode = type == TYPE_FLOAT8E8M0 ? read_round_mode(call) : ROUND_NEAREST,
    };
    Allowed *y = call_output(call, 0, type, &x->shape);
    y->zero_sign_counts = type_is_small_float(type);
    for (size_t i = 0; i < y->count; i++)
        allowed_put(y, i, convert(call, &conversion, allowed_get(x, i)));
}

static void run_cast(Call *call) { cast_to(call, call_type_attribute(call, "to", 0)); }
static void run_cast_like(Call *call) { cast_to(call, call->inputs[1]->type); }

const Operator CAST_OPERATORS[] = {
    {"Cast", run_cast},
    {"CastLike", run_cast_like},
    {0},
};
