// Stands in for the CUDA runtime under nvcc's own host code. It runs the kernels of a library that
// ptx_translation.py has made from PTX, on the emulator's threads.
#pragma once

#include <stdbool.h>

// The library has one under the name of each entry.
typedef struct {
    void (*run)(const void *work);
    unsigned most_threads;
    bool waits;
} TranslatedKernel;

// NULL, or what went wrong. The journal, if there is one, gets a line for each allocation, copy and
// launch, with its bytes or blocks.
const char *mock_runtime_load(const char *library, const char *journal_path);
