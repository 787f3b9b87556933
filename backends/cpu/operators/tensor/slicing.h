// Joining and cutting along an axis, for tensors and sequences alike.
#pragma once

#include "backends/cpu/job.h"

// Gives the parts, joined, as an output. If `stacks`, the axis is a new one.
MUST_CHECK bool cpu_join(Job *job, size_t output, Values parts, int64_t axis, bool stacks);

// Fills `part` with `length` positions along the axis, from `start` on.
void cpu_cut(const Tensor *x, int axis, size_t start, size_t length, Tensor *part);

Shape cpu_shape_without(const Shape *shape, int axis);
