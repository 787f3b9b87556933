// Div, and Mod, whose remainder has the sign of the dividend, as in C, or of the divisor.
#include "oracle/arithmetic.h"
#include "oracle/elementwise.h"

static const Rule RULE_INTEGER_FMOD = {
    "integer-fmod", BASIS_SILENT,
    "the prose limits Mod with fmod=1 to floats, and an official test uses it on integers",
    .permits_error = true};

// The remainders of dividends that are not negative, by divisors that are positive.
static Cell remainder_of_sizes(const Arithmetic *math, Cell a, Cell b) {
    if (a.high < b.low)
        return a;
    Cell any = cell_range(0, 0, LESSER(a.high, b.high - math->integer));
    if (isinf(a.high) || isinf(b.high) || b.low == 0)
        return any;
    // While the whole quotient stays the same, the remainder is linear in both operands.
    Number least = fmodl(a.low, b.high), quotient = rintl((a.low - least) / b.high);
    Number spread = a.high - a.low + quotient * (b.high - b.low), most = least + spread;
    if (spread > 0 && !math->integer)
        most *= 1 + 4 * LDBL_EPSILON;
    return most < b.low ? cell_range(least, least, most) : any;
}

static Cell truncated_remainder(const Arithmetic *math, Cell a, Cell b) {
    Cell y = cell_begin(a, b, fmodl(a.nominal, b.nominal));
    if (math->integer && cell_division_may_fail(math, a, b))
        return cell_open(&RULE_INTEGER_DIVISION, y.nominal);
    if (!cell_needs_numbers(a, b))
        return y;
    Cell dividend = cell_size(a), divisor = cell_size(b);
    y.nan |= isinf(dividend.high) || divisor.low == 0;
    if (isinf(dividend.low) || divisor.high == 0)
        return y;
    Cell size = remainder_of_sizes(math, dividend, divisor);
    if (a.high > 0 || a.low >= 0) {
        cell_include(&y, size.low);
        cell_include(&y, size.high);
    }
    if (a.low < 0) {
        cell_include(&y, -size.low);
        cell_include(&y, -size.high);
    }
    return cell_flush(math, y);
}

// From version 13 a zero has the sign of the dividend, unless that is -0 and the divisor positive.
static Cell signed_remainder(const Arithmetic *math, Cell a, Cell b) {
    Cell y = truncated_remainder(math, a, b);
    y.signed_zero =
        cell_is(a, 0) ? a.signed_zero && (!signbit(a.nominal) || b.high < 0) : !cell_spans(a, 0);
    return y;
}

static Cell floored_remainder(const Arithmetic *math, Cell a, Cell b) {
    Cell y = truncated_remainder(math, a, b);
    if (y.nominal * b.nominal < 0)
        y.nominal += b.nominal;
    bool same_sign = b.low > 0 ? y.low >= 0 : y.high <= 0;
    if (y.open || same_sign)
        return y;
    bool may_be_zero = cell_spans(y, 0);
    y.low = may_be_zero ? LESSER(b.low + 1, 0) : y.low + b.low;
    y.high = may_be_zero ? GREATER(b.high - 1, 0) : y.high + b.high;
    return y;
}

// A runtime may refuse an integer divisor of zero on sight, even if it has nothing to divide.
static void excuse_zero_divisors(Call *call) {
    const Allowed *divisor = call->inputs[1];
    for (size_t i = 0; divisor->math->integer && i < divisor->count; i++)
        if (cell_spans(allowed_get(divisor, i), 0))
            call_excuse(call, &RULE_INTEGER_DIVISION);
}

static void run_div(Call *call) {
    excuse_zero_divisors(call);
    run_binary(call);
}

static void run_mod(Call *call) {
    excuse_zero_divisors(call);
    const Allowed *a = call->inputs[0], *b = call->inputs[1];
    int64_t like_c = node_int(call->node, "fmod");
    bool integer = a->math->integer;
    REQUIRE(call, like_c == 1 || (like_c == 0 && integer), "fmod must be %s",
            integer ? "0 or 1" : "1 for floats");
    if (like_c && integer && call->version >= 13)
        call_excuse(call, &RULE_INTEGER_FMOD);
    bool zero_sign_counts = !integer && call->version >= 13;
    Allowed *y = call_combine(call,
                              zero_sign_counts ? signed_remainder
                              : like_c         ? truncated_remainder
                                               : floored_remainder,
                              a, b, a->type);
    y->zero_sign_counts = zero_sign_counts;
    call_set_output(call, 0, y);
}

const Operator DIVISION_OPERATORS[] = {
    {"Div", run_div, .binary = cell_divide},
    {"Mod", run_mod},
    {0},
};
