// Transposing, for the operators and passes that need it.
#pragma once

#include "backends/cpu/job.h"

// Axis i of the result is axis order[i] of the input. The attribute must have been checked.
void cpu_transpose_order(const Node *node, int rank, int *order);
