// Copies that turn a matrix round. A tile passes through shared memory, so that both the reads and
// the writes of a warp are side by side.
#pragma once

#include "backends/cuda/device/formula.cuh"

// The odd pitch puts the elements of a column in different banks.
enum { TURNED_SIDE = 64, TURNED_PITCH = TURNED_SIDE + 1, TURNING_THREADS = 256 };

KERNEL(transpose_tiles, TransposeWork) {
    enum { STRIDE = TURNING_THREADS / TURNED_SIDE };
    uint32_t *tile = (uint32_t *)shared_memory();
    const Formula *formula = &work->matrices.formula;
    int bits = format_of_result(formula).bits, x = (int)threadIdx.x % TURNED_SIDE;
    int64_t down = (work->rows + TURNED_SIDE - 1) / TURNED_SIDE,
            across = (work->columns + TURNED_SIDE - 1) / TURNED_SIDE;
    int64_t matrix = blockIdx.x / (down * across), row = blockIdx.x / across % down * TURNED_SIDE,
            column = blockIdx.x % across * TURNED_SIDE;
    int64_t from = place_of(formula, formula->operands, matrix) + row + x,
            to = place_of(formula, &work->matrices.target, matrix) + column + x;
    for (int y = (int)threadIdx.x / TURNED_SIDE; y < TURNED_SIDE; y += STRIDE)
        if (row + x < work->rows && column + y < work->columns)
            tile[y * TURNED_PITCH + x] = (uint32_t)load_bits(
                bits, formula->operands->data, from + (column + y) * work->source_stride);
    __syncthreads();
    for (int y = (int)threadIdx.x / TURNED_SIDE; y < TURNED_SIDE; y += STRIDE)
        if (row + y < work->rows && column + x < work->columns)
            store_bits(bits, work->matrices.target.data, to + (row + y) * work->target_stride,
                       tile[x * TURNED_PITCH + y]);
}
