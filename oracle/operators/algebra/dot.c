#include "oracle/operators/algebra/dot.h"

Line call_line(Call *call, const Arithmetic *math, size_t length) {
    return (Line){math, length, SCRATCH(call, Cell, length), SCRATCH(call, Compact, length)};
}

void line_load(Line *line, const Allowed *tensor, size_t start, size_t step, Cell scale) {
    bool scaled = !cell_is(scale, 1);
    line->is_compact = !line->math->integer && line->math->type != TYPE_FLOAT64;
    line->rule = NULL;
    for (size_t k = 0; k < line->length; k++) {
        Cell cell = allowed_get(tensor, start + k * step);
        cell = line->cells[k] = scaled ? cell_multiply(line->math, cell, scale) : cell;
        line->is_compact &= !cell.open && cell_is_finite(cell);
        line->rule = line->rule ? line->rule : cell.rule;
        if (line->is_compact)
            line->compact[k] = (Compact){(double)cell.nominal, (double)cell.low, (double)cell.high};
    }
}

// What sum_add_product gives for finite cells, several times faster.
static Sum compact_dot(const Line *a, const Line *b) {
    double nominal = 0, low = 0, high = 0, positive = 0, negative = 0;
    uint32_t terms = 0;
    for (size_t k = 0; k < a->length; k++) {
        Compact x = a->compact[k], y = b->compact[k];
        double first = x.low * y.low, second = x.low * y.high;
        double third = x.high * y.low, fourth = x.high * y.high;
        double least = LESSER(LESSER(first, second), LESSER(third, fourth));
        double most = GREATER(GREATER(first, second), GREATER(third, fourth));
        // Signs are unpredictable, so the parts on each side of zero are taken without a branch.
        double above = (fabs(most) + most) / 2, below = (fabs(least) - least) / 2;
        nominal += x.nominal * y.nominal;
        low += least;
        high += most;
        positive += above;
        negative += below;
        terms += above + below > 0;
    }
    Number own_error = (terms + 2) * DBL_EPSILON * (positive + negative);
    return (Sum){.math = a->math,
                 .nominal = nominal,
                 .low = low - own_error,
                 .high = high + own_error,
                 .positive = positive,
                 .negative = negative,
                 .terms = terms,
                 .has_products = true,
                 .special.rule = a->rule ? a->rule : b->rule};
}

Sum line_dot(const Line *a, const Line *b) {
    if (a->is_compact && b->is_compact)
        return compact_dot(a, b);
    Sum sum = sum_begin(a->math);
    for (size_t k = 0; k < a->length; k++)
        sum_add_product(&sum, a->cells[k], b->cells[k]);
    return sum;
}
