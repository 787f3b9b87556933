// Where the running thread is in its grid.
#pragma once

enum { MOST_THREADS = 256 };

typedef struct {
    unsigned x, y, z;
} dim3;

// Grids and blocks have one axis.
extern dim3 threadIdx, blockIdx, blockDim, gridDim;

// Aborts, as a fault on the device would end the kernel.
_Noreturn void emulate_fault(const char *message);
