// Kernels that work on one lane at a time: the elements that differ only along a set of axes.
#pragma once

#include "oracle/indexing.h"

typedef struct {
    const Allowed *tensor;
    Groups groups;
    Cell *cells; // of the lane that was read last
} Lanes;

Lanes call_lanes(Call *call, const Allowed *tensor, AxisSet axes);
const Cell *lanes_read(const Lanes *lanes, size_t lane);

typedef void LaneFunction(const Arithmetic *math, const Cell *x, size_t count, Cell *y);

// A tensor like `x`, with each lane replaced by what the function makes of it.
Allowed *call_mapped_lanes(Call *call, const Allowed *x, AxisSet axes, LaneFunction *function);

// The whole kernel of Softmax, LogSoftmax or Hardmax, which read `axis` alike.
void call_normalize_lanes(Call *call, LaneFunction *function);

// The axes that a Reduce operator works along.
AxisSet call_reduced_axes(Call *call, int rank);
