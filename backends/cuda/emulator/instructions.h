// What device/instructions.cuh and CUDA's intrinsics give to the kernels, as compute 90 does it.
#pragma once

#include "backends/cuda/emulator/conversions.h"
#include "backends/cuda/emulator/shared_memory.h"
#include "backends/cuda/emulator/tensor_cores.h"
#include "backends/cuda/emulator/threads.h"

#define ARCHITECTURE 90

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __float2int_rz(x) ((int32_t)emulate_cut(x, true, 32, true))
#define __float2uint_rz(x) ((uint32_t)emulate_cut(x, true, 32, false))
#define __float2ll_rz(x) ((int64_t)emulate_cut(x, true, 64, true))
#define __float2ull_rz(x) emulate_cut(x, true, 64, false)
#define __double2int_rz(x) ((int32_t)emulate_cut(x, false, 32, true))
#define __double2uint_rz(x) ((uint32_t)emulate_cut(x, false, 32, false))
#define __double2ll_rz(x) ((int64_t)emulate_cut(x, false, 64, true))
#define __double2ull_rz(x) emulate_cut(x, false, 64, false)
#define __syncthreads emulate_barrier
#define __shfl_down_sync(mask, value, distance) emulate_shuffle_down(value, distance)
// NOLINTEND(bugprone-reserved-identifier)

#define from_float16 emulate_from_float16
#define to_float16 emulate_to_float16
#define to_bfloat16 emulate_to_bfloat16
#define shared_memory emulate_shared_memory
#define copy_chunk emulate_copy_chunk
#define commit_copies emulate_commit_copies
#define await_copies emulate_await_copies
#define load_matrices emulate_load_matrices

static inline void multiply_fragments(Factors factors, Bits32 sums[4], const uint32_t a[4],
                                      const uint32_t b[2]) {
    MatrixShape shape = {.factors = factors,
                         .rows = 16,
                         .depth = factors == FACTORS_INT8 ? 32 : 16,
                         .architecture = ARCHITECTURE};
    emulate_multiply(&shape, sums, a, b);
}
