#include "oracle/functions.h"

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }
static Number sigmoidl(Number x) { return 1 / (1 + expl(-x)); }

// A function is evaluated with more precision and range than its type has, but no more than that.
typedef struct {
    double (*for_narrower)(double);
    Number (*for_float64)(Number);
    Number least, most; // the domain; outside it the result is NaN
} Curve;

static const Curve CURVES[FUNCTION_COUNT] = {
    [FUNCTION_SQRT] = {sqrt, sqrtl, 0, INFINITY},
    [FUNCTION_EXP] = {exp, expl, -INFINITY, INFINITY},
    [FUNCTION_LOG] = {log, logl, 0, INFINITY},
    [FUNCTION_SIN] = {sin, sinl, -DBL_MAX, DBL_MAX},
    [FUNCTION_COS] = {cos, cosl, -DBL_MAX, DBL_MAX},
    [FUNCTION_TAN] = {tan, tanl, -DBL_MAX, DBL_MAX},
    [FUNCTION_ASIN] = {asin, asinl, -1, 1},
    [FUNCTION_ACOS] = {acos, acosl, -1, 1},
    [FUNCTION_ATAN] = {atan, atanl, -INFINITY, INFINITY},
    [FUNCTION_SINH] = {sinh, sinhl, -INFINITY, INFINITY},
    [FUNCTION_COSH] = {cosh, coshl, -INFINITY, INFINITY},
    [FUNCTION_TANH] = {tanh, tanhl, -INFINITY, INFINITY},
    [FUNCTION_ASINH] = {asinh, asinhl, -INFINITY, INFINITY},
    [FUNCTION_ACOSH] = {acosh, acoshl, 1, INFINITY},
    [FUNCTION_ATANH] = {atanh, atanhl, -1, 1},
    [FUNCTION_ERF] = {erf, erfl, -INFINITY, INFINITY},
    [FUNCTION_SIGMOID] = {sigmoid, sigmoidl, -INFINITY, INFINITY},
    [FUNCTION_LOG1P] = {log1p, log1pl, -1, INFINITY},
    [FUNCTION_EXPM1] = {expm1, expm1l, -INFINITY, INFINITY},
};

// Stands for a result that is not zero, but too small even for the oracle's arithmetic.
#define VANISHING 0x1p-2000L

static Number evaluate_at(const Arithmetic *math, MathFunction function, Number x) {
    const Curve *curve = &CURVES[function];
    Number y = math->type == TYPE_FLOAT64 ? curve->for_float64(x) : curve->for_narrower((double)x);
    bool never_zero = function == FUNCTION_EXP || function == FUNCTION_SIGMOID;
    return y == 0 && never_zero && isfinite(x) ? VANISHING : y;
}

// Whether the range may hold (phase + k * period) * pi for a whole k. Errs toward yes.
static bool passes(double low, double high, double phase, double period) {
    double from = (low / M_PI - phase) / period, to = (high / M_PI - phase) / period;
    double slack = 8 * DBL_EPSILON * (1 + fmax(fabs(from), fabs(to)));
    return floor(to + slack) >= from - slack;
}

// Adds the peaks and poles that lie between the ends of a range.
static void include_turns(Cell *y, MathFunction function, double low, double high) {
    if (function == FUNCTION_SIN || function == FUNCTION_COS) {
        double peak = function == FUNCTION_SIN ? 0.5 : 0;
        if (passes(low, high, peak, 2))
            cell_include(y, 1);
        if (passes(low, high, peak + 1, 2))
            cell_include(y, -1);
    } else if (function == FUNCTION_TAN && passes(low, high, 0.5, 1)) {
        cell_include(y, -INFINITY);
        cell_include(y, INFINITY);
    } else if (function == FUNCTION_COSH && low < 0 && high > 0) {
        cell_include(y, 1);
    }
}

// The most that a library may return for `y`. A ULP stops shrinking below the least normal value,
// and only an absolute allowance moves a zero or changes a sign.
static Number overshoot(const Arithmetic *math, Allowance allowance, Number y) {
    if (y == 0 || isinf(y))
        return y + allowance.absolute;
    Number moved = y + allowance.relative * GREATER(fabsl(y), math->least_normal);
    return (y < 0 ? LESSER(moved, 0) : moved) + allowance.absolute;
}

static Cell approximate(const Arithmetic *math, MathFunction function, Cell y) {
    if (!y.rule && !cell_is_finite(y))
        y.rule = &RULE_IEEE;
    y.low = -overshoot(math, math->functions[function], -y.low);
    y.high = overshoot(math, math->functions[function], y.high);
    return cell_round(math, y);
}

static Cell direct(const Arithmetic *math, MathFunction function, Cell x) {
    const Curve *curve = &CURVES[function];
    Cell y = cell_begin(x, x, evaluate_at(math, function, x.nominal));
    if (!cell_needs_numbers(x, x))
        return y;
    y.nan |= x.low < curve->least || x.high > curve->most;
    Number low = GREATER(x.low, curve->least), high = LESSER(x.high, curve->most);
    if (low <= high)
        cell_include(&y, low == x.nominal ? y.nominal : evaluate_at(math, function, low));
    if (low < high) {
        cell_include(&y, evaluate_at(math, function, high));
        include_turns(&y, function, (double)low, (double)high);
    }
    return approximate(math, function, y);
}

// The formulas from which WGSL's functions inherit their accuracy.
static Cell by_formula(const Arithmetic *math, MathFunction function, Cell x) {
    Cell one = cell_exact(1), half = cell_exact(0.5);
    switch (function) {
    case FUNCTION_TAN:
        return cell_divide(math, cell_function(math, FUNCTION_SIN, x),
                           cell_function(math, FUNCTION_COS, x));
    case FUNCTION_SINH:
    case FUNCTION_COSH: {
        Cell rising = cell_exp(math, x), falling = cell_exp(math, cell_negate(math, x));
        return cell_multiply(
            math, (function == FUNCTION_SINH ? cell_subtract : cell_add)(math, rising, falling),
            half);
    }
    case FUNCTION_TANH:
        return cell_divide(math, cell_function(math, FUNCTION_SINH, x),
                           cell_function(math, FUNCTION_COSH, x));
    case FUNCTION_ATANH:
        return cell_multiply(
            math,
            cell_log(math, cell_divide(math, cell_add(math, one, x), cell_subtract(math, one, x))),
            half);
    default: {
        Cell square = cell_square(math, x);
        square = (function == FUNCTION_ASINH ? cell_add : cell_subtract)(math, square, one);
        return cell_log(math, cell_add(math, x, cell_sqrt(math, square)));
    }
    }
}

Cell cell_function(const Arithmetic *math, MathFunction function, Cell x) {
    const Latitude *latitude = &math->latitudes[function];
    Cell y = direct(math, function, x);
    if (y.open)
        return y;
    if (math->finite_math && !isfinite(x.nominal))
        return cell_open(&RULE_FINITE_MATH, y.nominal);
    if (latitude->within > 0 && cell_magnitude(x) > latitude->within)
        return cell_open(&RULE_UNBOUNDED_ERROR, y.nominal);
    // The top of an exponential is set by the top of its argument. No error changes a sign.
    if (latitude->growth > 0 && cell_is_finite(x) && cell_is_finite(y)) {
        Number share = latitude->growth * cell_magnitude(x),
               above = function == FUNCTION_EXP ? latitude->growth * fabsl(x.high) : share;
        y.low -= fabsl(y.low) * LESSER(share, 1);
        y.high += fabsl(y.high) * above;
        y = cell_flush(math, y);
    }
    return latitude->inherited ? cell_union(y, by_formula(math, function, x)) : y;
}

static Number power_at(const Arithmetic *math, Number base, Number exponent) {
    // As a double, a 64-bit integer exponent could lose its parity.
    bool wide = math->type == TYPE_FLOAT64 || fabsl(exponent) > 0x1p53;
    Number y = wide ? powl(base, exponent) : pow((double)base, (double)exponent);
    bool never_zero = base != 0 && isfinite(base) && isfinite(exponent);
    return y == 0 && never_zero ? copysignl(VANISHING, y) : y;
}

static void include_powers(const Arithmetic *math, Cell *y, Number base, Cell exponent,
                           bool either_sign) {
    for (int end = 0; end < (exponent.low == exponent.high ? 1 : 2); end++) {
        Number power = power_at(math, base, end ? exponent.high : exponent.low);
        cell_include(y, power);
        if (either_sign)
            cell_include(y, -power);
    }
}

// The error of exp2(y * log2(x)), in which that of the logarithm is multiplied.
static Cell as_exponential(const Arithmetic *math, Cell y, Cell base, Cell exponent) {
    Cell size = cell_size(base);
    if (size.high == 0 || !cell_is_finite(base) || !cell_is_finite(exponent))
        return y;
    const Allowance *log = &math->functions[FUNCTION_LOG];
    Number factor = cell_magnitude(exponent),
           product = factor * GREATER(fabsl(log2l(GREATER(size.low, math->least_normal))),
                                      fabsl(log2l(size.high)));
    Number error = math->functions[FUNCTION_EXP].relative +
                   math->latitudes[FUNCTION_EXP].growth * product +
                   M_LN2 * (product * (log->relative + math->unit) + factor * log->absolute);
    Number stretch = expl(LESSER(error, 100));
    y.low *= y.low < 0 ? stretch : 1 / stretch;
    y.high *= y.high < 0 ? 1 / stretch : stretch;
    return y;
}

Cell cell_pow(const Arithmetic *math, Cell base, Cell exponent) {
    Cell y = cell_begin(base, exponent, power_at(math, base.nominal, exponent.nominal));
    if (y.open)
        return y;
    if (math->finite_math && !(isfinite(base.nominal) && isfinite(exponent.nominal)))
        return cell_open(&RULE_FINITE_MATH, y.nominal);
    // IEEE makes these 1, where a product of logarithm and exponent makes them NaN.
    if ((base.nan && cell_spans(exponent, 0)) || (exponent.nan && cell_spans(base, 1)))
        cell_include(&y, 1);
    if (!cell_needs_numbers(base, exponent))
        return approximate(math, FUNCTION_POW, y);
    // On each side of zero the power is monotone in both operands, so its extremes are at corners.
    include_powers(math, &y, base.low, exponent, false);
    if (base.low < base.high)
        include_powers(math, &y, base.high, exponent, false);
    // A fractional power may be taken as a root, which keeps the sign of -0 and has none of -inf.
    bool vague = exponent.low < exponent.high;
    bool fractional = vague || exponent.low != floorl(exponent.low);
    y.nan |= base.low < 0 && fractional;
    if (cell_spans(base, 0)) {
        bool sign_known = base.signed_zero && cell_is_exact(base);
        if (!sign_known || !signbit(base.nominal))
            include_powers(math, &y, 0, exponent, false);
        if (!sign_known || signbit(base.nominal))
            include_powers(math, &y, -0.0, exponent, fractional);
    }
    if (base.low < 0 && vague) {
        include_powers(math, &y, -base.low, exponent, true);
        include_powers(math, &y, -LESSER(base.high, 0), exponent, true);
    }
    if (math->latitudes[FUNCTION_POW].inherited)
        y = as_exponential(math, y, base, exponent);
    return approximate(math, FUNCTION_POW, y);
}
