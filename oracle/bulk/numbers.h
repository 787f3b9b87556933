// Blocks of a tensor's elements as doubles, and back.
#pragma once

#include "oracle/indexing.h"

// Elements that are in hand at once. A few such blocks fit in the first cache.
enum { BLOCK = 512 };

// The types whose every value a double holds, and that are quick to convert.
#define BULK_INTEGERS \
    (TYPES(BOOL) | TYPES(INT8) | TYPES(UINT8) | TYPES(INT16) | TYPES(UINT16) | TYPES(INT32))
#define BULK_TYPES (FLOAT_TYPES | BULK_INTEGERS)

// The loops that most of the time goes to are also compiled for wider vectors.
#ifdef __x86_64__
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

// Of any real type. A 64-bit integer may lose its last bits.
void numbers_load(const Tensor *tensor, size_t start, size_t count, double *numbers);
// The type must hold each number.
void numbers_store(Tensor *tensor, size_t start, size_t count, const double *numbers);
// To the nearest value of a type in BULK_TYPES. An integer saturates.
void numbers_round(ElementType type, size_t count, const double *numbers, double *rounded);

// A tensor as it broadcasts to a larger shape.
typedef struct {
    const Tensor *tensor;
    Shape shape; // neighbouring axes that move alike are merged
    size_t strides[MAX_RANK];
} Reader;

// `from` is the tensor's shape, or another view of its elements.
Reader call_reader(Call *call, const Allowed *tensor, const Shape *from, const Shape *to);
void reader_load(const Reader *reader, size_t start, size_t count, double *numbers);
