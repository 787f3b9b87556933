// What all convolutions share: how weights and bias fit the input, and the taps that miss it.
#pragma once

#include "oracle/operators/neural/window.h"
#include "oracle/sum.h"

typedef struct {
    size_t batch, channels, maps; // maps are the output's channels
    size_t group_channels, group_maps;
    Shape image, kernel;
} Filter;

// Checks the operands against each other and the attributes. `bias` may be NULL.
Filter filter_of(Call *call, const Allowed *x, const Allowed *w, const Allowed *bias,
                 bool transposed);

// The first input channel that feeds a map.
static inline size_t filter_first_channel(const Filter *filter, size_t map) {
    return map / filter->group_maps * filter->group_channels;
}

// Adds the product of `factor` and a zero that a runtime may multiply by, or skip.
void sum_add_skippable(Sum *sum, Cell factor);
