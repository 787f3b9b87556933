// Where the results of a plain run go. Each comes with the error that a careful runtime may have in
// it. The sink stores it rounded, or disturbed by that error, or holds a backend's result to it.
#pragma once

#include "oracle/bulk/numbers.h"
#include "oracle/manner.h"

typedef struct {
    Call *call;
    Allowed *result;
    Tensor *tensor;
    const Tensor *actual; // while screening: the backend's result, which takes the place of ours
} Sink;

// Makes one of the node's outputs.
Sink call_sink(Call *call, size_t index, ElementType type, const Shape *shape);

// For BULK_TYPES. A radius leaves out the last rounding to the type; NULL stands for zeros. That of
// an integer is a number of steps.
void sink_put(const Sink *sink, size_t start, size_t count, const double *values,
              const double *radii);

// For any type: the cells of `part` are the elements from `start` on.
void sink_put_cells(const Sink *sink, size_t start, const Allowed *part);

// Turns what a kernel gave for an output into plain values.
const Allowed *call_settled(Call *call, size_t index, const Allowed *value);

// One reader of a narrow float may get it rounded, and another wider. In a small case's loud twins,
// some readers get it a step off.
const Allowed *call_as_read(Call *call, const Allowed *value);
