// onnxruntime's CUDA provider has no search path, so it finds the libraries of NVIDIA's wheels only
// if they are loaded already.
#pragma once

#include "support/arena.h"
#include "support/error.h"

// Loads those that were fetched or installed with this onnxruntime library. Any other is left to
// the system.
MUST_CHECK bool cuda_libraries_load(Arena *arena, const char *onnxruntime, Error *error);
