// Div, and Mod, whose remainder has the sign of the dividend, as in C, or of the divisor.
#include "oracle/arithmetic.h"
#include "oracle/elementwise.h"
#include "oracle/twin_ranges.h"

static const Rule RULE_INTEGER_FMOD = {
    "integer-fmod", BASIS_SILENT,
    "before opset 28 the prose limits fmod=1 to floats, and an official test uses it on integers",
    .permits_error = true};

static const Rule RULE_MOD_FORMULA = {
    "mod-formula", BASIS_SILENT,
    "from opset 28 a remainder may be exact, or be A - whole(A / B) * B with each step rounded"};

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

// A remainder of the other sign has the divisor added to it.
static Cell floored_real_remainder(const Arithmetic *math, Cell a, Cell b) {
    Cell rest = truncated_remainder(math, a, b), y = rest;
    y.nominal = rest.nominal == 0                       ? copysignl(0, b.nominal)
                : (rest.nominal < 0) != (b.nominal < 0) ? rest.nominal + b.nominal
                                                        : rest.nominal;
    if (y.open || !cell_has_numbers(y))
        return y;
    if (cell_spans(b, 0)) {
        y.low = b.low;
        y.high = b.high;
    } else if (b.low > 0 ? rest.low < 0 : rest.high > 0) {
        Cell moved =
            cell_add(math, cell_range(0, rest.low, rest.high), cell_range(0, b.low, b.high));
        bool all_move = !cell_spans(rest, 0);
        y.low = all_move ? moved.low : LESSER(b.low, 0);
        y.high = all_move ? moved.high : GREATER(b.high, 0);
    }
    y.signed_zero = !cell_spans(b, 0);
    return y;
}

// Adds what the text's formula gives in floats, as far as that has the sign of `signer`.
static Cell with_formula(const Arithmetic *math, Cell y, Cell a, Cell b, Number (*whole)(Number),
                         Cell signer) {
    if (y.open || !cell_is_finite(a) || !cell_is_finite(b) || cell_spans(b, 0))
        return y;
    Cell quotient = cell_range(0, INFINITY, -INFINITY);
    for (int corner = 0; corner < 4; corner++)
        cell_include(&quotient, (corner & 1 ? a.low : a.high) / (corner & 2 ? b.low : b.high));
    a.terms = b.terms = 0;
    Cell times = cell_map_rising(cell_round(math, quotient), whole);
    Cell literal = cell_subtract(math, a, cell_multiply(math, times, b));
    literal.low = signer.low >= 0 ? GREATER(literal.low, 0) : literal.low;
    literal.high = signer.high <= 0 ? LESSER(literal.high, 0) : literal.high;
    if (!cell_is_finite(literal) || !cell_has_numbers(literal) ||
        (literal.low >= y.low && literal.high <= y.high))
        return y;
    return cell_under(&RULE_MOD_FORMULA, cell_union(y, literal));
}

static Cell truncated_by_formula(const Arithmetic *math, Cell a, Cell b) {
    return with_formula(math, signed_remainder(math, a, b), a, b, truncl, a);
}

static Cell floored_by_formula(const Arithmetic *math, Cell a, Cell b) {
    return with_formula(math, floored_real_remainder(math, a, b), a, b, floorl, b);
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
    bool integer = a->math->integer, for_all_types = call->version >= 28;
    REQUIRE(call, like_c == 1 || (like_c == 0 && (integer || for_all_types)), "fmod must be %s",
            integer || for_all_types ? "0 or 1" : "1 for floats before opset 28");
    if (like_c && integer && call->version == 13)
        call_excuse(call, &RULE_INTEGER_FMOD);
    bool zero_sign_counts = !integer && call->version >= 13;
    Cell (*function)(const Arithmetic *, Cell, Cell) =
        like_c ? truncated_remainder : floored_remainder;
    if (zero_sign_counts)
        function = !for_all_types ? signed_remainder
                   : like_c       ? truncated_by_formula
                                  : floored_by_formula;
    Allowed *y = call_combine(call, function, call_kept_wider(call, a), b, a->type);
    y->zero_sign_counts = zero_sign_counts;
    call_set_output(call, 0, y);
}

const Operator DIVISION_OPERATORS[] = {
    {"Div", run_div, .binary = cell_divide},
    {"Mod", run_mod},
    {0},
};
