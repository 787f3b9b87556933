// What the host asks of the device. All of this folder is both C and CUDA C++: nvcc compiles it for
// a GPU, and the C compiler for the emulator.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WORK_RANK = 17, WORK_OPERANDS = 6, WORK_STEPS = 20, WINDOW_RANK = 4, WARP = 32 };

// Floats of up to 32 bits are computed as `real`, float64 as `wide`, and all else as `whole`.
typedef union {
    int64_t whole;
    double wide;
    float real;
} Scalar;

typedef enum { KIND_BOOL, KIND_UNSIGNED, KIND_SIGNED, KIND_REAL, KIND_WIDE } Kind;

typedef struct {
    uint8_t kind, bits, precision;
    bool has_infinity, has_nan, has_negative_zero;
    int16_t least_exponent;
} Format;

// clang-format off
// Each is named as its ONNX operator.
#define ONNX_STEPS(X) \
    X(Add) X(Sub) X(Mul) X(Div) X(Mod) X(Pow) X(Min) X(Max) X(PRelu) X(Equal) X(Less) X(Greater) \
    X(LessOrEqual) X(GreaterOrEqual) X(BitwiseAnd) X(BitwiseOr) X(BitwiseXor) X(BitwiseNot) X(Not) \
    X(Neg) X(Abs) X(Sign) X(Relu) X(Reciprocal) X(Floor) X(Ceil) X(Round) X(Sqrt) X(Exp) X(Log) \
    X(Erf) X(Sin) X(Cos) X(Tan) X(Asin) X(Acos) X(Atan) X(Sinh) X(Cosh) X(Tanh) X(Asinh) X(Acosh) \
    X(Atanh) X(Sigmoid) X(Softplus) X(Softsign) X(Mish) X(HardSwish) X(Gelu) X(IsNaN) X(IsInf) \
    X(LeakyRelu) X(ThresholdedRelu) X(Elu) X(Selu) X(Celu) X(Swish) X(HardSigmoid) X(Shrink) \
    X(Where) X(Cast)
#define STEP_CONSTANT(name) STEP_##name,
typedef enum {
    ONNX_STEPS(STEP_CONSTANT)
    STEP_FMOD, STEP_TANH_GELU, STEP_SHIFT_LEFT, STEP_SHIFT_RIGHT,
    STEP_INTEGER_POWER, // of an integer, to a float64
    STEP_LITERAL,  // the first setting
    STEP_POSITION, // where the operand's strides lead
    STEP_LOAD,     // the operand's element there
    STEP_FETCH,    // the operand's element at a computed place
    STEP_INDEX,    // a checked index into an extent, times a stride: the two settings
} StepCode;
// clang-format on

typedef enum { SATURATE_NOTHING, SATURATE_FINITE, SATURATE_ALL } Saturation;
typedef enum { ROUND_UP, ROUND_DOWN, ROUND_NEAREST } PowerRounding;

// Step i leaves its result in register i.
typedef struct {
    uint8_t code, operand, inputs[3];
    Format from, to; // of its first input, and of its result
    Scalar settings[2];
} Step;

typedef struct {
    char *data;
    int64_t start, strides[WORK_RANK];
} Access;

typedef enum { FAULT_NONE, FAULT_INDEX, FAULT_DIVISION } DeviceFault;

// A value for each point of a space. Broadcasting, transposing and slicing are choices of strides.
typedef struct {
    int rank, operand_count, step_count;
    int64_t extents[WORK_RANK];
    Access operands[WORK_OPERANDS];
    Step steps[WORK_STEPS];
    int *fault;
} Formula;

typedef struct {
    Formula formula;
    Access target;
    int64_t count;
} MapWork;

// A copy of matrices whose source is dense along a column, and whose target along a row.
typedef struct {
    MapWork matrices; // one load, with a point for the first element of each matrix
    int64_t rows, columns, source_stride, target_stride;
} TransposeWork;

typedef enum { FOLD_SUM, FOLD_PRODUCT, FOLD_MAX, FOLD_MIN, FOLD_REPLACE } Fold;
typedef enum { GIVES_VALUE, GIVES_FIRST_INDEX, GIVES_LAST_INDEX } Gives;

typedef struct {
    Scalar value;
    int64_t index; // negative while nothing has been folded in
} Partial;

// Folds each run of `length` points of the formula into one element. A long run is cut into parts,
// whose results a second launch folds.
typedef struct {
    Formula formula;
    Fold fold;
    Gives gives;
    Scalar start;
    char *target;
    int64_t count, length, parts;
    int team;              // the threads for each part: one, or a warp
    Partial *partials;     // [count, parts], if there is more than one part
    const Partial *folded; // in the second launch, what takes the place of the formula
} ReduceWork;

typedef enum { FACTORS_FLOAT32, FACTORS_FLOAT16, FACTORS_BFLOAT16, FACTORS_INT8 } Factors;

typedef union {
    uint32_t whole;
    float real;
} Bits32;

enum {
    CHUNK_BYTES = 16, // what one thread copies at once
    STEP_CHUNKS = 4,
    SMALL_TILE_ROWS = 64,
    SMALL_TILE_COLUMNS = 64,
    LARGE_TILE_ROWS = 256,
    LARGE_TILE_COLUMNS = 128,
};

// Each row of `a` and each column of `b` lies along the depth, in whole chunks that are aligned.
// A convolution's depth has a part for each tap, which comes from another line of `a`.
typedef struct {
    Factors factors;
    bool large_tiles;
    bool narrows;           // `c` has the 16-bit type of the factors, and not 32 bits
    const char *a, *b;      // [batches, lines, tap_chunks] and [batches, columns, taps, tap_chunks]
    const int32_t *sources; // [taps, rows]: a line, or a negative for padding. NULL: the row itself
    const char *padding;    // a line of int8, or NULL for zeros
    const float *bias;      // [batches, columns], or NULL
    char *c;                // [splits, batches, rows, columns made even]
    int64_t a_batch_bytes, b_batch_bytes;
    int batches, rows, columns, taps, tap_chunks;
    int splits, steps; // the parts of the depth that blocks share out, and the length of each
} ProductWork;

typedef enum { WINDOW_CONVOLVE, WINDOW_SPREAD, WINDOW_MAX, WINDOW_AVERAGE, WINDOW_SUM } WindowKind;

// A pool has a group for each channel. All tensors have the format, and unused axes an extent of 1.
typedef struct {
    WindowKind kind;
    Format format;
    const char *x, *weights;
    char *y;
    int64_t *indices; // may be NULL
    bool counts_padding, column_major;
    int64_t count, groups, channels, filters; // the last two in one group
    int64_t input[WINDOW_RANK], output[WINDOW_RANK], kernel[WINDOW_RANK], strides[WINDOW_RANK],
        dilations[WINDOW_RANK], before[WINDOW_RANK], after[WINDOW_RANK];
} WindowWork;

// Fills the `sources` of a convolution's product. `count` is the number of rows.
typedef struct {
    WindowWork window;
    int32_t *sources;
} TapWork;

// The source is [outer, length, inner], and one thread goes along each lane. With `places`, it is
// scattered into the target; without, the target gets the running totals.
typedef struct {
    Format format;
    Fold fold;
    const char *source;
    const int64_t *places;
    char *target;
    int64_t outer, length, inner;
    bool exclusive, reverse;
} LaneWork;

typedef struct {
    const char *name;
    int architecture; // that the kernels were compiled for, such as 90
} Chip;

// Each gives NULL, or what went wrong. All work goes to one stream, and only a download or a
// release waits.
typedef struct {
    bool emulated;
    const char *(*open)(Chip *chip);
    const char *(*allocate)(char **memory, size_t size);
    const char *(*release)(char *memory);
    const char *(*clear)(void *target, size_t size);
    const char *(*upload)(void *target, const void *source, size_t size);
    const char *(*download)(void *target, const void *source, size_t size);
    const char *(*map)(const MapWork *work);
    const char *(*transpose)(const TransposeWork *work);
    const char *(*reduce)(const ReduceWork *work);
    const char *(*product)(const ProductWork *work);
    const char *(*taps)(const TapWork *work);
    const char *(*window)(const WindowWork *work);
    const char *(*lanes)(const LaneWork *work);
} Device;

#ifdef __cplusplus
extern "C" {
#endif
const Device *cuda_gpu(void);
const Device *cuda_emulator(void);
#ifdef __cplusplus
}
#endif
