// The emulator's instructions. A kernel and the emulator could share a wrong idea of a layout, so
// here the layouts come from elsewhere: the shapes and strides that CUTLASS's CuTe gives for each.
#include "backends/cuda/emulator/conversions.h"
#include "backends/cuda/emulator/shared_memory.h"
#include "backends/cuda/emulator/tensor_cores.h"
#include "backends/cuda/emulator/threads.h"
#include "model/tensor.h"
#include "support/checked.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

// The digits of a lane and then of a value, lowest first, each with its stride in a column-major
// matrix.
typedef struct {
    int extents[5], strides[5];
} Layout;

static int place_in(Layout layout, int lane, int value) {
    int place = 0, index = value * WARP + lane;
    for (int i = 0; i < 5 && layout.extents[i]; index /= layout.extents[i++])
        place += index % layout.extents[i] * layout.strides[i];
    return place;
}

typedef struct {
    MatrixShape shape;
    Layout a, b, c; // of rows by depth, columns by depth, and rows by columns
} Form;

// clang-format off
#define PAIRS_OF_16 {{4, 8, 2, 2}, {32, 1, 16, 8}}
#define PAIRS_OF_8 {{4, 8, 2}, {16, 1, 8}}
#define QUADS_OF_8 {{4, 8, 4}, {32, 1, 8}}
#define DEEP_PAIRS {{4, 8, 2, 2, 2}, {32, 1, 16, 8, 128}}, {{4, 8, 2, 2}, {16, 1, 8, 64}}
#define DEEP_QUADS {{4, 8, 4, 2, 2}, {64, 1, 16, 8, 256}}, {{4, 8, 4, 2}, {32, 1, 8, 128}}
static const Form FORMS[] = {
    {{FACTORS_FLOAT16, 16, 8, 75}, PAIRS_OF_16, PAIRS_OF_8, PAIRS_OF_16},
    {{FACTORS_INT8, 8, 16, 75}, QUADS_OF_8, QUADS_OF_8, PAIRS_OF_8},
    {{FACTORS_FLOAT16, 16, 16, 80}, DEEP_PAIRS, PAIRS_OF_16},
    {{FACTORS_FLOAT16, 16, 16, 90}, DEEP_PAIRS, PAIRS_OF_16},
    {{FACTORS_BFLOAT16, 16, 16, 90}, DEEP_PAIRS, PAIRS_OF_16},
    {{FACTORS_INT8, 16, 32, 90}, DEEP_QUADS, PAIRS_OF_16},
};
// clang-format on

static float left[16 * 32], right[8 * 32], sums[16 * 8];

static void fill(uint32_t *words, int count, Factors factors, Layout layout, const float *matrix) {
    int bits = factors == FACTORS_INT8 ? 8 : 16;
    ElementType type = bits == 8                    ? TYPE_INT8
                       : factors == FACTORS_FLOAT16 ? TYPE_FLOAT16
                                                    : TYPE_BFLOAT16;
    for (int i = 0; i < count; i++) {
        uint64_t code = number_to_bits(type, matrix[place_in(layout, (int)threadIdx.x, i)]);
        words[i * bits / 32] |= (uint32_t)(code & ((1U << bits) - 1)) << i * bits % 32;
    }
}

static void multiply_in_lane(const void *work) {
    const Form *form = work;
    MatrixShape shape = form->shape;
    bool bytes = shape.factors == FACTORS_INT8;
    uint32_t a[4] = {0}, b[2] = {0};
    Bits32 own[4] = {0};
    fill(a, shape.rows * shape.depth / WARP, shape.factors, form->a, left);
    fill(b, 8 * shape.depth / WARP, shape.factors, form->b, right);
    for (int i = 0; i < shape.rows / 4; i++) {
        float sum = sums[place_in(form->c, (int)threadIdx.x, i)];
        own[i] = bytes ? (Bits32){(uint32_t)(int32_t)sum} : (Bits32){.real = sum};
    }
    emulate_multiply(&shape, own, a, b);
    for (int i = 0; i < shape.rows / 4; i++)
        sums[place_in(form->c, (int)threadIdx.x, i)] =
            bytes ? (float)(int32_t)own[i].whole : own[i].real;
}

static void run_warp(void (*kernel)(const void *), const void *work, size_t shared_bytes) {
    emulate_launch((Launch){.kernel = kernel,
                            .work = work,
                            .blocks = 1,
                            .threads = WARP,
                            .shared_bytes = shared_bytes,
                            .in_step = true});
}

static void fragments_have_the_layouts_of_cute(void **state) {
    for (size_t i = 0; i < COUNT_OF(left); i++)
        left[i] = (float)(i * i % 251) - 125;
    for (size_t i = 0; i < COUNT_OF(right); i++)
        right[i] = (float)(i * i * i % 241) - 120;
    for (const Form *form = FORMS; form < FORMS + COUNT_OF(FORMS); form++) {
        int rows = form->shape.rows;
        for (size_t i = 0; i < COUNT_OF(sums); i++)
            sums[i] = (float)i;
        run_warp(multiply_in_lane, form, 0);
        for (int i = 0; i < rows * 8; i++) {
            float expected = (float)i;
            for (int k = 0; k < form->shape.depth; k++)
                expected += left[k * rows + i % rows] * right[k * 8 + i / rows];
            assert_true(sums[i] == expected);
        }
    }
}

// Lane i names the words from 4i on, wherever they lie. Word j of lane i is then word i + 32j.
static void load_in_lane(const void *work) {
    uint32_t lane = threadIdx.x, words[4] = {4 * lane, 4 * lane + 1, 4 * lane + 2, 4 * lane + 3};
    char *row = emulate_shared_at((size_t)(lane * 5 % WARP) * CHUNK_BYTES, CHUNK_BYTES);
    emulate_load_matrices(words, memcpy(row, words, sizeof words));
    for (uint32_t i = 0; i < 4; i++)
        sums[lane + i * WARP] = (float)words[i];
}

static void matrices_load_as_in_cute(void **state) {
    run_warp(load_in_lane, NULL, (size_t)WARP * CHUNK_BYTES);
    for (int i = 0; i < 4 * WARP; i++)
        assert_int_equal((int)sums[i], i);
}

// The start plus so many times the product.
static float tensor_sum(const Form *form, float start, int count, float a, float b) {
    for (int k = 0; k < form->shape.depth; k++) {
        left[k * 16] = k < count ? a : 0;
        right[k * 8] = k < count ? b : 0;
    }
    sums[0] = start;
    run_warp(multiply_in_lane, form, 0);
    return sums[0];
}

static void sums_are_cut_and_not_rounded(void **state) {
    const Form *ampere = &FORMS[2], *hopper = &FORMS[3];
    assert_true(tensor_sum(hopper, 1, 1, 0x1.cp-12F, 0x1p-12F) == 1);
    assert_true(tensor_sum(hopper, -1, 1, -0x1.cp-12F, 0x1p-12F) == -1);
    // Terms that a chain of FMAs would lose one by one count together, if the adder is so wide.
    assert_true(tensor_sum(ampere, 1, 2, 0x1p-12F, 0x1p-12F) == 1 + 0x1p-23F);
    assert_true(tensor_sum(ampere, 1, 4, 0x1p-12F, 0x1p-13F) == 1);
    assert_true(tensor_sum(hopper, 1, 4, 0x1p-12F, 0x1p-13F) == 1 + 0x1p-23F);
    assert_true(tensor_sum(hopper, 1, 16, 0x1p-13F, 0x1p-13F) == 1);
    assert_true(tensor_sum(hopper, 0, 1, 0x1p-24F, 0x1p-24F) == 0x1p-48F);
    assert_true(tensor_sum(hopper, 0, 16, 0x1.ffcp0F, 0x1.ffcp0F) == 16 * 0x1.ffcp0F * 0x1.ffcp0F);
    assert_true(tensor_sum(hopper, 1, 2, -INFINITY, 2) == -INFINITY);
    assert_true(isnan(tensor_sum(hopper, 1, 1, INFINITY, 0)));
}

static float copied[3];

static void copy_in_lane(const void *work) {
    float *target = (float *)emulate_shared_at((size_t)threadIdx.x * CHUNK_BYTES, CHUNK_BYTES);
    emulate_copy_chunk((char *)target, work, true);
    emulate_commit_copies();
    copied[0] = *target;
    emulate_await_copies(1);
    copied[1] = *target;
    emulate_await_copies(0);
    copied[2] = *target;
}

static void a_copy_arrives_only_when_it_is_awaited(void **state) {
    static const _Alignas(CHUNK_BYTES) float SOURCE[4] = {7};
    run_warp(copy_in_lane, SOURCE, (size_t)WARP * CHUNK_BYTES);
    assert_true(copied[0] != 7 && copied[1] != 7 && copied[2] == 7);
}

// Each value stays, and a tie with the next goes to the even code.
static void check_rounding(ElementType type, uint16_t infinity, uint16_t (*narrow)(float)) {
    for (uint16_t code = 0; code < infinity; code++) {
        float value = (float)number_from_bits(type, code),
              step = code + 1 < infinity ? (float)number_from_bits(type, code + 1) - value
                                         : value - (float)number_from_bits(type, code - 1),
              tie = value + step / 2;
        assert_int_equal(narrow(-value), code | 0x8000);
        assert_int_equal(narrow(nextafterf(tie, 0)), code);
        assert_int_equal(narrow(tie), code + code % 2);
        assert_int_equal(narrow(nextafterf(tie, INFINITY)), code + 1);
        assert_true(type != TYPE_FLOAT16 || emulate_from_float16(code) == value);
    }
}

static void narrow_floats_round_to_even(void **state) {
    check_rounding(TYPE_FLOAT16, 0x7c00, emulate_to_float16);
    check_rounding(TYPE_BFLOAT16, 0x7f80, emulate_to_bfloat16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fragments_have_the_layouts_of_cute),
        cmocka_unit_test(matrices_load_as_in_cute),
        cmocka_unit_test(sums_are_cut_and_not_rounded),
        cmocka_unit_test(a_copy_arrives_only_when_it_is_awaited),
        cmocka_unit_test(narrow_floats_round_to_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
