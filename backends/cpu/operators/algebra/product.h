// Batches of matrix products, c = start + a * b, which also serve as convolutions.
//
// The rows of `a` are read where they lie, so they may be the windows of an image whose channels
// come last. Each sum runs over its whole depth in one order, however the work is split.
#pragma once

#include "backends/cpu/operators/algebra/panels.h"
#include "backends/cpu/operators/math/chain.h"

typedef struct {
    size_t batches, rows;

    const void *a; // offsets count Words, or the elements of a 64-bit type
    size_t a_stride;
    const size_t *a_rows;   // where each row starts, if the stride is only about right; may be NULL
    const size_t *a_starts; // for each batch; may be NULL if there is one
    const size_t *runs;     // as in a Strip; NULL if a row is unbroken
    size_t run_count;

    const Panels *b;
    const size_t *b_choices; // the matrix of each batch; NULL if they go in order

    // Of the type of the sums. Sums in int32 may also become float32, or bytes by `factors`.
    Tensor *c;
    bool side_by_side;              // the batches share the rows of c, and do not follow each other
    const void *start;              // one sum for each column of c, or NULL
    const float *factors, *offsets; // the same
    ByteScale bytes;
    Chain epilogue;
} Product;

// False also if `a`, `b` or `c` is NULL.
MUST_CHECK bool cpu_product_run(Job *job, Product product);

// A strip of the matrix with that index, from its first column, without rows.
Strip cpu_strip_of(const Panels *panels, size_t matrix);
