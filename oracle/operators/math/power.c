// Pow, whose base and exponent may differ in type.
#include "oracle/elementwise.h"
#include "oracle/functions.h"
#include "oracle/rounding.h"

static const Rule RULE_ZERO_POWER = {"zero-to-the-zero", BASIS_SILENT,
                                     "zero to the power of zero has no stated result"};
static const Rule RULE_INTEGER_POWER = {
    "integer-power", BASIS_SILENT,
    "an integer to a negative or fractional power has no stated result", .permits_error = true};
static const Rule RULE_POWER_PRECISION = {
    "power-precision", BASIS_SILENT,
    "an integer power may be computed in floating point, and lose its low digits"};

// By squaring, which is exact until the result is too large for any integer type.
static Number whole_power(Number base, Number exponent) {
    if (!(exponent >= 0 && exponent < 0x1p64L) || exponent != floorl(exponent))
        return truncl(powl(base, exponent));
    Number power = 1;
    for (uint64_t bits = (uint64_t)exponent; bits; bits >>= 1) {
        power *= bits & 1 ? base : 1;
        base *= base;
    }
    return power;
}

static Cell exact_integer_power(Cell base, Cell exponent, Cell y) {
    if (exponent.low == exponent.high) {
        cell_include(&y, whole_power(base.low, exponent.low));
        cell_include(&y, whole_power(base.high, exponent.low));
        if (cell_spans(base, 0))
            cell_include(&y, 0);
        return y;
    }
    Number greatest = whole_power(cell_magnitude(base), exponent.high);
    cell_include(&y, greatest);
    cell_include(&y, base.low < 0 ? -greatest : whole_power(base.low, exponent.low));
    return y;
}

// `real` is the arithmetic of the float type through which a runtime may take the power.
static Cell integer_power(const Arithmetic *math, const Arithmetic *real, bool real_exponent,
                          Cell base, Cell exponent) {
    Cell y = cell_begin(base, exponent, whole_power(base.nominal, exponent.nominal));
    if (y.open)
        return y;
    bool whole = !real_exponent || (cell_is_exact(exponent) && isfinite(exponent.low) &&
                                    exponent.low == floorl(exponent.low));
    if (!whole || exponent.low < 0)
        return cell_open(&RULE_INTEGER_POWER, y.nominal);
    y = exact_integer_power(base, exponent, y);
    Number exact_limit = ldexpl(1, type_facts(real->type)->precision);
    if (base.low < 0 && exponent.high > exact_limit) {
        // The exponent may lose its parity.
        cell_include(&y, cell_magnitude(y));
        y = cell_under(&RULE_POWER_PRECISION, y);
    }
    if (cell_magnitude(y) > exact_limit && cell_is_finite(y)) {
        y = cell_widen(y, real->functions[FUNCTION_POW].relative, 0);
        y = cell_under(&RULE_POWER_PRECISION, cell_range(y.nominal, floorl(y.low), ceill(y.high)));
    }
    return cell_round(math, y);
}

static Cell real_power(const Arithmetic *math, bool mixed, Cell base, Cell exponent) {
    Cell y = cell_pow(math, base, exponent);
    if (!mixed || !cell_needs_numbers(base, exponent))
        return y;
    // The exponent may first be converted to the type of the base.
    exponent.low = round_to_float(math->type, exponent.low);
    exponent.high = round_to_float(math->type, exponent.high);
    return cell_union(y, cell_pow(math, base, cell_flush(math, exponent)));
}

static void run_pow(Call *call) {
    const Allowed *x = call->inputs[0], *n = call->inputs[1];
    Shape shape = call_broadcast_shape(call, &x->shape, &n->shape);
    Allowed *y = call_output(call, 0, x->type, &shape);
    const size_t *from_x = call_broadcast_offsets(call, &x->shape, &shape);
    const size_t *from_n = call_broadcast_offsets(call, &n->shape, &shape);
    bool real_exponent = !n->math->integer;
    const Arithmetic *real =
        call_math(call, real_exponent && n->type != TYPE_FLOAT64 ? TYPE_FLOAT32 : TYPE_FLOAT64);
    for (size_t i = 0; i < y->count; i++) {
        Cell base = allowed_get(x, from_x[i]), exponent = allowed_get(n, from_n[i]);
        Cell power = x->math->integer ? integer_power(x->math, real, real_exponent, base, exponent)
                                      : real_power(x->math, x->type != n->type, base, exponent);
        if (!power.open && cell_spans(base, 0) && cell_spans(exponent, 0))
            power = cell_open(&RULE_ZERO_POWER, power.nominal);
        allowed_put(y, i, power);
    }
}

const Operator POWER_OPERATORS[] = {
    {"Pow", run_pow},
    {0},
};
