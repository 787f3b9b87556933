// The vector kernels, for whichever instruction set this file is compiled for.
#include "backends/cpu/vector/lanes.h"
#include "support/checked.h"

INLINE Reals apply(VectorOp op, Reals a, Reals b) {
    switch (op) {
    case VECTOR_Add: return a + b;
    case VECTOR_Sub: return a - b;
    case VECTOR_Mul: return a * b;
    case VECTOR_Div: return a / b;
    case VECTOR_Min: return pick(is_nan(b), b, at_most(a, b));
    case VECTOR_Max: return pick(is_nan(b), b, at_least(a, b));
    case VECTOR_Relu: return at_least(a, splat(0));
    case VECTOR_Neg: return -a;
    case VECTOR_Abs: return magnitude(a);
    case VECTOR_Reciprocal: return 1 / a;
    case VECTOR_Sqrt: return square_root(a);
    case VECTOR_Exp: return exponential(a);
    case VECTOR_Sigmoid: return logistic(a);
    case VECTOR_Tanh: return hyperbolic_tangent(a);
    case VECTOR_Erf: return error_function(a);
    default: return gelu(a);
    }
}

INLINE void map(VectorOp op, Operand a, Operand b, float *y, size_t count) {
    if (!cpu_vector_op_is_binary(op))
        b = a;
    // A repeated operand is read from a vector of its own, so that one loop serves every case.
    float a_lanes[LANES], b_lanes[LANES];
    store(a_lanes, splat(*a.data));
    store(b_lanes, splat(*b.data));
    const float *left = a.repeats ? a_lanes : a.data, *right = b.repeats ? b_lanes : b.data;
    size_t left_step = a.repeats ? 0 : LANES, right_step = b.repeats ? 0 : LANES;
    for (; count >= LANES; count -= LANES, left += left_step, right += right_step, y += LANES)
        store(y, apply(op, load(left), load(right)));
    if (count)
        store_some(y, count, apply(op, load_some(left, count, 1), load_some(right, count, 1)));
}

#define DEFINE_MAP(name)                                                   \
    static void map_##name(Operand a, Operand b, float *y, size_t count) { \
        map(VECTOR_##name, a, b, y, count);                                \
    }
BINARY_VECTOR_OPS(DEFINE_MAP)
UNARY_VECTOR_OPS(DEFINE_MAP)

static float sum(const float *x, size_t count) {
    Reals total = {0};
    for (size_t i = 0; i < count; i += LANES)
        total += load_some(x + i, count - i, 0);
    return sum_of_lanes(total);
}

static void softmax(const float *x, float *y, size_t count) {
    Reals peaks = splat(-INFINITY), total = {0};
    for (size_t i = 0; i < count; i += LANES)
        peaks = at_least(peaks, load_some(x + i, count - i, -INFINITY));
    float peak = peaks[0];
    for (int lane = 1; lane < LANES; lane++)
        peak = GREATER(peak, peaks[lane]);
    for (size_t i = 0; i < count; i += LANES) {
        Reals term = decay(load_some(x + i, count - i, -INFINITY) - peak);
        total += term;
        store_some(y + i, count - i, term);
    }
    float factor = 1 / sum_of_lanes(total);
    map_Mul((Operand){y}, (Operand){&factor, true}, y, count);
}

static void standardize(const float *x, float *y, size_t count, float epsilon) {
    float mean = sum(x, count) / (float)count;
    Reals squares = {0};
    for (size_t i = 0; i < count; i += LANES) {
        Reals deviation = load_some(x + i, count - i, mean) - mean;
        squares += deviation * deviation;
    }
    float factor = 1 / sqrtf(sum_of_lanes(squares) / (float)count + epsilon);
    for (size_t i = 0; i < count; i += LANES)
        store_some(y + i, count - i, (load_some(x + i, count - i, mean) - mean) * factor);
}

static void quantize(const float *x, uint8_t *y, size_t count, ByteScale scale) {
    Reals low = splat((float)((scale.is_signed ? INT8_MIN : 0) - scale.zero)), high = low + 255;
    for (size_t i = 0; i < count; i += LANES) {
        Reals steps = load_some(x + i, count - i, 0) / scale.scale;
        steps = at_most(pick(steps > low, steps, low), high);
        Octets bytes = __builtin_convertvector(rounded_bits(steps + ROUNDER) + scale.zero, Octets);
        if (count - i >= LANES)
            memcpy(y + i, &bytes, LANES);
        else
            memcpy(y + i, &bytes, count - i);
    }
}

static void dequantize(const uint8_t *x, float *y, size_t count, ByteScale scale) {
    int32_t sign_bit = scale.is_signed ? 0x80 : 0;
    for (size_t i = 0; i < count; i += LANES) {
        Octets bytes = {0};
        if (count - i >= LANES)
            memcpy(&bytes, x + i, LANES);
        else
            memcpy(&bytes, x + i, count - i);
        Ints steps = (__builtin_convertvector(bytes, Ints) ^ sign_bit) - (sign_bit + scale.zero);
        store_some(y + i, count - i, __builtin_convertvector(steps, Reals) * scale.scale);
    }
}

enum { TILE_VECTORS = 2, TILE_COLUMNS = TILE_VECTORS * LANES };

static void pack_vector(const Word *b, const size_t *rows, size_t depth, const size_t *columns,
                        size_t count, Word *panel) {
    // Spare lanes repeat the first column and are then cleared.
    size_t at[LANES];
    Bits wanted = {0};
    bool adjacent = count >= LANES;
    for (size_t lane = 0; lane < LANES; lane++) {
        at[lane] = columns[lane < count ? lane : 0];
        wanted[lane] = lane < count ? UINT32_MAX : 0;
        adjacent = adjacent && at[lane] == columns[0] + lane;
    }
    for (size_t k = 0; k < depth && adjacent; k++)
        store(panel + k * TILE_COLUMNS, load(b + rows[k] + at[0]));
    // The windows of an image's row end within a vector, and go on in the next row.
    size_t turn = 1;
    while (turn < LANES && at[turn] == at[0] + turn)
        turn++;
    bool two_runs = !adjacent && count >= LANES && at[turn] >= at[0] + turn;
    Ints in_first = {0};
    for (size_t lane = 0; lane < LANES && two_runs; lane++) {
        in_first[lane] = -(lane < turn);
        two_runs = lane < turn || at[lane] == at[turn] + lane - turn;
    }
    for (size_t k = 0; k < depth && two_runs; k++)
        store(panel + k * TILE_COLUMNS,
              pick(in_first, load(b + rows[k] + at[0]), load(b + rows[k] + at[turn] - turn)));
    for (size_t k = 0; k < depth && !adjacent && !two_runs; k++) {
        const Word *row = b + rows[k];
        Bits words = {0};
        UNROLL(16) for (size_t lane = 0; lane < LANES; lane++) words[lane] = row[at[lane]];
        store(panel + k * TILE_COLUMNS, (Reals)(words & wanted));
    }
}

static void pack(const Word *b, const size_t *rows, size_t depth, const size_t *columns,
                 size_t count, Word *panel) {
    bool unbroken = count == TILE_COLUMNS;
    UNROLL(32)
    for (size_t j = 1; j < TILE_COLUMNS; j++)
        unbroken = unbroken && columns[j] == columns[0] + j;
    for (size_t k = 0, first = columns[0]; k < depth && unbroken; k++)
        memcpy(panel + k * TILE_COLUMNS, b + rows[k] + first, TILE_COLUMNS * sizeof *panel);
    for (size_t j = 0; j < count && !unbroken; j += LANES)
        pack_vector(b, rows, depth, columns + j, count - j, panel + j);
}

INLINE Reals repeat_word(const Word *word) { return (Reals)(*word + (Bits){0}); }

#define EACH_SUM                           \
    UNROLL(6)                              \
    for (size_t i = 0; i < TILE_ROWS; i++) \
    UNROLL(2) for (size_t j = 0; j < TILE_VECTORS; j++) if (i < rows && j < vectors)

INLINE void add_terms(bool pairs, size_t rows, size_t vectors, const Word *const *lines,
                      const Word *panel, size_t k, Reals sums[TILE_ROWS][TILE_VECTORS]) {
    EACH_SUM {
        Reals left = repeat_word(lines[i] + k), right = load(panel + k * TILE_COLUMNS + j * LANES);
        sums[i][j] = pairs ? (Reals)add_pairs((Bits)sums[i][j], (Bits)left, (Bits)right)
                           : sums[i][j] + left * right;
    }
}

// The first three arguments are constants, so the sums stay in registers.
INLINE void multiply(bool pairs, size_t rows, size_t vectors, const Tile *tile) {
    enum { STRIDE = 8 };
    Reals sums[TILE_ROWS][TILE_VECTORS];
    const Word *a = tile->a, *panel = tile->panel, *start = tile->start;
    Word *c = tile->c;
    size_t a_stride = tile->a_stride, c_stride = tile->c_stride;
    EACH_SUM { sums[i][j] = start ? repeat_word(start + i) : load(c + i * c_stride + j * LANES); }
    const Word *lines[TILE_ROWS];
    UNROLL(6)
    for (size_t i = 0; i < TILE_ROWS; i++) {
        lines[i] = a + (i < rows ? i : 0) * a_stride;
        // Hidden, so that each row keeps a register and its address is not worked out in the loop.
        __asm__("" : "+r"(lines[i]));
    }
    size_t k = 0, depth = tile->depth;
    for (; k + STRIDE <= depth; k += STRIDE) {
        __builtin_prefetch(tile->upcoming[0] + k, 0, 2);
        __builtin_prefetch(tile->upcoming[1] + k, 0, 2);
        UNROLL(8)
        for (size_t step = 0; step < STRIDE; step++)
            add_terms(pairs, rows, vectors, lines, panel, k + step, sums);
    }
    UNROLL(1)
    for (; k < depth; k++)
        add_terms(pairs, rows, vectors, lines, panel, k, sums);

    EACH_SUM { store(c + i * c_stride + j * LANES, sums[i][j]); }
}

INLINE void multiply_rows(bool pairs, size_t rows, const Tile *tile) {
    if (tile->columns > LANES)
        multiply(pairs, rows, 2, tile);
    else
        multiply(pairs, rows, 1, tile);
}

INLINE void multiply_tile(bool pairs, const Tile *tile) {
    switch (tile->rows) {
    case 1: multiply_rows(pairs, 1, tile); break;
    case 2: multiply_rows(pairs, 2, tile); break;
    case 3: multiply_rows(pairs, 3, tile); break;
    case 4: multiply_rows(pairs, 4, tile); break;
    case 5: multiply_rows(pairs, 5, tile); break;
    default: multiply_rows(pairs, TILE_ROWS, tile);
    }
}

// Columns that do not fill a vector go through a tile that has room for them.
static void multiply_ragged(void (*kernel)(const Tile *), const Tile *tile) {
    Word c[TILE_ROWS][TILE_COLUMNS] = {0};
    Tile whole = *tile;
    whole.columns = tile->columns > LANES ? TILE_COLUMNS : LANES;
    whole.c = c[0];
    whole.c_stride = TILE_COLUMNS;
    for (size_t i = 0; i < tile->rows && !tile->start; i++)
        memcpy(c[i], tile->c + i * tile->c_stride, tile->columns * sizeof(Word));
    kernel(&whole);
    for (size_t i = 0; i < tile->rows; i++)
        memcpy(tile->c + i * tile->c_stride, c[i], tile->columns * sizeof(Word));
}

// A few columns would leave most lanes idle, so here the lanes run along the depth.
static void multiply_narrow(const Tile *tile) {
    enum { SPAN = 256 };
    float column[SPAN];
    for (size_t j = 0; j < tile->columns; j++) {
        Reals sums[TILE_ROWS] = {0};
        for (size_t first = 0; first < tile->depth; first += SPAN) {
            size_t count = LESSER(SPAN, tile->depth - first);
            for (size_t k = 0; k < count; k++)
                memcpy(&column[k], tile->panel + (first + k) * TILE_COLUMNS + j, sizeof(float));
            for (size_t k = 0; k < count; k += LANES) {
                Reals right = load_some(column + k, count - k, 0);
                UNROLL(6)
                for (size_t i = 0; i < TILE_ROWS; i++)
                    sums[i] +=
                        load_some(tile->a + (i < tile->rows ? i : 0) * tile->a_stride + first + k,
                                  count - k, 0) *
                        right;
            }
        }
        for (size_t i = 0; i < tile->rows; i++) {
            float *c = (float *)tile->c + i * tile->c_stride + j;
            *c = (tile->start ? ((const float *)tile->start)[i] : *c) + sum_of_lanes(sums[i]);
        }
    }
}

static void tile_of_floats(const Tile *tile) {
    if (tile->columns <= LANES / 8)
        multiply_narrow(tile);
    else if (tile->columns % LANES)
        multiply_ragged(tile_of_floats, tile);
    else
        multiply_tile(false, tile);
}

static void tile_of_pairs(const Tile *tile) {
    if (tile->columns % LANES)
        multiply_ragged(tile_of_pairs, tile);
    else
        multiply_tile(true, tile);
}

#define MAP_ENTRY(name) map_##name,
const VectorKernels KERNELS_SYMBOL = {
    KERNELS_ISA,
    TILE_COLUMNS,
    {BINARY_VECTOR_OPS(MAP_ENTRY) UNARY_VECTOR_OPS(MAP_ENTRY)},
    sum,
    softmax,
    standardize,
    quantize,
    dequantize,
    pack,
    tile_of_floats,
    tile_of_pairs,
};
