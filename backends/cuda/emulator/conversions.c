#include "backends/cuda/emulator/conversions.h"

#include "backends/cuda/device/work.h"

#include <math.h>

enum { SIGN = 0x8000, NOT_A_NUMBER = 0x7fff, FLOAT16_INFINITY = 0x7c00 };

// It clamps to the range of its result. NaN gives zero from float32 to 32 bits, and otherwise the
// top bit alone.
uint64_t emulate_cut(double value, bool from_float32, int bits, bool is_signed) {
    uint64_t top_bit = (uint64_t)1 << (bits - 1), largest = top_bit - 1 + (is_signed ? 0 : top_bit);
    if (isnan(value))
        return from_float32 && bits == 32 ? 0 : top_bit;
    if (value >= (double)largest)
        return largest;
    if (!is_signed)
        return value > 0 ? (uint64_t)value : 0;
    return value > -(double)top_bit ? (uint64_t)(int64_t)value : -top_bit;
}

float emulate_from_float16(uint16_t code) {
    uint32_t size = code & ~SIGN;
    float value = size > FLOAT16_INFINITY    ? NAN
                  : size == FLOAT16_INFINITY ? INFINITY
                  : size < 1 << 10           ? (float)size * 0x1p-24F
                                             : (Bits32){size << 13}.real * 0x1p112F;
    return code & SIGN ? -value : value;
}

static uint32_t shifted_to_nearest(uint32_t bits, int dropped) {
    return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

uint16_t emulate_to_float16(float value) {
    float size = fabsf(value);
    if (isnan(value))
        return NOT_A_NUMBER;
    uint32_t code = size >= 0x1p16F ? FLOAT16_INFINITY
                    : size < 0x1p-14F
                        ? (uint32_t)rintf(size * 0x1p24F)
                        : shifted_to_nearest((Bits32){.real = size * 0x1p-112F}.whole, 13);
    return (uint16_t)(code | (signbit(value) ? SIGN : 0));
}

uint16_t emulate_to_bfloat16(float value) {
    return isnan(value) ? NOT_A_NUMBER
                        : (uint16_t)shifted_to_nearest((Bits32){.real = value}.whole, 16);
}
