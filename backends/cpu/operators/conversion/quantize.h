// Linear quantization of one element, for the operators that end in it.
#pragma once

#include "backends/cpu/job.h"

// Rounds to even, adds the zero point, and clamps to the integer type. NaN gives its least value.
void cpu_set_quantized(Tensor *y, size_t index, double steps, double zero);
