#include "oracle/bulk/numbers.h"

#include <string.h>

typedef union {
    uint32_t bits;
    float real;
} Single;

typedef union {
    uint64_t bits;
    double real;
} Double;

// Moving the exponent's field and then scaling also gives the subnormals their values.
static inline float from_half(uint16_t half) {
    uint32_t size = half & 0x7fffU;
    Single value = {.real = (Single){size << 13}.real * 0x1p112F};
    value.bits |= (size >= 0x7c00 ? 0x7f800000U : 0) | (uint32_t)(half & 0x8000U) << 16;
    return value.real;
}

static inline uint16_t to_half(float real) {
    uint32_t sign = (Single){.real = real}.bits >> 16 & 0x8000U;
    uint32_t size = (Single){.real = fabsf(real) * 0x1p-112F}.bits >> 13;
    return (uint16_t)(sign | (size & 0x7fffU));
}

#define LOAD(Type, conversion)                            \
    for (size_t i = 0; i < count; i++) {                  \
        Type x = ((const Type *)tensor->data)[start + i]; \
        numbers[i] = (conversion);                        \
    }                                                     \
    break

VECTORIZED static void load(const Tensor *tensor, size_t start, size_t count,
                            double *restrict numbers) {
    switch (tensor->type) {
    case TYPE_FLOAT32: LOAD(float, x);
    case TYPE_FLOAT64: LOAD(double, x);
    case TYPE_FLOAT16: LOAD(uint16_t, from_half(x));
    case TYPE_BFLOAT16: LOAD(uint16_t, (Single){(uint32_t)x << 16}.real);
    case TYPE_BOOL: LOAD(uint8_t, x != 0);
    case TYPE_INT8: LOAD(int8_t, x);
    case TYPE_UINT8: LOAD(uint8_t, x);
    case TYPE_INT32: LOAD(int32_t, x);
    default:
        for (size_t i = 0; i < count; i++)
            numbers[i] = (double)tensor_get(tensor, start + i);
    }
}

void numbers_load(const Tensor *tensor, size_t start, size_t count, double *numbers) {
    load(tensor, start, count, numbers);
}

#define STORE(Type, conversion)                         \
    for (size_t i = 0; i < count; i++) {                \
        double x = numbers[i];                          \
        ((Type *)data)[start + i] = (Type)(conversion); \
    }                                                   \
    break

VECTORIZED static void store(Tensor *tensor, size_t start, size_t count,
                             const double *restrict numbers) {
    void *data = tensor->data;
    switch (tensor->type) {
    case TYPE_FLOAT32: STORE(float, x);
    case TYPE_FLOAT64: STORE(double, x);
    case TYPE_FLOAT16: STORE(uint16_t, to_half((float)x));
    case TYPE_BFLOAT16: STORE(uint16_t, (Single){.real = (float)x}.bits >> 16);
    case TYPE_BOOL:
    case TYPE_UINT8: STORE(uint8_t, x);
    case TYPE_INT8: STORE(int8_t, x);
    case TYPE_INT32: STORE(int32_t, x);
    default:
        for (size_t i = 0; i < count; i++)
            tensor_set(tensor, start + i, numbers[i]);
    }
}

void numbers_store(Tensor *tensor, size_t start, size_t count, const double *numbers) {
    store(tensor, start, count, numbers);
}

VECTORIZED static void round_all(ElementType type, size_t count, const double *numbers,
                                 double *rounded) {
    const TypeFacts *facts = type_facts(type);
    double lowest = (double)facts->lowest, largest = (double)facts->largest;
    if (type == TYPE_FLOAT32) {
        for (size_t i = 0; i < count; i++)
            rounded[i] = (float)numbers[i];
    } else if (type == TYPE_FLOAT64) {
        memmove(rounded, numbers, count * sizeof *rounded);
    } else if (!type_is_float(type)) {
        for (size_t i = 0; i < count; i++) {
            double low = numbers[i] > lowest ? numbers[i] : lowest;
            rounded[i] = rint(low < largest ? low : largest);
        }
    } else {
        // Beside this offset, the addition itself rounds to a multiple of the type's spacing.
        double least = ldexp(1, facts->least_exponent), shift = ldexp(1, 53 - facts->precision);
        for (size_t i = 0; i < count; i++) {
            double size = fabs(numbers[i]), bounded = size > 2 * largest ? 2 * largest : size;
            double binade = (Double){(Double){.real = bounded}.bits & 0x7ffULL << 52}.real;
            double offset = (binade > least ? binade : least) * shift;
            size = (bounded + offset) - offset;
            rounded[i] = copysign(size > largest ? INFINITY : size, numbers[i]);
        }
    }
}

void numbers_round(ElementType type, size_t count, const double *numbers, double *rounded) {
    round_all(type, count, numbers, rounded);
}

Reader call_reader(Call *call, const Allowed *tensor, const Shape *from, const Shape *to) {
    Shape both = call_broadcast_shape(call, from, to);
    REQUIRE(call, shape_equal(&both, to), "an operand does not broadcast to the result");
    Reader reader = {tensor->concrete, SHAPE(1)};
    int added = to->rank - from->rank;
    for (int axis = 0; axis < to->rank; axis++) {
        if (to->dims[axis] == 1)
            continue;
        bool moves = axis >= added && from->dims[axis - added] != 1;
        int last = reader.shape.rank - 1;
        if (reader.shape.dims[last] != 1 && moves != (reader.strides[last] != 0))
            reader.shape.dims[last = reader.shape.rank++] = 1;
        reader.shape.dims[last] *= to->dims[axis];
        reader.strides[last] = moves ? shape_span(from, axis - added + 1, from->rank) : 0;
    }
    return reader;
}

void reader_load(const Reader *reader, size_t start, size_t count, double *numbers) {
    int last = reader->shape.rank - 1;
    size_t length = (size_t)reader->shape.dims[last];
    for (size_t done = 0, run = 0; done < count; done += run) {
        size_t offset = 0, rest = start + done;
        run = LESSER(count - done, length - rest % length);
        for (int axis = last; axis >= 0; axis--) {
            offset += rest % (size_t)reader->shape.dims[axis] * reader->strides[axis];
            rest /= (size_t)reader->shape.dims[axis];
        }
        numbers_load(reader->tensor, offset, reader->strides[last] ? run : 1, numbers + done);
        double first = numbers[done];
        for (size_t i = reader->strides[last] ? run : 1; i < run; i++)
            numbers[done + i] = first;
    }
}
