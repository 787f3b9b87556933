// CUDA's grids, blocks, barriers and warps on one host thread. Blocks run one after another, and
// the threads of a block that waits are coroutines.
#pragma once

#include "backends/cuda/device/work.h"

enum { MOST_THREADS = 256 };

typedef struct {
    unsigned x, y, z;
} dim3;

// Grids and blocks have one axis.
extern dim3 threadIdx, blockIdx, blockDim, gridDim;

typedef struct {
    void (*kernel)(const void *work);
    const void *work;
    unsigned blocks, threads;
    size_t shared_bytes;
    bool in_step; // without it, each thread runs to its end in turn, and must never wait
} Launch;

void emulate_launch(Launch launch);
// Aborts, as does a wait that can never end.
_Noreturn void emulate_fault(const char *message);
void emulate_barrier(void);

// Waits for the whole warp, and then runs the instruction once, on the operands of each lane.
typedef void WarpInstruction(void *const lanes[WARP]);
void emulate_in_warp(WarpInstruction *instruction, void *operands);
long long emulate_shuffle_down(long long value, unsigned distance);
