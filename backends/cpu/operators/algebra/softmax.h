// Softmax, for the operators that contain one.
#pragma once

#include "backends/cpu/job.h"

// `y` may be `x`.
void cpu_softmax(const Job *job, const Tensor *x, Lanes lanes, bool logarithm, Tensor *y);
