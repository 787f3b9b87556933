// Vectors of the width that the compiler's target has, and float32 functions on them.
#pragma once

#include "backends/cpu/vector/kernels.h"

#include <math.h>
#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

// A test sets the widest without the instructions, to check that width on any machine.
#if defined(__AVX512F__) || defined(SIXTEEN_LANES)
enum { LANES = 16 };
#elif defined(__AVX2__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif

// The kernels get their speed from inlining and unrolling, which with a sanitizer's checks in every
// copy would take minutes to compile.
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(undefined_behavior_sanitizer)
#define INSTRUMENTED
#endif
#endif

#ifdef INSTRUMENTED
#define INLINE static inline
#define UNROLL(times)
#else
#define INLINE static inline __attribute__((always_inline))
#define PRAGMA(text) _Pragma(#text)
#define UNROLL(times) PRAGMA(GCC unroll times)
#endif

typedef float Reals __attribute__((vector_size(LANES * 4)));
typedef int32_t Ints __attribute__((vector_size(LANES * 4)));
typedef uint32_t Bits __attribute__((vector_size(LANES * 4)));
typedef int16_t Halves __attribute__((vector_size(LANES * 4)));
typedef uint16_t HalfBits __attribute__((vector_size(LANES * 4)));
typedef uint8_t Octets __attribute__((vector_size(LANES)));

// Has a vector computed here, into a register.
#if defined(__AVX2__) && !defined(INSTRUMENTED)
#define SETTLE(x) __asm__("" : "+v"(x))
#else
#define SETTLE(x) ((void)0)
#endif

// Into the second cache. The address need not be valid.
INLINE void prefetch(uintptr_t address) {
    __builtin_prefetch((const void *)address, 0, 2); // NOLINT(performance-no-int-to-ptr)
}

// Subtracting zero, unlike adding it, keeps the sign of a zero.
INLINE Reals splat(float x) { return x - (Reals){0}; }

INLINE Reals load(const void *source) {
    Reals x;
    memcpy(&x, source, sizeof x);
    return x;
}

INLINE void store(void *target, Reals x) { memcpy(target, &x, sizeof x); }

// Of the `count` floats that are left, as many as fit. Spare lanes hold `filler`.
INLINE Reals load_some(const void *source, size_t count, float filler) {
    if (count >= LANES)
        return load(source);
#ifdef __AVX512F__
    return _mm512_mask_loadu_ps(splat(filler), (__mmask16)((1U << count) - 1), source);
#elif defined(__AVX2__)
    Ints wanted = (Ints){0, 1, 2, 3, 4, 5, 6, 7} < (int32_t)count;
    return _mm256_blendv_ps(splat(filler), _mm256_maskload_ps(source, (__m256i)wanted),
                            (__m256)wanted);
#else
    Reals x = splat(filler);
    memcpy(&x, source, count * sizeof(float));
    return x;
#endif
}

INLINE void store_some(void *target, size_t count, Reals x) {
    if (count >= LANES) {
        store(target, x);
    } else {
        float lanes[LANES];
        store(lanes, x);
        memcpy(target, lanes, count * sizeof(float));
    }
}

INLINE Reals pick(Ints mask, Reals yes, Reals no) {
    return (Reals)((mask & (Ints)yes) | (~mask & (Ints)no));
}

INLINE Ints is_nan(Reals x) { return ((Ints)x & INT32_MAX) > (Ints)splat(INFINITY); }
INLINE Reals magnitude(Reals x) { return (Reals)((Ints)x & INT32_MAX); }
INLINE Reals with_sign_of(Reals x, Reals y) { return (Reals)((Ints)x | ((Ints)y & INT32_MIN)); }

// A NaN in `x` stays.
#ifdef __AVX512F__
INLINE Reals at_least(Reals x, Reals bound) { return _mm512_max_ps(bound, x); }
INLINE Reals at_most(Reals x, Reals bound) { return _mm512_min_ps(bound, x); }
#elif defined(__AVX2__)
INLINE Reals at_least(Reals x, Reals bound) { return _mm256_max_ps(bound, x); }
INLINE Reals at_most(Reals x, Reals bound) { return _mm256_min_ps(bound, x); }
#else
INLINE Reals at_least(Reals x, Reals bound) { return pick(x < bound, bound, x); }
INLINE Reals at_most(Reals x, Reals bound) { return pick(x > bound, bound, x); }
#endif

// By halves, since a row of softmax would otherwise wait longer for these than for its terms.
#ifdef __AVX512F__
INLINE float greatest_of_lanes(Reals x) { return _mm512_reduce_max_ps(x); }
INLINE float sum_of_lanes(Reals x) { return _mm512_reduce_add_ps(x); }
#else
INLINE float greatest_of_lanes(Reals x) {
    UNROLL(15)
    for (int lane = LANES - 1; lane > 0; lane--)
        x[lane & (lane - 1)] = x[lane] > x[lane & (lane - 1)] ? x[lane] : x[lane & (lane - 1)];
    return x[0];
}

INLINE float sum_of_lanes(Reals x) {
    UNROLL(15)
    for (int lane = LANES - 1; lane > 0; lane--)
        x[lane & (lane - 1)] += x[lane];
    return x[0];
}
#endif

INLINE Reals square_root(Reals x) {
#ifdef __AVX512F__
    return _mm512_sqrt_ps(x);
#elif defined(__AVX2__)
    return _mm256_sqrt_ps(x);
#else
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = sqrtf(x[lane]);
    return x;
#endif
}

// Each lane holds two int16. Adds their two products to the sum.
INLINE Bits add_pairs(Bits sum, Bits a, Bits b) {
#ifdef __AVX512VNNI__
    return (Bits)_mm512_dpwssd_epi32((__m512i)sum, (__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return sum + (Bits)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#else
    return sum + (Bits)((Ints)a >> 16) * (Bits)((Ints)b >> 16) +
           (Bits)((Ints)(a << 16) >> 16) * (Bits)((Ints)(b << 16) >> 16);
#endif
}

// For each two bytes, the sum of their products, which must fit.
INLINE HalfBits multiply_bytes(Bits unsigned_bytes, Bits signed_bytes) {
#ifdef __AVX512BW__
    return (HalfBits)_mm512_maddubs_epi16((__m512i)unsigned_bytes, (__m512i)signed_bytes);
#elif defined(__AVX2__)
    return (HalfBits)_mm256_maddubs_epi16((__m256i)unsigned_bytes, (__m256i)signed_bytes);
#else
    HalfBits a = (HalfBits)unsigned_bytes, b = (HalfBits)signed_bytes;
    return (a & 0xff) * (HalfBits)((Halves)(b << 8) >> 8) + (a >> 8) * (HalfBits)((Halves)b >> 8);
#endif
}

INLINE Bits add_halves(Bits sum, HalfBits halves) {
    return add_pairs(sum, (Bits)halves, 0x10001 + (Bits){0});
}

#ifdef __AVX512VNNI__
enum { LARGEST_IN_QUADS = 128 };
INLINE Bits add_quads(Bits sum, Bits unsigned_bytes, Bits signed_bytes) {
    return (Bits)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)unsigned_bytes, (__m512i)signed_bytes);
}
#else
enum { LARGEST_IN_QUADS = INT16_MAX / (2 * UINT8_MAX) };
INLINE Bits add_quads(Bits sum, Bits unsigned_bytes, Bits signed_bytes) {
    return add_halves(sum, multiply_bytes(unsigned_bytes, signed_bytes));
}
#endif

// Adding this to a float under 2^22 rounds it to an integer, which is then in the low bits.
#define ROUNDER 0x1.8p23F
INLINE Ints rounded_bits(Reals x) { return (Ints)((Bits)x - (Bits)splat(ROUNDER)); }
INLINE Reals power_of_two(Ints exponent) { return (Reals)(((Bits)exponent + 127) << 23); }

INLINE Reals polynomial(Reals x, const float *coefficients, size_t count) {
    Reals y = splat(coefficients[0]);
    UNROLL(16)
    for (size_t i = 1; i < count; i++)
        y = y * x + coefficients[i];
    return y;
}

// The highest power comes first.
#define POLYNOMIAL(x, ...) \
    polynomial(x, (const float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float))

// e^x = 2^exponent * (1 + result). The first part of ln 2 is short, so that its product is exact.
INLINE Reals reduced_expm1(Reals x, Ints *exponent) {
    Reals shifted = x * (float)M_LOG2E + ROUNDER, whole = shifted - ROUNDER;
    Reals r = x - whole * 0x1.62e4p-1F - whole * (float)(M_LN2 - 0x1.62e4p-1);
    *exponent = rounded_bits(shifted);
    return r + r * r * POLYNOMIAL(r, 1.F / 5040, 1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 0.5F);
}

// Scaling in two steps reaches both the subnormals and infinity.
INLINE Reals exponential(Reals x) {
    Ints exponent;
    Reals y = 1 + reduced_expm1(at_most(at_least(x, splat(-104)), splat(89)), &exponent);
    Ints half = exponent >> 1;
    return y * power_of_two(half) * power_of_two(exponent - half);
}

// For x <= 0. It gives zero for subnormals, which would be slow.
INLINE Reals decay(Reals x) {
    Ints exponent;
    Reals y = 1 + reduced_expm1(at_least(x, splat(-88)), &exponent);
    return y * power_of_two(exponent);
}

INLINE Reals logistic(Reals x) {
    Reals e = exponential(-magnitude(x));
    return pick(x < 0, e, splat(1)) / (1 + e);
}

INLINE Reals hyperbolic_tangent(Reals x) {
    Ints exponent;
    Reals part = reduced_expm1(at_least(-2 * magnitude(x), splat(-40)), &exponent);
    Reals scale = power_of_two(exponent), less_one = scale * part + (scale - 1);
    return with_sign_of(magnitude(less_one / (less_one + 2)), x);
}

// erfc(x) for x >= 0. Here and below, the polynomial is a least-squares fit at Chebyshev points,
// within 6e-8 of the function relative to its value.
INLINE Reals error_complement(Reals x) {
    Reals t = 1 / (1 + 0.5F * x);
    return decay(-x * x) * t *
           POLYNOMIAL(t - 0.5F, -0.0601087077F, 0.0490112697F, 0.0954708217F, -0.103142509F,
                      -0.171870973F, 0.145749419F, 0.558939141F, 0.687160843F, 0.510791372F);
}

INLINE Reals error_function(Reals x) {
    Reals near_zero = x * POLYNOMIAL(x * x, -0.000562539597F, 0.00491602339F, -0.0267099495F,
                                     0.112801303F, -0.376123197F, 1.12837912F);
    return pick(magnitude(x) < 1, near_zero, with_sign_of(1 - error_complement(magnitude(x)), x));
}

INLINE Reals gelu(Reals x) {
    Reals tail = 0.5F * error_complement(magnitude(x) * (float)M_SQRT1_2);
    return x * pick(x < 0, tail, 1 - tail);
}
