// The value of a formula at one point.
#pragma once

#include "backends/cuda/device/conversion.cuh"

#define FLOAT float
#define NAMED(name) name##_real
#include "backends/cuda/device/functions.cuh"
#define FLOAT double
#define NAMED(name) name##_wide
#include "backends/cuda/device/functions.cuh"

DEVICE bool is_below(Format format, int64_t x, int64_t y) {
    return is_uint64(format) ? (uint64_t)x < (uint64_t)y : x < y;
}

DEVICE uint64_t divide(const Step *step, int64_t x, int64_t y, int *fault) {
    if (!y) {
        *fault = FAULT_DIVISION;
        return 0;
    }
    if (is_uint64(step->from))
        return step->code == STEP_Div ? (uint64_t)x / (uint64_t)y : (uint64_t)x % (uint64_t)y;
    if (step->code == STEP_Div)
        return y == -1 ? -(uint64_t)x : (uint64_t)(x / y);
    int64_t rest = y == -1 ? 0 : x % y;
    return (uint64_t)(step->code == STEP_Mod && rest && (rest < 0) != (y < 0) ? rest + y : rest);
}

DEVICE uint64_t power(int64_t base, int64_t exponent) {
    uint64_t result = exponent >= 0 || base == 1 || base == -1, square = (uint64_t)base;
    for (uint64_t left = (uint64_t)exponent; left; left >>= 1, square *= square)
        result *= left & 1 ? square : 1;
    return result;
}

// A device's pow may be 2 ULP off, and so fall just short of a whole result, which the cut to an
// integer would turn into the one below.
DEVICE uint64_t power_to_real(Format format, int64_t base, double exponent) {
    if (exponent >= 0 && exponent < 0x1p63 && exponent == floor(exponent))
        return power(base, __double2ll_rz(exponent));
    Format wide = {.kind = KIND_WIDE, .bits = 64};
    double result = pow(is_uint64(format) ? (double)(uint64_t)base : (double)base, exponent);
    bool whole = fabs(result - rint(result)) <= 0x1p-51 * fabs(result);
    return truncated(wide, format, of_wide(whole ? rint(result) : result));
}

// Unsigned arithmetic, so that overflow wraps.
DEVICE uint64_t compute_whole(const Step *step, int64_t x, int64_t y, int *fault) {
    uint64_t a = (uint64_t)x, b = (uint64_t)y;
    bool negative = is_below(step->from, x, 0);
    switch (step->code) {
    case STEP_Add: return a + b;
    case STEP_Sub: return a - b;
    case STEP_Mul: return a * b;
    case STEP_Pow: return power(x, y);
    case STEP_INTEGER_POWER: return power_to_real(step->from, x, of_whole(y).wide);
    case STEP_Min: return is_below(step->from, x, y) ? a : b;
    case STEP_Max: return is_below(step->from, x, y) ? b : a;
    case STEP_PRelu: return negative ? a * b : a;
    case STEP_Equal: return a == b;
    case STEP_Less: return is_below(step->from, x, y);
    case STEP_Greater: return is_below(step->from, y, x);
    case STEP_LessOrEqual: return !is_below(step->from, y, x);
    case STEP_GreaterOrEqual: return !is_below(step->from, x, y);
    case STEP_BitwiseAnd: return a & b;
    case STEP_BitwiseOr: return a | b;
    case STEP_BitwiseXor: return a ^ b;
    case STEP_BitwiseNot: return ~a;
    case STEP_Not: return !a;
    case STEP_SHIFT_LEFT: return b < 64 ? a << b : 0;
    case STEP_SHIFT_RIGHT: return negative ? ~(b < 64 ? ~a >> b : 0) : b < 64 ? a >> b : 0;
    case STEP_Neg: return -a;
    case STEP_Abs: return negative ? -a : a;
    case STEP_Sign: return negative ? UINT64_MAX : a != 0;
    case STEP_Relu: return negative ? 0 : a;
    default: return divide(step, x, y, fault);
    }
}

DEVICE Scalar compute(const Step *step, Scalar x, Scalar y, int *fault) {
    if (!is_float(step->from))
        return of_whole(wrapped(step->to, compute_whole(step, x.whole, y.whole, fault)));
    Scalar result = step->from.kind == KIND_WIDE ? of_wide(compute_wide(step, x.wide, y.wide))
                                                 : of_real(compute_real(step, x.real, y.real));
    return step->to.kind == KIND_BOOL || is_narrow(step->to)
               ? convert(step->from, step->to, result, SATURATE_NOTHING, ROUND_DOWN)
               : result;
}

DEVICE int64_t place_of(const Formula *formula, const Access *access, int64_t point) {
    int64_t place = access->start;
    for (int axis = formula->rank - 1; axis > 0; point /= formula->extents[axis--])
        place += point % formula->extents[axis] * access->strides[axis];
    return place + point * access->strides[0];
}

DEVICE Scalar checked_index(const Step *step, int64_t index, int *fault) {
    int64_t extent = step->settings[0].whole;
    if (index >= -extent && index < extent)
        return of_whole((index < 0 ? index + extent : index) * step->settings[1].whole);
    *fault = FAULT_INDEX;
    return of_whole(0);
}

// One copy serves every kernel, which keeps the build short.
OUT_OF_LINE Scalar evaluate_at(const Formula *formula, int64_t point) {
    Scalar registers[WORK_STEPS], result = {0};
    registers[0] = result;
    for (int i = 0; i < formula->step_count; i++) {
        const Step *step = &formula->steps[i];
        const Access *operand = &formula->operands[step->operand];
        Scalar x = registers[step->inputs[0]], y = registers[step->inputs[1]];
        switch (step->code) {
        case STEP_LITERAL: result = step->settings[0]; break;
        case STEP_POSITION: result = of_whole(place_of(formula, operand, point)); break;
        case STEP_LOAD:
            result = load(step->to, operand->data, place_of(formula, operand, point));
            break;
        case STEP_FETCH: result = load(step->to, operand->data, x.whole); break;
        case STEP_INDEX: result = checked_index(step, x.whole, formula->fault); break;
        case STEP_Where: result = x.whole ? y : registers[step->inputs[2]]; break;
        case STEP_Cast:
            result = convert(step->from, step->to, x, (Saturation)step->settings[0].whole,
                             (PowerRounding)step->settings[1].whole);
            break;
        default: result = compute(step, x, y, formula->fault);
        }
        registers[i] = result;
    }
    return result;
}

DEVICE Format format_of_result(const Formula *formula) {
    return formula->steps[formula->step_count - 1].to;
}

DEVICE Scalar fold_in(Fold fold, Format format, Scalar total, Scalar value) {
    if (fold == FOLD_REPLACE)
        return value;
    if (is_float(format))
        return format.kind == KIND_WIDE ? of_wide(fold_wide(fold, total.wide, value.wide))
                                        : of_real(fold_real(fold, total.real, value.real));
    if (fold == FOLD_MAX || fold == FOLD_MIN)
        return is_below(format, total.whole, value.whole) == (fold == FOLD_MAX) ? value : total;
    uint64_t a = (uint64_t)total.whole, b = (uint64_t)value.whole;
    return of_whole(wrapped(format, fold == FOLD_SUM ? a + b : a * b));
}
