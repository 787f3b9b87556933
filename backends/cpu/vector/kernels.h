// The inner loops over float32 and 8-bit data. vector/kernels.c is compiled once for each
// instruction set, and one table is chosen at run time. No count may be zero.
#pragma once

#include "support/list.h"

// Each is named as its ONNX operator. Those of two operands come first.
#define BINARY_VECTOR_OPS(X) X(Add) X(Sub) X(Mul) X(Div) X(Min) X(Max)
#define UNARY_VECTOR_OPS(X) \
    X(Relu) X(Neg) X(Abs) X(Reciprocal) X(Sqrt) X(Exp) X(Sigmoid) X(Tanh) X(Erf) X(Gelu)

#define VECTOR_OP_CONSTANT(name) VECTOR_##name,
typedef enum {
    BINARY_VECTOR_OPS(VECTOR_OP_CONSTANT) UNARY_VECTOR_OPS(VECTOR_OP_CONSTANT) VECTOR_NONE
} VectorOp;

static inline bool cpu_vector_op_is_binary(VectorOp op) { return op < VECTOR_Relu; }

// A run of floats, or one float that is repeated.
typedef struct {
    const float *data;
    bool repeats;
} Operand;

// A float, an int32, or a pair of int16. Matrix products move all three with the same code.
typedef uint32_t __attribute__((may_alias)) Word;

enum { TILE_ROWS = 6, MAX_TILE_COLUMNS = 32 };

// A block of a matrix product, c = start + a * panel, that is summed in registers.
typedef struct {
    size_t rows, columns, depth;
    const Word *a, *panel; // the panel is [depth, tile_columns]
    size_t a_stride, c_stride;
    const Word *start; // one for each row, or NULL to add to c
    Word *c;
    const Word *upcoming[2]; // `depth` words of each are fetched into the cache meanwhile
} Tile;

// An 8-bit type with its scale and zero point.
typedef struct {
    float scale;
    int zero;
    bool is_signed;
} ByteScale;

typedef struct {
    const char *isa;
    size_t tile_columns;
    // `y` may be an operand. A unary operator ignores `b`.
    void (*map[VECTOR_NONE])(Operand a, Operand b, float *y, size_t count);
    float (*sum)(const float *x, size_t count);
    void (*softmax)(const float *x, float *y, size_t count);
    // y = (x - mean) * factor, where factor = 1 / sqrt(variance + epsilon).
    void (*standardize)(const float *x, float *y, size_t count, float epsilon);
    void (*quantize)(const float *x, uint8_t *y, size_t count, ByteScale scale);
    void (*dequantize)(const uint8_t *x, float *y, size_t count, ByteScale scale);
    // Fills the first `count` columns of a panel with b[rows[k] + columns[j]].
    void (*pack)(const Word *b, const size_t *rows, size_t depth, const size_t *columns,
                 size_t count, Word *panel);
    void (*tile_of_floats)(const Tile *tile);
    void (*tile_of_pairs)(const Tile *tile); // sums int16 products in int32, wrapping
} VectorKernels;

extern const VectorKernels CPU_PORTABLE_KERNELS, CPU_AVX2_KERNELS, CPU_AVX512_KERNELS;

// The tables that this machine can run, best first. NULL past the last.
const VectorKernels *cpu_vector_choice(size_t index);

// The best one if `isa` is NULL.
MUST_CHECK const VectorKernels *cpu_vector_kernels(const char *isa, Error *error);

VectorOp cpu_vector_op_named(const char *name);
