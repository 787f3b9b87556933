// Arithmetic that recurrent layers and attention share.
#pragma once

#include "oracle/sum.h"

// Adds a term that a runtime may leave out when its weight is zero.
static inline void sum_add_weighted(Sum *sum, Cell weight, Cell value) {
    if (!weight.open && !value.open && cell_spans(weight, 0) && !cell_is_finite(value))
        sum_add(sum, cell_open(&RULE_ZERO_TIMES_SPECIAL, weight.nominal * value.nominal));
    else
        sum_add_product(sum, weight, value);
}

static inline void sum_add_dot(Sum *sum, const Cell *a, const Cell *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        sum_add_product(sum, a[i], b[i]);
}

// Of two float types that meet in one formula, the one that loses more to rounding.
static inline const Arithmetic *coarser_math(const Arithmetic *a, const Arithmetic *b) {
    return b->unit > a->unit ? b : a;
}
