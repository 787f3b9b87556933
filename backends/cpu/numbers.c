#include "backends/cpu/numbers.h"

#include "support/checked.h"

#include <math.h>

static uint32_t sign_bit_of(const TypeFacts *facts) {
    return (uint32_t)(1ULL << (facts->bits - 1));
}

// The bits, less the sign, of a finite magnitude. A carry out of the fraction raises the exponent.
static uint32_t encode_magnitude(const TypeFacts *facts, double magnitude) {
    int exponent = magnitude > 0 ? ilogb(magnitude) : facts->least_exponent;
    if (exponent < facts->least_exponent)
        exponent = facts->least_exponent;
    int fraction_bits = facts->precision - 1;
    uint32_t steps = (uint32_t)nearbyint(ldexp(magnitude, fraction_bits - exponent));
    return ((uint32_t)(exponent - facts->least_exponent) << fraction_bits) + steps;
}

static uint32_t largest_bits(const TypeFacts *facts) {
    uint32_t all = (sign_bit_of(facts)) - 1;
    if (facts->has_infinity)
        return all - (1U << (facts->precision - 1));
    return facts->has_nan && facts->has_negative_zero ? all - 1 : all;
}

uint16_t cpu_encode_narrow(ElementType type, double value, bool saturate) {
    const TypeFacts *facts = type_facts(type);
    uint32_t sign_bit = sign_bit_of(facts), sign = signbit(value) ? sign_bit : 0;
    uint32_t nan = facts->has_nan && facts->has_negative_zero ? sign | (sign_bit - 1) : sign_bit;
    if (isnan(value))
        return nan;
    uint32_t largest = largest_bits(facts);
    uint32_t magnitude = isinf(value) ? UINT32_MAX : encode_magnitude(facts, fabs(value));
    if (magnitude <= largest)
        return magnitude || facts->has_negative_zero ? sign | magnitude : 0;
    if (saturate || !facts->has_nan)
        return sign | largest;
    return facts->has_infinity ? sign | (largest + 1) : nan;
}

double cpu_decode_narrow(ElementType type, uint16_t bits) {
    const TypeFacts *facts = type_facts(type);
    if (type == TYPE_FLOAT8E8M0)
        return bits == UINT8_MAX ? NAN : ldexp(1, bits + facts->least_exponent);
    uint32_t sign_bit = sign_bit_of(facts), magnitude = bits & (sign_bit - 1);
    double sign = bits & sign_bit ? -1 : 1;
    if (bits == sign_bit && !facts->has_negative_zero)
        return NAN;
    if (magnitude > largest_bits(facts))
        return facts->has_infinity && magnitude == largest_bits(facts) + 1 ? sign * INFINITY : NAN;
    int fraction_bits = facts->precision - 1;
    uint32_t binade = magnitude >> fraction_bits ? (magnitude >> fraction_bits) - 1 : 0;
    return sign * ldexp(magnitude - (binade << fraction_bits),
                        (int)binade + facts->least_exponent - fraction_bits);
}

// x86 converts to int32 or int64 only, and gives the least of these for whatever does not fit.
Whole cpu_truncate(ElementType type, double value) {
    if (type == TYPE_UINT64 && value >= 0x1p63)
        return value < 0x1p64 ? (uint64_t)value : 0;
    if (type_facts(type)->bits == 64 || type == TYPE_UINT32)
        return fabs(value) < 0x1p63 ? (int64_t)value : INT64_MIN;
    return fabs(value) < 0x1p31 ? (int32_t)value : INT32_MIN;
}

double cpu_round_to(ElementType type, double value) {
    if (type == TYPE_FLOAT64)
        return value;
    if (type == TYPE_FLOAT32)
        return (float)value;
    return cpu_decode_narrow(type, cpu_encode_narrow(type, value, false));
}

static uint64_t load_bits(const Tensor *tensor, size_t index) {
    int bits = type_facts(tensor->type)->bits;
    switch (bits) {
    case 64: return ((const uint64_t *)tensor->data)[index];
    case 32: return ((const uint32_t *)tensor->data)[index];
    case 16: return ((const uint16_t *)tensor->data)[index];
    default: return ((const uint8_t *)tensor->data)[index] & ((1U << bits) - 1);
    }
}

static void store_bits(Tensor *tensor, size_t index, uint64_t value) {
    int bits = type_facts(tensor->type)->bits;
    switch (bits) {
    case 64: ((uint64_t *)tensor->data)[index] = value; break;
    case 32: ((uint32_t *)tensor->data)[index] = (uint32_t)value; break;
    case 16: ((uint16_t *)tensor->data)[index] = (uint16_t)value; break;
    default: ((uint8_t *)tensor->data)[index] = (uint8_t)(value & ((1U << bits) - 1));
    }
}

Whole cpu_whole(const Tensor *tensor, size_t index) {
    const TypeFacts *facts = type_facts(tensor->type);
    uint64_t bits = load_bits(tensor, index);
    if (facts->type_class != CLASS_SIGNED)
        return facts->type_class == CLASS_BOOL ? bits != 0 : bits;
    uint64_t sign_bit = (uint64_t)1 << (facts->bits - 1);
    return (int64_t)((bits ^ sign_bit) - sign_bit);
}

// Bits that a double would round away leave a trace in the last bit that it keeps, so that
// rounding again to a narrower type is the same as rounding once.
static double with_sticky_bit(Whole value) {
    enum { DROPPED = 0xfff };
    if (value > -((Whole)1 << 53) && value < (Whole)1 << 53)
        return (double)(int64_t)value;
    return (double)(value & DROPPED ? (value & ~(Whole)DROPPED) | (DROPPED + 1) : value);
}

void cpu_set_whole(Tensor *tensor, size_t index, Whole value) {
    if (type_is_float(tensor->type))
        cpu_set_real(tensor, index,
                     tensor->type == TYPE_FLOAT64 ? (double)value : with_sticky_bit(value));
    else
        store_bits(tensor, index, tensor->type == TYPE_BOOL ? value != 0 : (uint64_t)value);
}

double cpu_real_of_any(const Tensor *tensor, size_t index) {
    if (tensor->type == TYPE_FLOAT64)
        return ((const double *)tensor->data)[index];
    if (type_is_float(tensor->type))
        return cpu_decode_narrow(tensor->type, (uint16_t)load_bits(tensor, index));
    Whole value = cpu_whole(tensor, index);
    return value < 0 ? (double)(int64_t)value : (double)(uint64_t)value;
}

void cpu_set_real_of_any(Tensor *tensor, size_t index, double value) {
    ElementType type = tensor->type;
    if (type == TYPE_FLOAT64)
        ((double *)tensor->data)[index] = value;
    else if (type_is_float(type))
        store_bits(tensor, index, cpu_encode_narrow(type, value, false));
    else
        cpu_set_whole(tensor, index, type == TYPE_BOOL ? value != 0 : cpu_truncate(type, value));
}

int cpu_compare(const Tensor *tensor, size_t first, size_t second) {
    if (!type_is_float(tensor->type)) {
        Whole a = cpu_whole(tensor, first), b = cpu_whole(tensor, second);
        return (a > b) - (a < b);
    }
    double a = cpu_real(tensor, first), b = cpu_real(tensor, second);
    return isunordered(a, b) ? !isnan(b) - !isnan(a) : (a > b) - (a < b);
}

typedef union {
    float real;
    uint32_t bits;
} Pun;

// A subnormal is made as the difference of two normal floats.
static float widen_half(uint32_t half) {
    uint32_t size = (half & 0x7fff) << 13;
    Pun wide = {.bits = size + (size >= 0x7c00 << 13 ? 224U << 23 : 112U << 23)};
    if (size < 1 << 23)
        wide.real = (Pun){.bits = size + (113U << 23)}.real - 0x1p-14F;
    return (Pun){.bits = wide.bits | (half & 0x8000) << 16}.real;
}

// Beside 0.5, the addition itself rounds to a subnormal.
static uint16_t narrow_to_half(float value) {
    uint32_t bits = (Pun){value}.bits, size = bits & INT32_MAX;
    uint32_t half = (size - (112U << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    if (size < 113U << 23)
        half = (Pun){fabsf(value) + 0.5F}.bits - (Pun){0.5F}.bits;
    return (uint16_t)((isnan(value) ? 0x7fff : LESSER(half, 0x7c00)) | (bits >> 16 & 0x8000));
}

void cpu_convert(const Tensor *from, Tensor *to) {
    size_t count = from->count;
    if (from->type == TYPE_FLOAT16 && to->type == TYPE_FLOAT32) {
        const uint16_t *x = from->data;
        float *y = to->data;
        for (size_t i = 0; i < count; i++)
            y[i] = widen_half(x[i]);
        return;
    }
    if (from->type == TYPE_FLOAT32 && to->type == TYPE_FLOAT16) {
        const float *x = from->data;
        uint16_t *y = to->data;
        for (size_t i = 0; i < count; i++)
            y[i] = narrow_to_half(x[i]);
        return;
    }
    bool real = type_is_float(from->type);
    for (size_t i = 0; i < count; i++)
        if (real)
            cpu_set_real(to, i, cpu_real(from, i));
        else
            cpu_set_whole(to, i, cpu_whole(from, i));
}
