// Sums of many terms. The error is bounded by the terms' magnitudes, so the set holds the result of
// any order of addition, with or without FMA, and with a scale folded into the terms.
#pragma once

#include "oracle/arithmetic.h"

typedef struct {
    const Arithmetic *math;
    Number nominal, low, high;
    Number positive, negative; // the most that a partial sum can reach on either side
    uint32_t terms, inherited_terms;
    bool has_products;
    bool whole_terms; // each is one whole number; known only to careful arithmetic
    Cell special;     // what the terms add beside finite numbers: infinity, NaN or openness
} Sum;

static inline Sum sum_begin(const Arithmetic *math) {
    return (Sum){math, .whole_terms = math->careful};
}
void sum_add(Sum *sum, Cell term);
void sum_add_product(Sum *sum, Cell a, Cell b);

// An integer sum is exact, or open if some partial sum could overflow.
Cell sum_end(const Sum *sum);

// The sum, divided by `count`. Floats may be divided before they are added.
Cell sum_end_mean(const Sum *sum, Number count);
