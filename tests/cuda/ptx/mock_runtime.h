// Stands in for the CUDA runtime under nvcc's own host code. It runs the kernels of a library that
// translating.py has made from PTX, on the emulator's threads.
#pragma once

#include <stdbool.h>

// The library has one under the name of each entry.
typedef struct {
    void (*run)(const void *work);
    unsigned most_threads;
    bool waits;
} TranslatedKernel;

// NULL, or what went wrong.
const char *mock_runtime_load(const char *library);
