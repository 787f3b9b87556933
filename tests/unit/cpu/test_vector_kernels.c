// Every vector kernel of every instruction set that this machine has, against plain C. Buffers
// have their exact size, so that AddressSanitizer sees any access past the end.
#include "backends/cpu/vector/kernels.h"
#include "support/checked.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { LONGEST = 35 };

extern const VectorKernels SIXTEEN_LANE_KERNELS;
static const VectorKernels *kernels;
static Arena *arena;
static GRand *generator;

static float *random_floats(size_t count, double bound) {
    float *x = NEW_ARRAY(arena, float, count);
    for (size_t i = 0; i < count; i++)
        x[i] = (float)g_rand_double_range(generator, -bound, bound);
    return x;
}

static void assert_near(float actual, double expected, double ulps, double absolute) {
    bool same = isnan(expected) ? isnan(actual) : actual == (float)expected;
    if (!same && !(fabs(actual - expected) <= ulps * FLT_EPSILON * fabs(expected) + absolute))
        fail_msg("%s: %.9g is not %.9g", kernels->isa, actual, expected);
}

static double plain(VectorOp op, double a, double b) {
    switch (op) {
    case VECTOR_Add: return a + b;
    case VECTOR_Sub: return a - b;
    case VECTOR_Mul: return a * b;
    case VECTOR_Div: return a / b;
    case VECTOR_Min: return isunordered(a, b) ? NAN : fmin(a, b);
    case VECTOR_Max: return isunordered(a, b) ? NAN : fmax(a, b);
    case VECTOR_Relu: return a < 0 ? 0 : a;
    case VECTOR_Neg: return -a;
    case VECTOR_Abs: return fabs(a);
    case VECTOR_Reciprocal: return 1 / a;
    case VECTOR_Sqrt: return sqrt(a);
    case VECTOR_Exp: return exp(a);
    case VECTOR_Sigmoid: return 1 / (1 + exp(-a));
    case VECTOR_Tanh: return tanh(a);
    case VECTOR_Erf: return erf(a);
    default: return a * erfc(-a * M_SQRT1_2) / 2;
    }
}

static void check_map(VectorOp op, Operand a, Operand b, size_t count) {
    float *y = NEW_ARRAY(arena, float, count);
    kernels->map[op](a, b, y, count);
    for (size_t i = 0; i < count; i++)
        assert_near(y[i], plain(op, a.data[a.repeats ? 0 : i], b.data[b.repeats ? 0 : i]),
                    op < VECTOR_Exp ? 0 : 3, op == VECTOR_Gelu ? 1e-7 : 2 * FLT_TRUE_MIN);
}

static void maps(void **state) {
    static const float SPECIAL[] = {0,       -0.F,     INFINITY, -INFINITY, NAN,
                                    FLT_MAX, -FLT_MAX, FLT_MIN,  88.7F,     -103};
    static const double BOUNDS[] = {1e-20, 0.01, 1.5, 6, 120};
    for (VectorOp op = 0; op < VECTOR_NONE; op++) {
        check_map(op, (Operand){SPECIAL}, (Operand){SPECIAL + 1}, COUNT_OF(SPECIAL) - 1);
        check_map(op, (Operand){SPECIAL + 1}, (Operand){SPECIAL}, COUNT_OF(SPECIAL) - 1);
        for (size_t i = 0; i < COUNT_OF(BOUNDS); i++)
            check_map(op, (Operand){random_floats(4000, BOUNDS[i])}, (Operand){SPECIAL + 8, true},
                      4000);
        for (size_t count = 1; count <= LONGEST; count++)
            check_map(op, (Operand){random_floats(count, 3), count % 3 == 0},
                      (Operand){random_floats(count, 3)}, count);
    }
}

static void rows(void **state) {
    for (size_t count = 1; count <= LONGEST; count++) {
        float *x = random_floats(count, 4), *y = NEW_ARRAY(arena, float, count);
        double sum = 0, exponentials = 0, variance = 0;
        for (size_t i = 0; i < count; i++) {
            sum += x[i];
            exponentials += exp((double)x[i]);
        }
        assert_near(kernels->sum(x, count), sum, 0, 1e-5);
        kernels->softmax(x, y, count);
        double mean = sum / (double)count;
        for (size_t i = 0; i < count; i++) {
            assert_near(y[i], exp((double)x[i]) / exponentials, 8, 0);
            variance += (x[i] - mean) * (x[i] - mean) / (double)count;
        }
        kernels->standardize(x, y, count, 0.25F);
        for (size_t i = 0; i < count; i++)
            assert_near(y[i], (x[i] - mean) / sqrt(variance + 0.25), 4, 1e-6);
    }
}

static void quantization(void **state) {
    for (size_t count = 1; count <= LONGEST; count++) {
        ByteScale scale = {0.5F, 7, count % 2};
        float *x = random_floats(count, 150), *back = NEW_ARRAY(arena, float, count);
        x[count / 2] = 1.25F;
        x[0] = count % 3 ? INFINITY : NAN;
        uint8_t *bytes = NEW_ARRAY(arena, uint8_t, count);
        kernels->quantize(x, bytes, count, scale);
        kernels->dequantize(bytes, back, count, scale);
        for (size_t i = 0; i < count; i++) {
            double low = scale.is_signed ? INT8_MIN : 0;
            int expected = (int)fmin(fmax(nearbyint(x[i] * 2.0) + 7, low), low + 255);
            assert_int_equal(bytes[i], (uint8_t)expected);
            assert_near(back[i], (expected - 7) * 0.5, 0, 0);
        }
    }
}

typedef union {
    Word word;
    float real;
    int32_t integer;
    int16_t pair[2];
} Element;

static Element *random_elements(size_t count, bool pairs) {
    Element *x = NEW_ARRAY(arena, Element, count);
    for (size_t i = 0; i < count; i++) {
        for (int half = 0; half < 2; half++)
            x[i].pair[half] = (int16_t)g_rand_int_range(generator, -255, 256);
        if (!pairs)
            x[i].real = x[i].pair[0];
    }
    return x;
}

// `spread` is the distance between columns of b. The product is added twice.
static void check_tile(bool pairs, size_t height, size_t width, size_t spread) {
    enum { DEPTH = 5 };
    Element *a = random_elements(height * DEPTH, pairs), *start = random_elements(height, pairs);
    Element *b = random_elements(DEPTH * width * spread, pairs);
    Element *c = NEW_ARRAY(arena, Element, height * width);
    size_t b_rows[DEPTH], *b_columns = NEW_ARRAY(arena, size_t, width);
    for (size_t k = 0; k < DEPTH; k++)
        b_rows[k] = k * width * spread;
    for (size_t j = 0; j < width; j++)
        b_columns[j] = j * spread;
    Word *panel = NEW_ARRAY(arena, Word, DEPTH * kernels->tile_columns);
    kernels->pack(&b->word, b_rows, DEPTH, b_columns, width, panel);
    Tile tile = {height, width, DEPTH,        &a->word, panel,
                 DEPTH,  width, &start->word, &c->word, {&a->word, &a->word}};
    for (int turn = 0; turn < 2; turn++, tile.start = NULL)
        (pairs ? kernels->tile_of_pairs : kernels->tile_of_floats)(&tile);
    for (size_t at = 0; at < height * width; at++) {
        Element first = start[at / width];
        double sum = pairs ? (double)first.integer : first.real;
        for (size_t k = 0; k < DEPTH; k++) {
            Element x = a[at / width * DEPTH + k], y = b[b_rows[k] + b_columns[at % width]];
            sum += 2.0 * (pairs ? (double)(x.pair[0] * y.pair[0] + x.pair[1] * y.pair[1])
                                : x.real * y.real);
        }
        assert_true((pairs ? (double)c[at].integer : c[at].real) == sum);
    }
}

static void tiles(void **state) {
    for (size_t height = 1; height <= TILE_ROWS; height++)
        for (size_t width = 1; width <= kernels->tile_columns; width++)
            for (size_t variant = 0; variant < 4; variant++)
                check_tile(variant % 2, height, width, 1 + variant / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(maps), cmocka_unit_test(rows),
                                       cmocka_unit_test(quantization), cmocka_unit_test(tiles)};
    arena = arena_create(UNLIMITED);
    generator = g_rand_new_with_seed(1);
    int failures = 0;
    for (size_t i = 0; (kernels = cpu_vector_choice(i)); i++)
        failures += cmocka_run_group_tests_name(kernels->isa, tests, NULL, NULL);
    kernels = &SIXTEEN_LANE_KERNELS;
    failures += cmocka_run_group_tests_name(kernels->isa, tests, NULL, NULL);
    g_rand_free(generator);
    arena_destroy(arena);
    return failures;
}
