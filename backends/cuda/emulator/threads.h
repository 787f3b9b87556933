// CUDA's grids, blocks, barriers and warp shuffles on one host thread. Blocks run one after
// another, so a static variable serves as shared memory. The threads of a block that waits are
// coroutines.
#pragma once

#include <stdbool.h>

typedef struct {
    unsigned x, y, z;
} dim3;

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

// Without `in_step`, each thread runs to its end in turn, and must never wait.
void emulate_launch(void (*kernel)(const void *work), const void *work, dim3 grid, dim3 block,
                    bool in_step);
// A wait that can never end aborts, as a fault of the device.
void emulate_barrier(void);
long long emulate_shuffle_down(long long value, unsigned distance);
