// The inner loops over float32 and 8-bit data. vector/each_isa.c is compiled once for each
// instruction set, and one table is chosen at run time. No count may be zero.
#pragma once

#include "support/list.h"

// Each is named as its ONNX operator. Those of two operands come first.
#define BINARY_VECTOR_OPS(X) X(Add) X(Sub) X(Mul) X(Div) X(Min) X(Max) X(PRelu)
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

// A float, an int32, two int16 or four bytes. Matrix products move them all with the same code.
typedef uint32_t __attribute__((may_alias)) Word;

// What the Words of a product hold. Integers are summed in int32, and wrap.
typedef enum {
    TERMS_FLOATS,
    TERMS_PAIRS,   // of int16
    TERMS_QUADS,   // uint8 on the left, and int8 within `largest_in_quads` on the right
    TERMS_NIBBLES, // NibbleGroups on the left, 4-bit codes on the right, and a float sum
    TERMS_DOUBLES, // these two take two Words each, and have no vector kernel
    TERMS_LONGS,
} Terms;

enum { TILE_ROWS = 6, NIBBLE_TILE_ROWS = 4, NIBBLE_GROUP = 32, FETCH_WORDS = 32 };

// So many floats, as multiples of a scale. For each such group a panel has four rows of codes, one
// of scales, and perhaps one of zero points. A Word has terms 0 to 3 in the low halves of its
// bytes, and 4 to 7 in the high ones.
typedef struct {
    int8_t codes[NIBBLE_GROUP];
    float scale, sum; // the latter is that of the codes
} NibbleGroup;

// A few rows of c = a * b + start + addend, which are summed in registers.
typedef struct {
    size_t rows, columns;
    const Word *a[TILE_ROWS];
    const size_t *runs; // a row's terms lie in runs, which start so far into it
    size_t run_count, run_length;
    const Word *panels; // each is [depth, tile_columns]
    size_t panel_stride;
    bool wide;            // of floats: a panel has wide_columns instead
    bool resumes;         // of floats: the sums go on from what is in c
    bool has_zero_points; // of nibbles; otherwise they are 8
    const Word *start;    // one for each column, or NULL
    const float *addend;  // laid out as c, or NULL
    bool rectifies;       // Relu comes last
    Word *c;
    size_t c_stride;
    uintptr_t ahead; // memory from here on is fetched meanwhile, so much for each FETCH_WORDS
    size_t ahead_step;
} Strip;

// An 8-bit type with its scale and zero point.
typedef struct {
    float scale;
    int zero;
    bool is_signed;
} ByteScale;

// y = (x - mean) / sqrt(variance + epsilon) * scale + bias, over rows of `length`.
typedef struct {
    size_t length;
    float epsilon;
    bool centred;              // otherwise the mean counts as zero
    const float *scale, *bias; // the bias may be NULL
} RowNorm;

// A depthwise convolution: y[i] = start[i] + the sum of x[taps[t] + i] * weights[t][i].
typedef struct {
    size_t channels, area;
    const size_t *taps;
    const float *weights, *start; // the latter may be NULL
} Stencil;

typedef struct {
    const char *isa;
    size_t tile_columns, wide_columns;
    int largest_in_quads; // beyond this magnitude, the sum of two products could saturate
    // `y` may be an operand. A unary operator ignores `b`.
    void (*map[VECTOR_NONE])(Operand a, Operand b, float *y, size_t count);
    float (*sum)(const float *x, size_t count);
    void (*softmax)(const float *x, float *y, size_t count);
    void (*normalize)(const RowNorm *norm, const float *x, float *y);
    void (*weigh)(const Stencil *stencil, const float *x, float *y);
    // Widens the range to hold the numbers of x.
    void (*find_range)(const float *x, size_t count, float *low, float *high);
    void (*quantize)(const float *x, uint8_t *y, size_t count, ByteScale scale);
    void (*dequantize)(const uint8_t *x, float *y, size_t count, ByteScale scale);
    // Each sum times its factor, plus its offset, in steps of the byte type. That type's own scale
    // is not used.
    void (*requantize)(const Word *sums, const float *factors, const float *offsets, uint8_t *y,
                       size_t count, ByteScale scale);
    void (*sums_to_floats)(Word *sums, size_t count);
    void (*group_for_nibbles)(const float *x, size_t count, NibbleGroup *groups);
    void (*multiply[TERMS_DOUBLES])(const Strip *strip);
} VectorKernels;

extern const VectorKernels CPU_PORTABLE_KERNELS, CPU_AVX2_KERNELS, CPU_AVX512_KERNELS;

// The tables that this machine can run, best first. NULL past the last.
const VectorKernels *cpu_vector_choice(size_t index);

// The best one if `isa` is NULL.
MUST_CHECK const VectorKernels *cpu_vector_kernels(const char *isa, Error *error);

VectorOp cpu_vector_op_named(const char *name);
