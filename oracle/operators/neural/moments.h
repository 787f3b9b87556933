// The mean and variance of a group of elements, and the standardizing of an element by them.
#pragma once

#include "oracle/indexing.h"

// The three precisions of a normalization, which differ under `stash_type` and mixed inputs.
typedef struct {
    const Arithmetic *input, *inner, *output;
} Precisions;

typedef struct {
    Cell mean, variance;
} Moments;

// The cell, after a cast that a runtime may make.
static inline Cell cell_recast(const Arithmetic *from, const Arithmetic *to, Cell cell) {
    return from == to ? cell : cell_round(to, cell);
}

// The mean of the squares, which is the variance about zero.
Cell group_mean_square(const Precisions *math, const Cell *x, const Groups *groups, size_t group);

// Holds the two-pass and the one-pass variance, and so Welford's, whose error lies between them.
Moments group_moments(const Precisions *math, const Cell *x, const Groups *groups, size_t group);

// 1 / sqrt(variance + epsilon)
Cell inverse_deviation(const Arithmetic *math, Cell variance, Cell epsilon);

// (x - mean) * inverse * scale + bias, with the factors in any order, or as x * s + (b - mean * s).
Cell standardize(const Precisions *math, Cell x, Cell mean, Cell inverse, Cell scale, Cell bias);
