// The product kernels of every instruction set that this machine has, against plain C. Buffers
// have their exact size, so that AddressSanitizer sees any access past the end.
#include "backends/cpu/vector/kernels.h"
#include "support/checked.h"

#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

extern const VectorKernels SIXTEEN_LANE_KERNELS;
static const VectorKernels *kernels;
static Arena *arena;
static GRand *generator;

typedef union {
    Word word;
    float real;
    int32_t integer;
    int16_t pair[2];
    uint8_t left[4];
    int8_t right[4];
} Element;

static int between(int low, int high) { return g_rand_int_range(generator, low, high + 1); }

static int often_extreme(int low, int high) {
    int wide = between(2 * low - high, 2 * high - low);
    return CLAMP(wide, low, high);
}

// Floats are small whole numbers, so that their sums are exact.
static Element *random_elements(size_t count, Terms terms, bool left) {
    Element *x = NEW_ARRAY(arena, Element, count);
    int most = kernels->largest_in_quads;
    for (Element *each = x; each < x + count; each++) {
        for (int i = 0; i < 2 && terms == TERMS_PAIRS; i++)
            each->pair[i] = (int16_t)between(-255, 255);
        for (int i = 0; i < 4 && terms == TERMS_QUADS; i++)
            each->left[i] = (uint8_t)(left ? often_extreme(0, UINT8_MAX)
                                           : often_extreme(-most, MIN(most, INT8_MAX)));
        if (terms == TERMS_FLOATS)
            each->real = (float)between(-99, 99);
    }
    return x;
}

static double term(Terms terms, Element a, Element b) {
    double sum = terms == TERMS_FLOATS ? a.real * b.real : 0;
    for (int i = 0; i < 2 && terms == TERMS_PAIRS; i++)
        sum += a.pair[i] * b.pair[i];
    for (int i = 0; i < 4 && terms == TERMS_QUADS; i++)
        sum += a.left[i] * b.right[i];
    return sum;
}

static double number(Terms terms, Element x) {
    return terms == TERMS_FLOATS ? x.real : (double)x.integer;
}

static void check_strip(Terms terms, size_t rows, size_t columns, bool wide) {
    enum { RUN = 5, DEPTH = 2 * RUN, LINE = DEPTH + 3 };
    static const size_t RUNS[] = {0, RUN + 3};
    size_t width = wide ? kernels->wide_columns : kernels->tile_columns;
    size_t panels = (columns + width - 1) / width;
    bool finishes = terms == TERMS_FLOATS && columns % 2;
    bool resumes = terms == TERMS_FLOATS && columns % 3 == 0;
    const Element *a = random_elements(rows * LINE, terms, true);
    const Element *b = random_elements(panels * DEPTH * width, terms, false);
    const Element *addend = random_elements(rows * columns, TERMS_FLOATS, true);
    Element *start = NEW_ARRAY(arena, Element, columns);
    Element *c = NEW_ARRAY(arena, Element, rows * columns);
    memcpy(c, addend, rows * columns * sizeof *c);
    for (size_t j = 0; j < columns; j++)
        start[j] = terms == TERMS_FLOATS ? (Element){.real = (float)j} : (Element){(Word)j};
    Strip strip = {.rows = rows,
                   .columns = columns,
                   .runs = RUNS,
                   .run_count = 2,
                   .run_length = RUN,
                   .panels = &b->word,
                   .panel_stride = DEPTH * width,
                   .wide = wide,
                   .resumes = resumes,
                   .start = &start->word,
                   .addend = finishes ? &addend->real : NULL,
                   .rectifies = finishes,
                   .c = &c->word,
                   .c_stride = columns};
    for (size_t i = 0; i < rows; i++)
        strip.a[i] = &a[i * LINE].word;
    kernels->multiply[terms](&strip);
    for (size_t at = 0; at < rows * columns; at++) {
        size_t j = at % columns;
        double sum = (double)j + (resumes ? addend[at].real : 0);
        for (size_t k = 0; k < DEPTH; k++)
            sum += term(terms, a[at / columns * LINE + RUNS[k / RUN] + k % RUN],
                        b[(j / width * DEPTH + k) * width + j % width]);
        assert_true(number(terms, c[at]) == (finishes ? fmax(sum + addend[at].real, 0) : sum));
    }
}

static void strips(void **state) {
    for (Terms terms = TERMS_FLOATS; terms < TERMS_NIBBLES; terms++)
        for (size_t rows = 1; rows <= TILE_ROWS; rows++)
            for (size_t columns = 1; columns <= 2 * kernels->wide_columns + 2; columns++)
                for (int wide = 0; wide <= (terms == TERMS_FLOATS); wide++)
                    check_strip(terms, rows, columns, wide);
}

// Each group of the left has the peak 127 and whole numbers, so its codes are exact.
static void check_nibbles(size_t rows, bool has_zero_points) {
    enum { GROUPS = 2, LENGTH = GROUPS * NIBBLE_GROUP - 3, CODE_ROWS = NIBBLE_GROUP / 8 };
    size_t width = kernels->tile_columns, group_words = (CODE_ROWS + 1 + has_zero_points) * width;
    Element *b = NEW_ARRAY(arena, Element, GROUPS * group_words);
    Element *c = NEW_ARRAY(arena, Element, rows * width);
    for (size_t i = 0; i < GROUPS * group_words; i++)
        b[i] = i % group_words < CODE_ROWS * width ? (Element){g_rand_int(generator)}
                                                   : (Element){.real = (float)between(1, 15)};
    Strip strip = {.rows = rows,
                   .columns = width,
                   .run_length = GROUPS,
                   .panels = &b->word,
                   .has_zero_points = has_zero_points,
                   .c = &c->word,
                   .c_stride = width};
    float *a = NEW_ARRAY(arena, float, rows *LENGTH);
    for (size_t i = 0; i < rows * LENGTH; i++)
        a[i] = (float)(i % LENGTH % NIBBLE_GROUP ? between(-INT8_MAX, INT8_MAX) : INT8_MAX);
    for (size_t i = 0; i < rows; i++) {
        NibbleGroup *groups = NEW_ARRAY(arena, NibbleGroup, GROUPS);
        kernels->group_for_nibbles(a + i * LENGTH, LENGTH, groups);
        strip.a[i] = (const Word *)groups;
    }
    kernels->multiply[TERMS_NIBBLES](&strip);
    for (size_t at = 0; at < rows * width; at++) {
        double sum = 0;
        for (size_t k = 0; k < LENGTH; k++) {
            const Element *group = b + k / NIBBLE_GROUP * group_words + at % width;
            int code = group[k % NIBBLE_GROUP / 8 * width].left[k % 4] >> k % 8 / 4 * 4 & 15;
            double zero = has_zero_points ? group[(CODE_ROWS + 1) * width].real : 8;
            sum += a[at / width * LENGTH + k] * (code - zero) * group[CODE_ROWS * width].real;
        }
        assert_true(c[at].real == sum);
    }
}

static void nibbles(void **state) {
    for (size_t rows = 1; rows <= NIBBLE_TILE_ROWS; rows++) {
        check_nibbles(rows, false);
        check_nibbles(rows, true);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(strips), cmocka_unit_test(nibbles)};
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
