// The inner loops of matrix products, as a part of vector/each_isa.c. A tile is a few rows by two
// vectors, or by four where there are 32 registers. Its `terms`, `rows` and `vectors` are constants
// wherever they are passed, so its sums stay in registers.
#pragma once

#include "backends/cpu/vector/lanes.h"

enum { TILE_VECTORS = 2, TILE_COLUMNS = TILE_VECTORS * LANES };
enum { WIDE_VECTORS = LANES == 16 ? 4 : TILE_VECTORS, WIDE_COLUMNS = WIDE_VECTORS * LANES };

typedef Reals Sums[TILE_ROWS][WIDE_VECTORS];

#define EACH_SUM                           \
    UNROLL(6)                              \
    for (size_t i = 0; i < TILE_ROWS; i++) \
    UNROLL(4) for (size_t j = 0; j < WIDE_VECTORS; j++) if (i < rows && j < vectors)

INLINE Bits repeat_word(const void *word) { return *(const Word *)word + (Bits){0}; }

INLINE void add_term(Terms terms, size_t rows, size_t vectors, const Word *const *lines, size_t k,
                     const Word *panel, Sums sums) {
    EACH_SUM {
        Bits left = repeat_word(lines[i] + k), right = (Bits)load(panel + j * LANES);
        if (terms == TERMS_FLOATS)
            sums[i][j] += (Reals)left * (Reals)right;
        else if (terms == TERMS_PAIRS)
            sums[i][j] = (Reals)add_pairs((Bits)sums[i][j], left, right);
        else
            sums[i][j] = (Reals)add_quads((Bits)sums[i][j], left, right);
        // Integers may be regrouped, and a compiler that does so runs out of registers.
        if (terms != TERMS_FLOATS)
            SETTLE(sums[i][j]);
    }
}

INLINE void fetch_ahead(const Strip *strip, uintptr_t *ahead) {
    prefetch(*ahead);
    *ahead += strip->ahead_step;
}

INLINE void add_runs(Terms terms, size_t rows, size_t vectors, const Strip *strip,
                     const Word *panel, uintptr_t *ahead, Sums sums) {
    enum { STRIDE = 4 };
    const Word *lines[TILE_ROWS];
    UNROLL(6)
    for (size_t i = 0; i < TILE_ROWS; i++)
        lines[i] = strip->a[i];
    for (size_t run = 0; run < strip->run_count; run++) {
        size_t k = strip->runs[run], end = k + strip->run_length;
        for (; k + STRIDE <= end; k += STRIDE) {
            UNROLL(4)
            for (size_t step = 0; step < STRIDE; step++, panel += vectors * LANES) {
                UNROLL(2)
                for (size_t word = 0; word < vectors * LANES; word += FETCH_WORDS)
                    if (step * vectors * LANES % FETCH_WORDS == 0)
                        fetch_ahead(strip, ahead);
                add_term(terms, rows, vectors, lines, k + step, panel, sums);
            }
        }
        UNROLL(1)
        for (; k < end; k++, panel += vectors * LANES)
            add_term(terms, rows, vectors, lines, k, panel, sums);
    }
}

// The 16 products that a half lane takes from one group are at most 15 * 127 each, so they fit.
INLINE void add_groups(size_t rows, const Strip *strip, const Word *panel, uintptr_t *ahead,
                       Sums sums) {
    enum { CODE_ROWS = NIBBLE_GROUP / 8 };
    const size_t vectors = TILE_VECTORS;
    for (size_t k = 0; k < strip->run_length; k++) {
        HalfBits halves[TILE_ROWS][TILE_VECTORS];
        EACH_SUM { halves[i][j] = (HalfBits){0}; }
        UNROLL(8)
        for (size_t quad = 0; quad < NIBBLE_GROUP / 4; quad++) {
            if (quad * TILE_COLUMNS % FETCH_WORDS == 0)
                fetch_ahead(strip, ahead);
            EACH_SUM {
                const NibbleGroup *group = (const NibbleGroup *)strip->a[i] + k;
                Bits codes = (Bits)load(panel + quad / 2 * TILE_COLUMNS + j * LANES);
                halves[i][j] += multiply_bytes(codes >> quad % 2 * 4 & 0x0f0f0f0f,
                                               repeat_word(group->codes + 4 * quad));
                SETTLE(halves[i][j]);
            }
        }
        const Word *scales = panel + (size_t)CODE_ROWS * TILE_COLUMNS;
        panel = scales + (size_t)TILE_COLUMNS * (1 + strip->has_zero_points);
        Reals zeros[TILE_VECTORS] = {splat(8), splat(8)};
        if (strip->has_zero_points)
            memcpy(zeros, scales + TILE_COLUMNS, sizeof zeros);
        EACH_SUM {
            const NibbleGroup *group = (const NibbleGroup *)strip->a[i] + k;
            Reals steps = __builtin_convertvector((Ints)add_halves((Bits){0}, halves[i][j]), Reals);
            sums[i][j] += (steps - zeros[j] * group->sum) * group->scale * load(scales + j * LANES);
        }
    }
}

INLINE void multiply_tiles(Terms terms, size_t rows, size_t vectors, const Strip *strip) {
    bool real = terms == TERMS_FLOATS || terms == TERMS_NIBBLES;
    const Word *panel = strip->panels;
    uintptr_t ahead = strip->ahead;
    for (size_t at = 0; at + vectors * LANES <= strip->columns; at += vectors * LANES) {
        Word *c = strip->c + at;
        size_t stride = strip->c_stride;
        Sums sums;
        EACH_SUM { sums[i][j] = splat(0); }
        if (!real && strip->start)
            EACH_SUM { sums[i][j] = load(strip->start + at + j * LANES); }
        if (terms == TERMS_FLOATS && strip->resumes)
            EACH_SUM { sums[i][j] = load(c + i * stride + j * LANES); }
        if (terms == TERMS_FLOATS && !strip->resumes)
            EACH_SUM { __builtin_prefetch(c + i * stride + j * LANES, 1); }
        if (real && strip->addend)
            EACH_SUM { __builtin_prefetch(strip->addend + at + i * strip->c_stride + j * LANES); }
        if (terms == TERMS_NIBBLES)
            add_groups(rows, strip, panel, &ahead, sums);
        else
            add_runs(terms, rows, vectors, strip, panel, &ahead, sums);
        // It may stand for a later Add. Taken first, it could overflow where that would not.
        if (real && strip->start)
            EACH_SUM { sums[i][j] += load(strip->start + at + j * LANES); }
        if (real && strip->addend)
            EACH_SUM { sums[i][j] += load(strip->addend + at + i * stride + j * LANES); }
        if (real && strip->rectifies)
            EACH_SUM { sums[i][j] = at_least(sums[i][j], splat(0)); }
        EACH_SUM { store(c + i * stride + j * LANES, sums[i][j]); }
        panel += strip->panel_stride;
    }
}

// The columns that do not fill a tile go through one that has room for them.
static void multiply_rest(void (*kernel)(const Strip *), size_t width, const Strip *strip) {
    size_t count = strip->columns % width, done = strip->columns - count;
    Word c[TILE_ROWS][WIDE_COLUMNS], start[WIDE_COLUMNS] = {0};
    float addend[TILE_ROWS][WIDE_COLUMNS];
    Strip whole = *strip;
    whole.columns = width;
    whole.c_stride = WIDE_COLUMNS;
    whole.panels += done / width * strip->panel_stride;
    whole.c = strip->resumes ? memset(c, 0, sizeof c) : c[0];
    for (size_t i = 0; i < strip->rows && strip->resumes; i++)
        memcpy(c[i], strip->c + done + i * strip->c_stride, count * sizeof(Word));
    if (strip->start)
        whole.start = memcpy(start, strip->start + done, count * sizeof(Word));
    if (strip->addend)
        whole.addend = memset(addend, 0, sizeof addend);
    for (size_t i = 0; i < strip->rows && strip->addend; i++)
        memcpy(addend[i], strip->addend + done + i * strip->c_stride, count * sizeof(Word));
    kernel(&whole);
    for (size_t i = 0; i < strip->rows; i++)
        memcpy(strip->c + done + i * strip->c_stride, c[i], count * sizeof(Word));
}

INLINE void multiply(Terms terms, size_t vectors, void (*self)(const Strip *), const Strip *strip) {
    if (strip->rows == 1)
        multiply_tiles(terms, 1, vectors, strip);
    else if (strip->rows == 2)
        multiply_tiles(terms, 2, vectors, strip);
    else if (strip->rows == 3)
        multiply_tiles(terms, 3, vectors, strip);
    else if (strip->rows == 4 || terms == TERMS_NIBBLES)
        multiply_tiles(terms, 4, vectors, strip);
    else if (strip->rows == 5)
        multiply_tiles(terms, 5, vectors, strip);
    else
        multiply_tiles(terms, TILE_ROWS, vectors, strip);
    if (strip->columns % (vectors * LANES))
        multiply_rest(self, vectors * LANES, strip);
}

static void multiply_floats(const Strip *strip) {
    if (WIDE_COLUMNS > TILE_COLUMNS && strip->wide)
        multiply(TERMS_FLOATS, WIDE_VECTORS, multiply_floats, strip);
    else
        multiply(TERMS_FLOATS, TILE_VECTORS, multiply_floats, strip);
}
static void multiply_pairs(const Strip *strip) {
    multiply(TERMS_PAIRS, TILE_VECTORS, multiply_pairs, strip);
}
static void multiply_quads(const Strip *strip) {
    multiply(TERMS_QUADS, TILE_VECTORS, multiply_quads, strip);
}
static void multiply_nibbles(const Strip *strip) {
    multiply(TERMS_NIBBLES, TILE_VECTORS, multiply_nibbles, strip);
}
