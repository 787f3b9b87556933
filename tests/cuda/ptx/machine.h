// What translated PTX is written in.
#pragma once

#include "backends/cuda/emulator/conversions.h"
#include "backends/cuda/emulator/shared_memory.h"
#include "backends/cuda/emulator/tensor_cores.h"
#include "backends/cuda/emulator/threads.h"
#include "tests/cuda/ptx/mock_runtime.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef unsigned __int128 u128;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef __int128 s128;
typedef float f32;
typedef double f64;
typedef bool pred;

// clang-format off
#define SAME_BITS(To, From, value) ((union { From from; To to; }){value}.to)
// clang-format on

static inline char *aligned(u64 address, u64 size) {
    if (address & (size - 1))
        emulate_fault("an address is misaligned");
    return (char *)address;
}

static inline f32 flush_f32(f32 x) { return fabsf(x) < FLT_MIN ? copysignf(0, x) : x; }
static inline f64 flush_f64(f64 x) { return fabs(x) < DBL_MIN ? copysign(0, x) : x; }

// The approximate instructions on float64 read and write only the upper half.
static inline f64 upper_half(f64 x) {
    return SAME_BITS(f64, u64, SAME_BITS(u64, f64, x) >> 32 << 32);
}

// A zero with a sign is less than one without.
static inline f64 least(f64 x, f64 y) { return x == y ? (signbit(x) ? x : y) : fmin(x, y); }
static inline f64 greatest(f64 x, f64 y) { return x == y ? (signbit(x) ? y : x) : fmax(x, y); }

// A sum or product in another rounding mode is one of these too.
#define DIRECTED_FMA(Type, function)                                       \
    static inline Type directed_##Type(int mode, Type x, Type y, Type z) { \
        volatile Type first = x, result;                                   \
        fesetround(mode);                                                  \
        result = function(first, y, z);                                    \
        fesetround(FE_TONEAREST);                                          \
        return result;                                                     \
    }
DIRECTED_FMA(f32, fmaf)
DIRECTED_FMA(f64, fma)

static inline u64 insert_bits(u64 field, u64 into, u32 start, u32 length) {
    u64 mask = (u64)((((u128)1 << length) - 1) << start);
    return (into & ~mask) | (field << start & mask);
}

static inline u32 permute_bytes(u32 low, u32 high, u32 choices) {
    u32 result = 0;
    for (int i = 0; i < 4; i++, choices >>= 4) {
        s8 byte = (s8)(((u64)high << 32 | low) >> 8 * (choices & 7));
        result |= (u32)(u8)(choices & 8 ? byte >> 7 : byte) << 8 * i;
    }
    return result;
}
