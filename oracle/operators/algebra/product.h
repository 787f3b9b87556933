// Products of many factors. The set holds the result of any order of multiplication.
#pragma once

#include "oracle/arithmetic.h"

typedef struct {
    const Arithmetic *math;
    Cell exact;
    Number most, least; // the magnitudes that a partial product can reach
    size_t factors;
} Product;

static inline Product product_begin(const Arithmetic *math) {
    return (Product){math, cell_exact(1), 1, 1};
}
void product_multiply(Product *product, Cell factor);

// An integer product is exact, or open if some partial product could overflow.
Cell product_end(const Product *product);
