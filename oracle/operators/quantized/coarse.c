#include "oracle/operators/quantized/coarse.h"

static const Rule INNER_QUANTIZATION = {
    "inner-quantization", BASIS_SILENT,
    "the operator may quantize its input to 8 bits, so each element may be half a step off"};
static const Rule NO_INNER_SCALE = {
    "inner-quantization-no-range", BASIS_SILENT,
    "values that share a scale with infinity or NaN have no stated quantized form"};

// Of the scale, its reciprocal, and the product with each.
enum { ROUNDINGS = 4 };

Number cells_magnitude(const Cell *cells, size_t count) {
    Number largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = cells[i].nan ? INFINITY : GREATER(largest, cell_magnitude(cells[i]));
    return largest;
}

void cells_allow_int8(Cell *cells, size_t count, Number largest) {
    Number half_step = largest * HALF_STEP_OF_INT8;
    // A subnormal scale has no reciprocal, so the codes may be any.
    Number error =
        2 * half_step < FLT_MIN ? 3 * largest : half_step + ROUNDINGS * FLT_EPSILON * largest;
    for (size_t i = 0; largest > 0 && i < count; i++)
        cells[i] = isinf(largest) && !cells[i].open
                       ? cell_open(&NO_INNER_SCALE, cells[i].nominal)
                       : cell_under(&INNER_QUANTIZATION, cell_widen(cells[i], 0, error));
}

const Rule RULE_SUMMED_APART = {
    "codes-summed-apart", BASIS_SILENT,
    "a kernel in int8 may sum the codes and the zero points apart, and either sum may overflow"};

Cell cell_allow_sums_apart(Cell total, Number reach) {
    if (total.open || reach <= FLT_MAX)
        return total;
    cell_include(&total, -INFINITY);
    cell_include(&total, INFINITY);
    cell_include(&total, NAN);
    return cell_under(&RULE_SUMMED_APART, total);
}
