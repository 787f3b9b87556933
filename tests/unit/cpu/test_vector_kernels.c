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
    case VECTOR_PRelu: return a < 0 ? a * b : a;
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
        const float *scale = random_floats(count, 1), *bias = random_floats(count, 1);
        kernels->normalize(&(RowNorm){count, 0.25F, true, scale, bias}, x, y);
        for (size_t i = 0; i < count; i++)
            assert_near(y[i], (x[i] - mean) / sqrt(variance + 0.25) * scale[i] + bias[i], 4, 1e-6);
        kernels->normalize(&(RowNorm){count, 0.25F, false, scale}, x, y);
        for (size_t i = 0; i < count; i++)
            assert_near(y[i], x[i] / sqrt(variance + mean * mean + 0.25) * scale[i], 4, 1e-6);
        float low = 1, high = 1, least = 1, greatest = 1;
        kernels->find_range(x, count, &low, &high);
        for (size_t i = 0; i < count; i++) {
            least = fminf(least, x[i]);
            greatest = fmaxf(greatest, x[i]);
        }
        assert_true(low == least && high == greatest);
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

static void stencils(void **state) {
    for (size_t count = 1; count <= LONGEST; count++) {
        const size_t taps[] = {0, 2 * count};
        const float *x = random_floats(3 * count, 2), *weights = random_floats(2 * count, 2);
        float *start = random_floats(count, 2), *y = NEW_ARRAY(arena, float, count);
        kernels->weigh(&(Stencil){count, 2, taps, weights, start}, x, y);
        for (size_t i = 0; i < count; i++)
            assert_near(y[i], start[i] + x[i] * weights[i] + x[taps[1] + i] * weights[count + i], 4,
                        1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(maps), cmocka_unit_test(rows),
                                       cmocka_unit_test(quantization), cmocka_unit_test(stencils)};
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
