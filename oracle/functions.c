#include "oracle/functions.h"

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }

typedef struct {
    double (*evaluate)(double);
    double least, most; // the domain; outside it the result is NaN
} Curve;

static const Curve CURVES[FUNCTION_COUNT] = {
    [FUNCTION_SQRT] = {sqrt, 0, INFINITY},
    [FUNCTION_EXP] = {exp, -INFINITY, INFINITY},
    [FUNCTION_LOG] = {log, 0, INFINITY},
    [FUNCTION_SIN] = {sin, -DBL_MAX, DBL_MAX},
    [FUNCTION_COS] = {cos, -DBL_MAX, DBL_MAX},
    [FUNCTION_TAN] = {tan, -DBL_MAX, DBL_MAX},
    [FUNCTION_ASIN] = {asin, -1, 1},
    [FUNCTION_ACOS] = {acos, -1, 1},
    [FUNCTION_ATAN] = {atan, -INFINITY, INFINITY},
    [FUNCTION_SINH] = {sinh, -INFINITY, INFINITY},
    [FUNCTION_COSH] = {cosh, -INFINITY, INFINITY},
    [FUNCTION_TANH] = {tanh, -INFINITY, INFINITY},
    [FUNCTION_ASINH] = {asinh, -INFINITY, INFINITY},
    [FUNCTION_ACOSH] = {acosh, 1, INFINITY},
    [FUNCTION_ATANH] = {atanh, -1, 1},
    [FUNCTION_ERF] = {erf, -INFINITY, INFINITY},
    [FUNCTION_SIGMOID] = {sigmoid, -INFINITY, INFINITY},
};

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

static Cell approximate(const Arithmetic *math, MathFunction function, Cell y) {
    if (!y.rule && !cell_is_finite(y))
        y.rule = &RULE_IEEE;
    Allowance allowance = math->functions[function];
    return cell_round(math, cell_widen(y, allowance.relative, allowance.absolute));
}

Cell cell_function(const Arithmetic *math, MathFunction function, Cell x) {
    const Curve *curve = &CURVES[function];
    Cell y = cell_begin(x, x, curve->evaluate((double)x.nominal));
    if (!cell_needs_numbers(x, x))
        return y;
    y.nan |= x.low < curve->least || x.high > curve->most;
    double low = fmax((double)x.low, curve->least), high = fmin((double)x.high, curve->most);
    if (low <= high)
        cell_include(&y, low == x.nominal ? y.nominal : curve->evaluate(low));
    if (low < high) {
        cell_include(&y, curve->evaluate(high));
        include_turns(&y, function, low, high);
    }
    return approximate(math, function, y);
}

static void include_powers(Cell *y, Number base, Cell exponent, bool either_sign) {
    for (int end = 0; end < (exponent.low == exponent.high ? 1 : 2); end++) {
        double power = pow((double)base, (double)(end ? exponent.high : exponent.low));
        cell_include(y, power);
        if (either_sign)
            cell_include(y, -power);
    }
}

Cell cell_pow(const Arithmetic *math, Cell base, Cell exponent) {
    Cell y = cell_begin(base, exponent, pow((double)base.nominal, (double)exponent.nominal));
    if (y.open)
        return y;
    // IEEE makes these 1, where a product of logarithm and exponent makes them NaN.
    if ((base.nan && cell_spans(exponent, 0)) || (exponent.nan && cell_spans(base, 1)))
        cell_include(&y, 1);
    if (!cell_needs_numbers(base, exponent))
        return approximate(math, FUNCTION_POW, y);
    // On each side of zero the power is monotone in both operands, so its extremes are at corners.
    include_powers(&y, base.low, exponent, false);
    if (base.low < base.high)
        include_powers(&y, base.high, exponent, false);
    bool vague = exponent.low < exponent.high;
    if (cell_spans(base, 0) && !(base.low == base.high && base.signed_zero && !vague)) {
        include_powers(&y, 0, exponent, vague);
        include_powers(&y, -0.0, exponent, vague);
    }
    if (base.low < 0 && vague) {
        y.nan = true;
        include_powers(&y, -base.low, exponent, true);
        include_powers(&y, -LESSER(base.high, 0), exponent, true);
    }
    y.nan |= base.low < 0 && base.low < base.high && exponent.low != floorl(exponent.low);
    return approximate(math, FUNCTION_POW, y);
}
