// The operators of ai.onnx.ml keep their models in attributes, which are read here as tensors.
#pragma once

#include "backends/cpu/job.h"

// A list, a tensor or one value, uncopied. It has no type if the node lacks the attribute.
Tensor cpu_listed(const Job *job, const char *name);

// The first of those attributes that the node has. The names end with NULL.
Tensor cpu_first_listed(const Job *job, const char *const *names);
#define FIRST_LISTED(job, ...) cpu_first_listed(job, (const char *const[]){__VA_ARGS__, NULL})

// Zeroed memory that lasts as long as the model, for a memo.
MUST_CHECK void *cpu_lasting(Job *job, size_t count, size_t size);

// The input as rows of features. A vector is one row.
typedef struct {
    size_t rows, features;
} Samples;

MUST_CHECK bool cpu_samples(Job *job, const Tensor *x, Samples *samples);
