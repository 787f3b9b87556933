#include "backends/cuda/emulator/tensor_cores.h"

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

// One for each column.
typedef float Reals __attribute__((vector_size(SIDE * sizeof(float))));
typedef int32_t Wholes __attribute__((vector_size(SIDE * sizeof(int32_t))));

// By depth, and then by line: a row of the left factor, or a column of the right one.
typedef struct {
    union {
        float significands[MOST_DEPTH][MOST_ROWS]; // a byte is its own
        Reals significand_vectors[MOST_DEPTH][2];
    };
    union {
        int32_t exponents[MOST_DEPTH][MOST_ROWS];
        Wholes exponent_vectors[MOST_DEPTH][2];
    };
    bool special; // it holds an infinity or NaN
} Factor;

// The lanes of a quad hold the words of one chunk of a line.
static void unpack(Factors factors, Factor *factor, int line, int word_of_line, uint32_t word) {
    int fraction_bits = factors == FACTORS_FLOAT16 ? 10 : 7, top = 0x7fff >> fraction_bits;
    float unit = factors == FACTORS_FLOAT16 ? 0x1p-10F : 0x1p-7F;
    for (int i = 0; i < 4 && factors == FACTORS_INT8; i++)
        factor->significands[4 * word_of_line + i][line] = (int8_t)(word >> 8 * i);
    for (int i = 0; i < 2 && factors != FACTORS_INT8; i++, word >>= 16) {
        int field = (int)(word >> fraction_bits) & top,
            fraction = (int)word & ((1 << fraction_bits) - 1);
        float size = (float)fraction * unit + (float)(field > 0);
        if (field == top) {
            size = fraction ? NAN : INFINITY;
            factor->special = true;
        }
        factor->significands[2 * word_of_line + i][line] = word & 0x8000 ? -size : size;
        factor->exponents[2 * word_of_line + i][line] =
            word & 0x7fff ? GREATER(field, 1) - top / 2 : NO_EXPONENT;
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

// The products of one row with all columns, over a part of the depth.
typedef struct {
    const Factor *a, *b;
    int row, from, to;
} Terms;

// An infinity or NaN in a line decides each sum that the line has a part in.
static void add_specials(Terms terms, Bits32 *sums[SIDE]) {
    for (int k = terms.from; k < terms.to; k++) {
        for (int column = 0; column < SIDE; column++) {
            float product = terms.a->significands[k][terms.row] * terms.b->significands[k][column];
            if (!isfinite(product))
                sums[column]->real += product;
        }
    }
}

// NVIDIA does not document this; Microsoft's MMA-Sim models it so. Products are exact. They and the
// sum so far are aligned to the greatest exponent, and cut off so many bits below it. Their total
// is then cut to float32.
static void add_floats(Terms terms, Bits32 *sums[SIDE], int bits) {
    const Factor *a = terms.a, *b = terms.b;
    Wholes top = {0}, units[2] = {0}; // one would overflow
    if (a->special || b->special)
        add_specials(terms, sums);
    for (int column = 0; column < SIDE; column++)
        top[column] = GREATER((int)(sums[column]->whole >> 23 & 0xff), 1) - 127;
    for (int k = terms.from; k < terms.to; k++) {
        Wholes exponent = a->exponents[k][terms.row] + b->exponent_vectors[k][0];
        top += (exponent - top) & (exponent > top);
    }
    for (int k = terms.from; k < terms.to; k++) {
        Wholes biased = a->exponents[k][terms.row] + b->exponent_vectors[k][0] - top + (bits + 127);
        Reals term = a->significands[k][terms.row] * b->significand_vectors[k][0] *
                     (Reals)((biased & (biased > 100)) << 23);
        Wholes finite = ((Wholes)term & INT32_MAX) < 0x7f800000;
        units[k % 2] += __builtin_convertvector((Reals)((Wholes)term & finite), Wholes);
    }
    for (int column = 0; column < SIDE; column++) {
        float *sum = &sums[column]->real;
        if (!isfinite(*sum))
            continue;
        int64_t total = (int64_t)(*sum * power_of_two(bits - top[column])) + units[0][column] +
                        units[1][column];
        *sum = toward_zero((double)total * power_of_two(top[column] - bits));
    }
}

// So few products of bytes add up exactly in float32.
static void add_bytes(Terms terms, Bits32 *sums[SIDE]) {
    Reals total = {0};
    for (int k = terms.from; k < terms.to; k++)
        total += terms.a->significands[k][terms.row] * terms.b->significand_vectors[k][0];
    for (int column = 0; column < SIDE; column++)
        sums[column]->whole += (uint32_t)(int32_t)total[column];
}

// Quad q holds rows q and q + 8 of the left factor and of the sums, and column q of the right
// factor. A lane's words go down the rows first, and then along the depth.
static void multiply(void *const lanes[WARP]) {
    static Factor a, b;
    const MatrixShape *shape = ((const Multiplication *)lanes[0])->shape;
    bool bytes = shape->factors == FACTORS_INT8, hopper = shape->architecture >= 90;
    int halves = shape->rows / SIDE, chunks = shape->depth * (bytes ? 1 : 2) / CHUNK_BYTES,
        at_once = bytes || hopper ? shape->depth : 8;
    a.special = b.special = false;
    for (int lane = 0; lane < WARP; lane++) {
        const Multiplication *own = lanes[lane];
        for (int chunk = 0; chunk < chunks; chunk++) {
            for (int half = 0; half < halves; half++)
                unpack(shape->factors, &a, lane / QUAD + half * SIDE, chunk * QUAD + lane % QUAD,
                       own->a[chunk * halves + half]);
            unpack(shape->factors, &b, lane / QUAD, chunk * QUAD + lane % QUAD, own->b[chunk]);
        }
    }
    for (int row = 0; row < shape->rows; row++) {
        Bits32 *sums[SIDE];
        for (int column = 0; column < SIDE; column++)
            sums[column] = &((Multiplication *)lanes[row % SIDE * QUAD + column / 2])
                                ->sums[row / SIDE * 2 + column % 2];
        for (int k = 0; k < shape->depth; k += at_once) {
            Terms terms = {.a = &a, .b = &b, .row = row, .from = k, .to = k + at_once};
            if (bytes)
                add_bytes(terms, sums);
            else
                add_floats(terms, sums, hopper ? 25 : 24);
        }
    }
}

void emulate_multiply(const MatrixShape *shape, Bits32 *sums, const uint32_t *a,
                      const uint32_t *b) {
    emulate_in_warp(multiply, &(Multiplication){.shape = shape, .sums = sums, .a = a, .b = b});
}
