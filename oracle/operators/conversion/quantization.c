#include "oracle/operators/conversion/quantization.h"

#include "oracle/arithmetic.h"
#include "oracle/operators/conversion/small_float.h"
#include "oracle/rounding.h"

static const Rule RULE_NO_QUANTUM = {
    "quantize-nan-or-zero-scale", BASIS_SILENT,
    "quantizing NaN to an integer, or anything with a scale of zero, has no stated result"};
static const Rule RULE_REQUANTIZATION = {
    "requantization", BASIS_SILENT,
    "an integer kernel rescales in a precision of its own, so near a tie either step is allowed"};

static Cell to_integer(ElementType type, Cell steps, Cell zero_point) {
    const TypeFacts *facts = type_facts(type);
    Cell whole = cell_map_rising(steps, rintl);
    Number nominal = (isnan(whole.nominal) ? 0 : whole.nominal) + zero_point.nominal;
    Cell y = cell_begin(whole, zero_point, fminl(fmaxl(nominal, facts->lowest), facts->largest));
    if (y.open)
        return y;
    if (y.nan)
        return cell_open(&RULE_NO_QUANTUM, y.nominal);
    y.low = fminl(fmaxl(whole.low + zero_point.low, facts->lowest), facts->largest);
    y.high = fminl(fmaxl(whole.high + zero_point.high, facts->lowest), facts->largest);
    return y;
}

static Cell to_float(const Quantizer *quantizer, Cell steps, Cell zero_point) {
    ElementType type = quantizer->type;
    Cell shifted = cell_is(zero_point, 0) ? steps : cell_add(quantizer->math, steps, zero_point);
    if (!quantizer->saturate)
        return cell_to_small_float(type, OVERFLOW_TO_SPECIAL, shifted);
    // The tables of Cast apply, and they have had two answers for infinity in the FNUZ types.
    Cell y = cell_to_small_float(type, OVERFLOW_TO_LARGEST, shifted);
    y.nan |= !type_facts(type)->has_negative_zero && cell_may_be_infinite(shifted);
    return y;
}

// From a number of steps, which were counted with `scale`, to the quantized type.
static Cell finish(const Quantizer *quantizer, Cell steps, Cell scale, Cell zero_point) {
    if (!steps.open && cell_spans(scale, 0))
        steps = cell_open(&RULE_NO_QUANTUM, steps.nominal);
    return type_is_float(quantizer->type) ? to_float(quantizer, steps, zero_point)
                                          : to_integer(quantizer->type, steps, zero_point);
}

static Cell allow_folding(const Quantizer *quantizer, Cell steps, Cell zero_point) {
    if (type_is_float(quantizer->type) || zero_point.open)
        return steps;
    Number relative = type_facts(quantizer->type)->bits <= 8 ? MULTIPLIER_ERROR : FLT_EPSILON;
    return cell_widen(steps, relative, FOLDED_ERROR + FLT_EPSILON * cell_magnitude(zero_point));
}

Cell cell_quantize(const Quantizer *quantizer, Cell x, Cell scale, Cell zero_point) {
    Cell steps = cell_divide(quantizer->math, x, scale);
    steps.nominal = round_to_float(quantizer->math->type, steps.nominal);
    steps = quantizer->fused ? allow_folding(quantizer, steps, zero_point) : steps;
    return finish(quantizer, steps, scale, zero_point);
}

Cell cell_requantize(const Quantizer *quantizer, Cell total, Cell a_scale, Cell b_scale,
                     Cell y_scale, Cell y_zero_point) {
    const Arithmetic *math = quantizer->math;
    Cell multiplier = cell_divide(math, cell_multiply(math, a_scale, b_scale), y_scale);
    Cell steps = cell_multiply(math, cell_round(math, total), multiplier);
    if (!type_is_float(quantizer->type) && cell_is_finite(multiplier)) {
        // In fixed point the product is rounded twice, first to about one unit of the total.
        steps = cell_widen(steps, 0, fminl(cell_magnitude(multiplier), 0.25L));
    }
    Cell y =
        finish(quantizer, allow_folding(quantizer, steps, y_zero_point), y_scale, y_zero_point);
    return y.low < y.high ? cell_under(&RULE_REQUANTIZATION, y) : y;
}
