// Batches of matrix products, c = bias + a * b, which also serve as convolutions.
//
// The right-hand matrix is given by two tables of offsets, so it may be transposed, or be the
// windows of an image, without a copy. It is gathered into panels a block at a time.
#pragma once

#include "backends/cpu/operators/math/chain.h"

typedef struct {
    size_t batches, rows, depth, columns;
    // All float32, float64 or int64. Or `a` and `b` are int32 that each hold two int16, which are
    // multiplied pairwise into an int32 `c`.
    const Tensor *a, *b;
    const Tensor *bias;                    // NULL, or one for each row of `c`, repeating
    Tensor *c;                             // [batches, rows, columns]
    size_t *a_starts;                      // for each batch, where its [rows, depth] starts
    size_t *b_starts, *b_rows, *b_columns; // b[b_starts[batch] + b_rows[k] + b_columns[j]]
    bool b_is_fixed; // the same in every batch and run, so that its panels can be kept
    Chain epilogue;
} Product;

// The type in which products of a type are summed.
ElementType cpu_product_type(ElementType type);

// Allocates the tables, all zero, for the sizes that are set.
MUST_CHECK bool cpu_product_prepare(Job *job, Product *product);
MUST_CHECK bool cpu_product_run(Job *job, const Product *product);

// Makes the pairs for an integer product. The tensor is seen as `lanes`; neighbours along a lane
// are paired, after `zero`, if any, has been subtracted from them with broadcasting.
MUST_CHECK Tensor *cpu_pair_up(Job *job, const Tensor *x, const Tensor *zero, Lanes lanes);

// `y` if it has the type, else a temporary of its shape, which cpu_deliver converts into it.
MUST_CHECK Tensor *cpu_workspace(Job *job, Tensor *y, ElementType type);
void cpu_deliver(const Tensor *workspace, Tensor *y);
