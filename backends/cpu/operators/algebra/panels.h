// The right-hand matrices of a product, laid out as the vector kernels read them.
#pragma once

#include "backends/cpu/job.h"

// Where the matrices lie in a tensor. A column's terms come in runs, as those of a filter come tap
// by tap.
typedef struct {
    const Tensor *values; // of Words, or of 64-bit elements
    size_t count, columns, run_count, run_length;
    const size_t *starts; // NULL if they follow each other
    size_t column_stride, run_stride, term_stride;
} Matrices;

typedef struct {
    Terms terms;
    size_t columns, depth; // the depth is in rows of a panel
    size_t width;          // of a panel, in Words
    size_t matrix_words;
    Word *words;
    Word *column_sums; // of quads, for each matrix
    bool wide, has_zero_points;
} Panels;

// The type in which products of a type are summed, and its terms.
ElementType cpu_product_type(ElementType type);
Terms cpu_terms_of(ElementType product_type);

// Unfilled. If they are `fixed`, and there is room, they are kept for later runs in the job's memo.
MUST_CHECK Panels *cpu_panels_create(Job *job, Terms terms, size_t count, size_t depth,
                                     size_t columns, bool fixed);

// The same, filled. NULL also if the values are.
MUST_CHECK const Panels *cpu_panels_of(Job *job, Terms terms, const Matrices *matrices, bool fixed);

// Of a tensor that is [depth, columns], or the reverse. It takes the memo if there is one.
MUST_CHECK const Panels *cpu_panels_of_input(Job *job, size_t input, size_t depth, size_t columns,
                                             bool transposed);
