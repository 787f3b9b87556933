// Elements of any real type, read and written as a double or as an exact integer. Kernels are
// written once against these, and only the hot ones have a second path for float32.
#pragma once

#include "model/tensor.h"

#include <string.h>

// Holds every int64 and every uint64, so that one function serves signed and unsigned types.
typedef __int128 Whole;

// To nearest, ties to even. Beyond the largest value it gives that value if `saturate`, else
// infinity, else NaN. For floats under 32 bits, other than float8e8m0.
uint16_t cpu_encode_narrow(ElementType type, double value, bool saturate);
double cpu_decode_narrow(ElementType type, uint16_t bits);

// Cuts toward zero. Out of range, the low bits are those that x86 gives for the type.
Whole cpu_truncate(ElementType type, double value);

// The nearest value of a float type.
double cpu_round_to(ElementType type, double value);

Whole cpu_whole(const Tensor *tensor, size_t index);           // of integers and bool
void cpu_set_whole(Tensor *tensor, size_t index, Whole value); // an integer keeps the low bits

double cpu_real_of_any(const Tensor *tensor, size_t index);
void cpu_set_real_of_any(Tensor *tensor, size_t index, double value);

static inline double cpu_real(const Tensor *tensor, size_t index) {
    return tensor->type == TYPE_FLOAT32 ? ((const float *)tensor->data)[index]
                                        : cpu_real_of_any(tensor, index);
}

static inline void cpu_set_real(Tensor *tensor, size_t index, double value) {
    if (tensor->type == TYPE_FLOAT32)
        ((float *)tensor->data)[index] = (float)value;
    else
        cpu_set_real_of_any(tensor, index, value);
}

// Negative, zero or positive as one element is below, equal to or above another. NaN is greatest.
int cpu_compare(const Tensor *tensor, size_t first, size_t second);

// Every element, as Cast gives it without saturation.
void cpu_convert(const Tensor *from, Tensor *to);

// Copies a run of elements between tensors of one type.
static inline void cpu_move(Tensor *to, size_t at, const Tensor *from, size_t start, size_t count) {
    size_t size = type_size(to->type);
    if (count)
        memcpy((char *)to->data + at * size, (const char *)from->data + start * size, count * size);
}
