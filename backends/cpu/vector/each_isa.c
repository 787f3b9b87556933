// The vector kernels, for whichever instruction set this file is compiled for.
#include "backends/cpu/vector/lanes.h"
#include "backends/cpu/vector/tiles.h"
#include "support/checked.h"

INLINE Reals apply(VectorOp op, Reals a, Reals b) {
    switch (op) {
    case VECTOR_Add: return a + b;
    case VECTOR_Sub: return a - b;
    case VECTOR_Mul: return a * b;
    case VECTOR_Div: return a / b;
    case VECTOR_Min: return pick(is_nan(b), b, at_most(a, b));
    case VECTOR_Max: return pick(is_nan(b), b, at_least(a, b));
    case VECTOR_PRelu: return pick(a < 0, a * b, a);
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

// Whole vectors go through a body that need not ask how many lanes are left.
#define EACH_VECTOR(i, left, count, ...)                               \
    do {                                                               \
        size_t i = 0, end = (count);                                   \
        for (const size_t left = LANES; i + left <= end; i += LANES) { \
            __VA_ARGS__;                                               \
        }                                                              \
        if (i < end) {                                                 \
            const size_t left = end - i;                               \
            __VA_ARGS__;                                               \
        }                                                              \
    } while (0)

static float sum(const float *x, size_t count) {
    Reals total = {0};
    EACH_VECTOR(i, left, count, total += load_some(x + i, left, 0));
    return sum_of_lanes(total);
}

static void softmax(const float *x, float *y, size_t count) {
    Reals peaks = splat(-INFINITY), total = {0};
    EACH_VECTOR(i, left, count, peaks = at_least(peaks, load_some(x + i, left, -INFINITY)));
    float peak = greatest_of_lanes(peaks);
    EACH_VECTOR(i, left, count, {
        Reals term = decay(load_some(x + i, left, -INFINITY) - peak);
        total += term;
        store_some(y + i, left, term);
    });
    float factor = 1 / sum_of_lanes(total);
    map_Mul((Operand){y}, (Operand){&factor, true}, y, count);
}

static void normalize(const RowNorm *norm, const float *x, float *y) {
    size_t count = norm->length;
    const float *scale = norm->scale, *bias = norm->bias;
    float mean = norm->centred ? sum(x, count) / (float)count : 0;
    Reals squares = {0};
    EACH_VECTOR(i, left, count, {
        Reals deviation = load_some(x + i, left, mean) - mean;
        squares += deviation * deviation;
    });
    float factor = 1 / sqrtf(sum_of_lanes(squares) / (float)count + norm->epsilon);
    EACH_VECTOR(i, left, count, {
        Reals scaled = (load_some(x + i, left, 0) - mean) * factor * load_some(scale + i, left, 0);
        store_some(y + i, left, bias ? scaled + load_some(bias + i, left, 0) : scaled);
    });
}

static void weigh(const Stencil *stencil, const float *x, float *y) {
    EACH_VECTOR(i, left, stencil->channels, {
        Reals total = stencil->start ? load_some(stencil->start + i, left, 0) : splat(0);
        for (size_t tap = 0; tap < stencil->area; tap++)
            total += load_some(x + stencil->taps[tap] + i, left, 0) *
                     load_some(stencil->weights + tap * stencil->channels + i, left, 0);
        store_some(y + i, left, total);
    });
}

static void find_range(const float *x, size_t count, float *low, float *high) {
    Reals lows = splat(*low), highs = splat(*high);
    EACH_VECTOR(i, left, count, {
        lows = at_most(lows, load_some(x + i, left, *low));
        highs = at_least(highs, load_some(x + i, left, *high));
    });
    *low = -greatest_of_lanes(-lows);
    *high = greatest_of_lanes(highs);
}

// NaN becomes the least value.
INLINE void store_steps(void *y, size_t count, Reals steps, ByteScale scale) {
    Reals low = splat((float)((scale.is_signed ? INT8_MIN : 0) - scale.zero));
    Ints codes = rounded_bits(at_most(at_least(low, steps), low + 255) + ROUNDER) + scale.zero;
    Octets bytes = __builtin_convertvector(codes, Octets);
    memcpy(y, &bytes, count);
}

static void quantize(const float *x, uint8_t *y, size_t count, ByteScale scale) {
    EACH_VECTOR(i, left, count,
                store_steps(y + i, left, load_some(x + i, left, 0) / scale.scale, scale));
}

INLINE Reals load_sums(const Word *sums, size_t count) {
    return __builtin_convertvector((Ints)load_some(sums, count, 0), Reals);
}

static void requantize(const Word *sums, const float *factors, const float *offsets, uint8_t *y,
                       size_t count, ByteScale scale) {
    EACH_VECTOR(i, left, count, {
        Reals steps = load_sums(sums + i, left) * load_some(factors + i, left, 0);
        store_steps(y + i, left, steps + load_some(offsets + i, left, 0), scale);
    });
}

static void sums_to_floats(Word *sums, size_t count) {
    EACH_VECTOR(i, left, count, store_some(sums + i, left, load_sums(sums + i, left)));
}

static void group_for_nibbles(const float *x, size_t count, NibbleGroup *groups) {
    enum { VECTORS = NIBBLE_GROUP / LANES };
    for (size_t first = 0; first < count; first += NIBBLE_GROUP, groups++) {
        Reals values[VECTORS], peaks = {0}, total = {0};
        UNROLL(8)
        for (size_t i = 0; i < VECTORS; i++) {
            size_t at = first + i * LANES;
            values[i] = at < count ? load_some(x + at, count - at, 0) : splat(0);
            peaks = at_least(peaks, magnitude(values[i]));
        }
        float peak = greatest_of_lanes(peaks);
        UNROLL(8)
        for (size_t i = 0; i < VECTORS; i++) {
            Reals steps = values[i] / (peak > 0 ? peak : 1) * INT8_MAX + ROUNDER;
            Octets bytes = __builtin_convertvector(rounded_bits(steps), Octets);
            memcpy(groups->codes + i * LANES, &bytes, LANES);
            total += steps - ROUNDER;
        }
        groups->scale = peak / INT8_MAX;
        groups->sum = sum_of_lanes(total);
    }
}

static void dequantize(const uint8_t *x, float *y, size_t count, ByteScale scale) {
    int32_t sign_bit = scale.is_signed ? 0x80 : 0;
    EACH_VECTOR(i, left, count, {
        Octets bytes = {0};
        memcpy(&bytes, x + i, left);
        Ints steps = (__builtin_convertvector(bytes, Ints) ^ sign_bit) - (sign_bit + scale.zero);
        store_some(y + i, left, __builtin_convertvector(steps, Reals) * scale.scale);
    });
}

#define MAP_ENTRY(name) map_##name,
const VectorKernels KERNELS_SYMBOL = {
    .isa = KERNELS_ISA,
    .tile_columns = TILE_COLUMNS,
    .wide_columns = WIDE_COLUMNS,
    .largest_in_quads = LARGEST_IN_QUADS,
    .map = {BINARY_VECTOR_OPS(MAP_ENTRY) UNARY_VECTOR_OPS(MAP_ENTRY)},
    .sum = sum,
    .softmax = softmax,
    .normalize = normalize,
    .weigh = weigh,
    .find_range = find_range,
    .quantize = quantize,
    .dequantize = dequantize,
    .requantize = requantize,
    .sums_to_floats = sums_to_floats,
    .group_for_nibbles = group_for_nibbles,
    .multiply = {multiply_floats, multiply_pairs, multiply_quads, multiply_nibbles},
};
