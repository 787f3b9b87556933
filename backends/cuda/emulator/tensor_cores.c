#include "backends/cuda/emulator/tensor_cores.h"

#include "backends/cuda/emulator/conversions.h"
#include "backends/cuda/emulator/shared_memory.h"
#include "backends/cuda/emulator/threads.h"
#include "support/checked.h"

#include <math.h>
#include <string.h>

enum { SIDE = 8, QUAD = 4, MOST_ROWS = 16, MOST_DEPTH = 32, NO_EXPONENT = -500 };

typedef struct {
    uint32_t *words;
    const char *row;
} MatrixLoad;

// Lanes 8i to 8i + 7 name the rows of matrix i, and each quad of lanes gets one row of each.
static void load_matrices(void *const lanes[WARP]) {
    for (int matrix = 0; matrix < 4; matrix++) {
        unsigned banks = 0;
        for (int row = 0; row < SIDE; row++) {
            const MatrixLoad *naming = lanes[matrix * SIDE + row];
            size_t offset = (size_t)(naming->row - emulate_shared_memory());
            const char *chunk = emulate_shared_at(offset, CHUNK_BYTES);
            banks |= 1U << offset / CHUNK_BYTES % SIDE;
            for (int i = 0; i < QUAD; i++)
                memcpy(&((MatrixLoad *)lanes[row * QUAD + i])->words[matrix],
                       chunk + i * sizeof(uint32_t), sizeof(uint32_t));
        }
        if (banks != (1U << SIDE) - 1)
            emulate_fault("the rows of a matrix share a bank");
    }
}

void emulate_load_matrices(uint32_t words[4], const char *row) {
    emulate_in_warp(load_matrices, &(MatrixLoad){words, row});
}

typedef struct {
    const MatrixShape *shape;
    Bits32 *sums;
    const uint32_t *a, *b;
} Multiplication;

// A row of the left factor, or a column of the right one.
typedef struct {
    double values[MOST_DEPTH];
    int exponents[MOST_DEPTH];
} Line;

static int exponent_of(float value, int least) {
    int exponent = (int)((Bits32){.real = value}.whole >> 23 & 0xff) - 127;
    return value == 0 ? NO_EXPONENT : GREATER(exponent, least);
}

// The lanes of a quad hold the words of one chunk of a line.
static void unpack(Factors factors, Line *line, int chunk, int member, uint32_t word) {
    int first = chunk * QUAD + member;
    for (int i = 0; i < 4 && factors == FACTORS_INT8; i++)
        line->values[4 * first + i] = (int8_t)(word >> 8 * i);
    for (int i = 0; i < 2 && factors != FACTORS_INT8; i++) {
        uint16_t code = (uint16_t)(word >> 16 * i);
        bool brain = factors == FACTORS_BFLOAT16;
        float value = brain ? emulate_from_bfloat16(code) : emulate_from_float16(code);
        line->values[2 * first + i] = value;
        line->exponents[2 * first + i] = exponent_of(value, brain ? -126 : -14);
    }
}

static double power_of_two(int exponent) {
    return (Scalar){.whole = (int64_t)(exponent + 1023) << 52}.wide;
}

static float toward_zero(double value) {
    Bits32 rounded = {.real = (float)value};
    rounded.whole -= fabs(value) < 0x1p128 && fabsf(rounded.real) > fabs(value);
    return rounded.real;
}

// NVIDIA does not document this; Microsoft's MMA-Sim models it so. Products are exact. They and the
// sum so far are aligned to the greatest exponent, and cut off so many bits below it. Their total
// is then cut to float32.
static float add_at_once(float sum, const Line *a, const Line *b, int from, int to, int bits) {
    int top = exponent_of(sum, -126);
    double plain = sum;
    for (int k = from; k < to; k++) {
        top = GREATER(top, a->exponents[k] + b->exponents[k]);
        plain += a->values[k] * b->values[k];
    }
    if (!isfinite(plain))
        return (float)plain;
    double scale = power_of_two(bits - top);
    int64_t units = (int64_t)(sum * scale);
    for (int k = from; k < to; k++)
        units += (int64_t)(a->values[k] * b->values[k] * scale);
    return toward_zero((double)units * power_of_two(top - bits));
}

static void add_products(const MatrixShape *shape, Bits32 *sum, const Line *a, const Line *b) {
    bool hopper = shape->architecture >= 90;
    int at_once = LESSER(hopper ? 16 : 8, shape->depth);
    if (shape->factors == FACTORS_INT8)
        for (int k = 0; k < shape->depth; k++)
            sum->whole += (uint32_t)(int32_t)(a->values[k] * b->values[k]);
    else
        for (int k = 0; k < shape->depth; k += at_once)
            sum->real = add_at_once(sum->real, a, b, k, k + at_once, hopper ? 25 : 24);
}

// Quad q holds rows q and q + 8 of the left factor and of the sums, and column q of the right
// factor. A lane's words go down the rows first, and then along the depth.
static void multiply(void *const lanes[WARP]) {
    const MatrixShape *shape = ((const Multiplication *)lanes[0])->shape;
    int halves = shape->rows / SIDE,
        chunks = shape->depth * (shape->factors == FACTORS_INT8 ? 1 : 2) / CHUNK_BYTES;
    static Line rows[MOST_ROWS], columns[SIDE];
    for (int lane = 0; lane < WARP; lane++) {
        const Multiplication *own = lanes[lane];
        for (int i = 0; i < halves * chunks; i++)
            unpack(shape->factors, &rows[lane / QUAD + i % halves * SIDE], i / halves, lane % QUAD,
                   own->a[i]);
        for (int i = 0; i < chunks; i++)
            unpack(shape->factors, &columns[lane / QUAD], i, lane % QUAD, own->b[i]);
    }
    for (int lane = 0; lane < WARP; lane++)
        for (int i = 0; i < 2 * halves; i++)
            add_products(shape, &((Multiplication *)lanes[lane])->sums[i],
                         &rows[lane / QUAD + i / 2 * SIDE], &columns[lane % QUAD * 2 + i % 2]);
}

void emulate_multiply(const MatrixShape *shape, Bits32 *sums, const uint32_t *a,
                      const uint32_t *b) {
    emulate_in_warp(multiply, &(Multiplication){.shape = shape, .sums = sums, .a = a, .b = b});
}
