// Linear models, which an SVM without support vectors is too.
#pragma once

#include "backends/cpu/operators/ml/scores.h"

// The rows of the input times so many lines of `coefficients`, in float32. It uses the memo.
MUST_CHECK const float *cpu_linear_scores(Job *job, Samples samples, size_t lines);
