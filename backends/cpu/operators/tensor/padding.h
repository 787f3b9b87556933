// Copies in which each position along an axis is taken from some position of the input.
#pragma once

#include "backends/cpu/job.h"

enum { FILLED = -1 };

// For each axis of the output, the source of each position, or FILLED.
typedef struct {
    int64_t *along[MAX_RANK];
} Sources;

// Allocates them for a shape that is not empty.
MUST_CHECK bool cpu_sources_create(Job *job, const Shape *shape, Sources *sources);

// The filler has one element. NULL means zero.
void cpu_copy_from_sources(const Tensor *x, const Sources *sources, const Tensor *filler,
                           Tensor *y);
