// CUDA's grids, blocks, barriers and warps on one host thread. Blocks run one after another, and
// the threads of a block that waits are coroutines.
#pragma once

#include "backends/cuda/device/work.h"
#include "backends/cuda/emulator/grid.h"

typedef struct {
    void (*kernel)(const void *work);
    const void *work;
    unsigned blocks, threads;
    size_t shared_bytes;
    bool in_step; // without it, each thread runs to its end in turn, and must never wait
} Launch;

// A wait that can never end is a fault.
void emulate_launch(Launch launch);
void emulate_barrier(void);

// Waits for the whole warp, and then runs the instruction once, on the operands of each lane.
typedef void WarpInstruction(void *const lanes[WARP]);
void emulate_in_warp(WarpInstruction *instruction, void *operands);
long long emulate_shuffle_down(long long value, unsigned distance);
