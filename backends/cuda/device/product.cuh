// Products of matrices, and convolutions as such. A block makes one tile of the result, and each of
// its warps holds a part of that in registers, laid out as the tensor cores want it.
//
// The block goes along the depth in steps of four chunks. The rows and columns of a step fill one
// stage of a ring in shared memory, and later steps are on their way while it is multiplied.
#pragma once

#include "backends/cuda/device/conversion.cuh"

enum {
    LINE_BYTES = STEP_CHUNKS * CHUNK_BYTES,
    FRAGMENT_ROWS = 16,
    FRAGMENT_COLUMNS = 8,
    MOST_DOWN = 4,   // fragments of a warp
    MOST_ACROSS = 8, // likewise
    MOST_PASSES = 4, // of the block's threads over the lines of a stage
    BAND_TILES = 8,
};

// Compute 75 has no asynchronous copies, and only 64 KiB of shared memory.
#define STAGES_ON(architecture) ((architecture) < 80 ? 2 : 4)
enum { STAGES = STAGES_ON(ARCHITECTURE) };

// Each kernel passes a constant, so that all loops unroll and all arrays become registers.
typedef struct {
    Factors factors;
    int rows, columns, threads;
    int down, across; // the fragments of a warp
} Tiling;

typedef Bits32 Sums[MOST_DOWN][MOST_ACROSS][4];

typedef struct {
    int batch, split, row, column;
} Corner;

// Blocks that run at once fill a band of rows column by column, so they share what is in the cache.
DEVICE Corner corner_of_block(const ProductWork *work, Tiling tiling) {
    unsigned down = (unsigned)(work->rows + tiling.rows - 1) / tiling.rows,
             across = (unsigned)(work->columns + tiling.columns - 1) / tiling.columns;
    unsigned matrix = blockIdx.x / (down * across), tile = blockIdx.x % (down * across);
    unsigned top = tile / (BAND_TILES * across) * BAND_TILES, in_band = tile - top * across,
             height = down - top < BAND_TILES ? down - top : (unsigned)BAND_TILES;
    Corner corner = {.batch = (int)(matrix % work->batches),
                     .split = (int)(matrix / work->batches),
                     .row = (int)(top + in_band % height) * tiling.rows,
                     .column = (int)(in_band / height) * tiling.columns};
    return corner;
}

// A line is a row or a column. The exchange of chunks puts any eight lines in different banks.
DEVICE int place_in_stage(int line, int chunk) {
    return line * LINE_BYTES + (chunk ^ (line >> 1 & (STEP_CHUNKS - 1))) * CHUNK_BYTES;
}

DEVICE int at_most(int value, int limit) { return value < limit ? value : limit; }

// What one thread copies: the same chunk of a few lines in each step. Lines past the edge repeat
// the last, since their sums are never stored.
typedef struct {
    const char *a, *b;
    int row, column, place;
    int chunk, end;           // along the whole depth
    int tap, within;          // the same, as a tap and a chunk of it
    int step_taps, step_rest; // what a step adds to those
    int sources[MOST_PASSES]; // read a step ahead, to hide the wait
} Loader;

DEVICE void find_sources(const ProductWork *work, Tiling tiling, Loader *loader) {
    int stride = tiling.threads / STEP_CHUNKS;
    const int32_t *of_tap = work->sources + at_most(loader->tap, work->taps - 1) * work->rows;
    UNROLLED
    for (int pass = 0; pass < tiling.rows / stride; pass++)
        loader->sources[pass] = of_tap[at_most(loader->row + pass * stride, work->rows - 1)];
}

DEVICE Loader begin_loading(const ProductWork *work, Tiling tiling, Corner corner) {
    int line = (int)threadIdx.x / STEP_CHUNKS, own = (int)threadIdx.x % STEP_CHUNKS,
        first = corner.split * work->steps * STEP_CHUNKS, stride = tiling.threads / STEP_CHUNKS;
    Loader loader = {.a = work->a + corner.batch * work->a_batch_bytes,
                     .b = work->b + corner.batch * work->b_batch_bytes,
                     .row = corner.row + line,
                     .column = corner.column + line,
                     .place = place_in_stage(line, own),
                     .chunk = first + own,
                     .end =
                         at_most(first + work->steps * STEP_CHUNKS, work->taps * work->tap_chunks),
                     .tap = (first + own) / work->tap_chunks,
                     .within = (first + own) % work->tap_chunks,
                     .step_taps = STEP_CHUNKS / work->tap_chunks,
                     .step_rest = STEP_CHUNKS % work->tap_chunks};
    UNROLLED
    for (int pass = 0; pass < tiling.rows / stride; pass++)
        loader.sources[pass] = at_most(loader.row + pass * stride, work->rows - 1);
    if (work->sources)
        find_sources(work, tiling, &loader);
    return loader;
}

// Past the end of the depth it fills the stage with zeros.
DEVICE void load_step(const ProductWork *work, Tiling tiling, Loader *loader, char *stage) {
    int stride = tiling.threads / STEP_CHUNKS, a_bytes = work->tap_chunks * CHUNK_BYTES,
        b_bytes = work->taps * a_bytes;
    bool inside = loader->chunk < loader->end;
    char *target = stage + loader->place;
    UNROLLED
    for (int pass = 0; pass < tiling.rows / stride; pass++) {
        int source = loader->sources[pass];
        bool filled = tiling.factors == FACTORS_INT8 && source < 0 && work->padding;
        const char *row = filled ? work->padding : loader->a + (int64_t)source * a_bytes;
        copy_chunk(target + pass * stride * LINE_BYTES, row + loader->within * CHUNK_BYTES,
                   inside && (source >= 0 || filled));
    }
    UNROLLED
    for (int pass = 0; pass < tiling.columns / stride; pass++) {
        int column = at_most(loader->column + pass * stride, work->columns - 1);
        copy_chunk(target + (tiling.rows + pass * stride) * LINE_BYTES,
                   loader->b + (int64_t)column * b_bytes + loader->chunk * CHUNK_BYTES, inside);
    }
    commit_copies();
    loader->chunk += STEP_CHUNKS;
    loader->within += loader->step_rest;
    bool carries = loader->within >= work->tap_chunks;
    loader->within -= carries ? work->tap_chunks : 0;
    loader->tap += loader->step_taps + carries;
    if (work->sources)
        find_sources(work, tiling, loader);
}

// Where in the tile this warp's part begins.
DEVICE int row_of_warp(Tiling tiling) {
    int rows = tiling.down * FRAGMENT_ROWS;
    return (int)threadIdx.x / WARP % (tiling.rows / rows) * rows;
}

DEVICE int column_of_warp(Tiling tiling) {
    int warps_down = tiling.rows / (tiling.down * FRAGMENT_ROWS);
    return (int)threadIdx.x / WARP / warps_down * tiling.across * FRAGMENT_COLUMNS;
}

// A lane's sums in a fragment: this row and the eighth below it, in this column and the next.
DEVICE int row_of_lane(Tiling tiling) { return row_of_warp(tiling) + (int)threadIdx.x % WARP / 4; }
DEVICE int column_of_lane(Tiling tiling) {
    return column_of_warp(tiling) + (int)threadIdx.x % 4 * 2;
}

// Half a step of a warp's rows and columns.
typedef struct {
    uint32_t a[MOST_DOWN][4], b[MOST_ACROSS / 2][4];
} Fragments;

DEVICE void load_fragments(Tiling tiling, Fragments *fragments, const char *stage, int half) {
    int lane = (int)threadIdx.x % WARP;
    const char *a = stage + place_in_stage(row_of_warp(tiling) + lane % 16, 2 * half + lane / 16),
               *b = stage +
                    place_in_stage(tiling.rows + column_of_warp(tiling) + lane / 16 * 8 + lane % 8,
                                   2 * half + lane / 8 % 2);
    UNROLLED
    for (int i = 0; i < tiling.down; i++)
        load_matrices(fragments->a[i], a + i * FRAGMENT_ROWS * LINE_BYTES);
    UNROLLED
    for (int j = 0; j < tiling.across / 2; j++)
        load_matrices(fragments->b[j], b + j * 2 * FRAGMENT_COLUMNS * LINE_BYTES);
}

// Back and forth, so that each product shares an operand with the one before.
DEVICE void multiply_on_tensor_cores(Tiling tiling, Sums sums, const Fragments *fragments) {
    UNROLLED
    for (int i = 0; i < tiling.down; i++) {
        UNROLLED
        for (int turn = 0; turn < tiling.across; turn++) {
            int j = i % 2 ? tiling.across - 1 - turn : turn;
            multiply_fragments(tiling.factors, sums[i][j], fragments->a[i],
                               &fragments->b[j / 2][j % 2 * 2]);
        }
    }
}

typedef struct __attribute__((aligned(CHUNK_BYTES))) {
    float at[4];
} Floats4;

// Tensor cores would cut float32 to 11 bits, so each lane makes its own sums.
DEVICE void multiply_floats(Tiling tiling, Sums sums, const char *stage) {
    ROLLED
    for (int chunk = 0; chunk < STEP_CHUNKS; chunk++) {
        const char *a = stage + place_in_stage(row_of_lane(tiling), chunk),
                   *b = stage + place_in_stage(tiling.rows + column_of_lane(tiling), chunk);
        Floats4 rows[2 * MOST_DOWN];
        UNROLLED
        for (int i = 0; i < 2 * tiling.down; i++)
            rows[i] = *(const Floats4 *)(a + i * 8 * LINE_BYTES);
        UNROLLED
        for (int j = 0; j < 2 * tiling.across; j++) {
            Floats4 column = *(const Floats4 *)(b + (j / 2 * 8 + j % 2) * LINE_BYTES);
            UNROLLED
            for (int i = 0; i < 2 * tiling.down; i++) {
                float *sum = &sums[i / 2][j / 2][i % 2 * 2 + j % 2].real;
                *sum = fmaf(rows[i].at[0], column.at[0], *sum);
                *sum = fmaf(rows[i].at[1], column.at[1], *sum);
                *sum = fmaf(rows[i].at[2], column.at[2], *sum);
                *sum = fmaf(rows[i].at[3], column.at[3], *sum);
            }
        }
    }
}

DEVICE void add_bias(const ProductWork *work, Tiling tiling, Corner corner, Sums sums) {
    const float *bias = work->bias + (int64_t)corner.batch * work->columns;
    UNROLLED
    for (int j = 0; j < 2 * tiling.across; j++) {
        int column = corner.column + column_of_lane(tiling) + j / 2 * FRAGMENT_COLUMNS + j % 2;
        float term = bias[at_most(column, work->columns - 1)];
        UNROLLED
        for (int i = 0; i < 2 * tiling.down; i++)
            sums[i / 2][j / 2][i % 2 * 2 + j % 2].real += term;
    }
}

typedef struct __attribute__((aligned(8))) {
    Bits32 first, second;
} SumPair;

DEVICE uint32_t narrowed(Factors factors, Bits32 sum) {
    return factors == FACTORS_FLOAT16 ? to_float16(sum.real) : to_bfloat16(sum.real);
}

DEVICE void store_sums(const ProductWork *work, Tiling tiling, Corner corner, Sums sums,
                       bool narrows) {
    int pitch = (work->columns + 1) / 2, row = corner.row + row_of_lane(tiling),
        pair = (corner.column + column_of_lane(tiling)) / 2;
    int64_t first =
        ((int64_t)(corner.split * work->batches + corner.batch) * work->rows + row) * pitch + pair;
    UNROLLED
    for (int i = 0; i < 2 * tiling.down; i++) {
        UNROLLED
        for (int j = 0; j < tiling.across; j++) {
            SumPair both = {sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]};
            int64_t at = first + (int64_t)i * 8 * pitch + j * 4;
            if (row + i * 8 >= work->rows || pair + j * 4 >= pitch)
                continue;
            if (narrows)
                ((uint32_t *)work->c)[at] = narrowed(tiling.factors, both.first) |
                                            narrowed(tiling.factors, both.second) << 16;
            else
                ((SumPair *)work->c)[at] = both;
        }
    }
}

// One barrier in each step does two jobs: this stage has arrived, and the last is free again.
// Fragments are loaded half a step before their use, so the tensor cores work across the barrier.
DEVICE void multiply_tile(const ProductWork *work, Tiling tiling) {
    int stage_bytes = (tiling.rows + tiling.columns) * LINE_BYTES;
    bool floats = tiling.factors == FACTORS_FLOAT32;
    char *ring = shared_memory();
    Corner corner = corner_of_block(work, tiling);
    Loader loader = begin_loading(work, tiling, corner);
    Sums sums = {{{{0}}}};
    Fragments early, late = {{{0}}};
    ROLLED
    for (int stage = 0; stage < STAGES - 1; stage++)
        load_step(work, tiling, &loader, ring + stage * stage_bytes);
    ROLLED
    for (unsigned step = 0; step < (unsigned)work->steps; step++) {
        const char *stage = ring + step % STAGES * stage_bytes;
        await_copies(STAGES - 2);
        __syncthreads();
        if (!floats)
            load_fragments(tiling, &early, stage, 0);
        if (!floats && step)
            multiply_on_tensor_cores(tiling, sums, &late);
        if (!floats)
            load_fragments(tiling, &late, stage, 1);
        load_step(work, tiling, &loader, ring + (step + STAGES - 1) % STAGES * stage_bytes);
        if (floats)
            multiply_floats(tiling, sums, stage);
        else
            multiply_on_tensor_cores(tiling, sums, &early);
    }
    if (!floats)
        multiply_on_tensor_cores(tiling, sums, &late);
    await_copies(0);
    if (tiling.factors != FACTORS_INT8 && work->bias && !corner.split)
        add_bias(work, tiling, corner, sums);
    if (!floats && tiling.factors != FACTORS_INT8 && work->narrows)
        store_sums(work, tiling, corner, sums, true);
    else
        store_sums(work, tiling, corner, sums, false);
}

enum { SMALL_THREADS = 128, LARGE_THREADS = 256 };

// The host sends no bfloat16 to compute 75, which has no tensor cores for it.
#define TILE_KERNEL(name, FACTORS, SIZE, DOWN, ACROSS)                \
    BOUNDED_KERNEL(name, ProductWork, SIZE##_THREADS) {               \
        Tiling tiling = {.factors = (FACTORS),                        \
                         .rows = SIZE##_TILE_ROWS,                    \
                         .columns = SIZE##_TILE_COLUMNS,              \
                         .threads = SIZE##_THREADS,                   \
                         .down = (DOWN),                              \
                         .across = (ACROSS)};                         \
        if (ARCHITECTURE >= 80 || tiling.factors != FACTORS_BFLOAT16) \
            multiply_tile(work, tiling);                              \
    }
#define TILE_KERNELS(type, FACTORS)                          \
    TILE_KERNEL(multiply_small_##type, FACTORS, SMALL, 2, 4) \
    TILE_KERNEL(multiply_large_##type, FACTORS, LARGE, 4, 8)

TILE_KERNELS(float32, FACTORS_FLOAT32)
TILE_KERNELS(float16, FACTORS_FLOAT16)
TILE_KERNELS(bfloat16, FACTORS_BFLOAT16)
TILE_KERNELS(int8, FACTORS_INT8)
