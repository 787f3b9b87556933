// The set of a sum holds what a runtime gets in any order, at any width, with or without FMA.
#include "oracle/rounding.h"
#include "oracle/sum.h"
#include "tests/unit/numerics/sampling.h"

enum { MOST_TERMS = 12, TRIALS = 15000 };

// One way in which a runtime may add.
typedef struct {
    const Arithmetic *math;
    ElementType accumulator;
    bool flushes;
} Adder;

static Adder draw_adder(Sampler *sampler) {
    const Arithmetic *math = draw_float_arithmetic(sampler);
    bool narrow = type_facts(math->type)->bits == 16;
    bool must_widen = narrow && math->sum_unit < FLT_EPSILON;
    ElementType wider = narrow ? TYPE_FLOAT32 : TYPE_FLOAT64;
    ElementType accumulator = must_widen || draw_below(sampler, 2) ? wider : math->type;
    return (Adder){math, accumulator, accumulator == math->type && draw_below(sampler, 2)};
}

static Number accumulated(const Adder *adder, Number value) {
    Number rounded = round_to_float(adder->accumulator, value);
    return adder->flushes ? flushed(adder->math, rounded) : rounded;
}

// Adds two random terms until one is left, which can give any tree of additions.
static Number add_in_any_order(Sampler *sampler, const Adder *adder, Number *terms, int count) {
    while (count > 1) {
        int taken = draw_below(sampler, count);
        Number term = terms[taken];
        terms[taken] = terms[--count];
        Number *other = &terms[draw_below(sampler, count)];
        *other = accumulated(adder, *other + term);
    }
    return accumulated(adder, terms[0]);
}

// Mostly of one scale, so that the terms cancel, overflow or underflow together.
static Cell draw_term(Sampler *sampler, const Arithmetic *math, Number scale) {
    if (!draw_below(sampler, 8))
        return draw_cell(sampler, math);
    Number value = scale * g_rand_double_range(sampler->random, -1, 1);
    Cell term = cell_flush(math, cell_exact(round_to_float(math->type, value)));
    term.nan |= !draw_below(sampler, 16);
    return term;
}

static void check_total(Sampler *sampler, const Adder *adder, Cell set, Number total) {
    if (!cell_holds(set, total) || !cell_holds(set, round_to_float(adder->math->type, total)))
        fail_msg("a total of %s in %s is %.21Lg, outside %s", type_name(adder->math->type),
                 type_name(adder->accumulator), total, show_cell(sampler, set));
}

static void sums_hold_any_order(void **state) {
    Sampler *sampler = *state;
    for (int trial = 0; trial < TRIALS; trial++) {
        Adder adder = draw_adder(sampler);
        Number scale = draw_value(sampler, adder.math->type), terms[MOST_TERMS] = {0};
        int count = 1 + draw_below(sampler, MOST_TERMS);
        Sum sum = sum_begin(adder.math);
        for (int i = 0; i < count; i++) {
            Cell term = draw_term(sampler, adder.math, scale);
            sum_add(&sum, term);
            terms[i] = draw_member(sampler, adder.math, term);
        }
        check_total(sampler, &adder, sum_end(&sum),
                    add_in_any_order(sampler, &adder, terms, count));
    }
}

static void means_hold_division_first_or_last(void **state) {
    Sampler *sampler = *state;
    for (int trial = 0; trial < TRIALS; trial++) {
        Adder adder = draw_adder(sampler);
        Number scale = draw_value(sampler, adder.math->type), terms[MOST_TERMS] = {0};
        int count = 1 + draw_below(sampler, MOST_TERMS);
        Number first = draw_below(sampler, 2) ? count : 1, last = count / first;
        Sum sum = sum_begin(adder.math);
        for (int i = 0; i < count; i++) {
            Cell term = draw_term(sampler, adder.math, scale);
            sum_add(&sum, term);
            terms[i] = accumulated(&adder, draw_member(sampler, adder.math, term) / first);
        }
        Number total = add_in_any_order(sampler, &adder, terms, count);
        check_total(sampler, &adder, sum_end_mean(&sum, count), accumulated(&adder, total / last));
    }
}

static void products_hold_fusion_and_a_folded_addend(void **state) {
    Sampler *sampler = *state;
    for (int trial = 0; trial < TRIALS; trial++) {
        Adder adder = draw_adder(sampler);
        const Arithmetic *math = adder.math;
        Number scale = sqrtl(fabsl(draw_value(sampler, math->type)));
        Cell addend = draw_below(sampler, 2) ? cell_exact(0) : draw_term(sampler, math, 1000);
        Number total = draw_member(sampler, math, addend);
        bool fused = draw_below(sampler, 2);
        Sum sum = sum_begin(math);
        for (int left = 1 + draw_below(sampler, MOST_TERMS); left; left--) {
            Cell a = draw_term(sampler, math, scale), b = draw_term(sampler, math, scale);
            sum_add_product(&sum, a, b);
            Number product = draw_member(sampler, math, a);
            product *= draw_member(sampler, math, b);
            total = accumulated(&adder, total + (fused ? product : accumulated(&adder, product)));
        }
        check_total(sampler, &adder, cell_add(math, sum_end(&sum), addend), total);
    }
}

static Cell sum_of(const Arithmetic *math, const Number *terms, size_t count) {
    Sum sum = sum_begin(math);
    for (size_t i = 0; i < count; i++)
        sum_add(&sum, cell_exact(terms[i]));
    return sum_end(&sum);
}

#define SUM_OF(math, ...) sum_of(math, (Number[]){__VA_ARGS__}, COUNT_OF(((Number[]){__VA_ARGS__})))

static void sums_allow_no_more_than_they_must(void **state) {
    const Profile *profile = ((Sampler *)*state)->profiles[DEFAULT_PROFILE];
    const Arithmetic *real = &profile->arithmetic[TYPE_FLOAT32];
    assert_true(cell_is_tight(TYPE_FLOAT32, SUM_OF(real, 1.5, -2.25, 3, 7)));
    assert_true(cell_is(SUM_OF(real, 0, 3, 0), 3));
    assert_true(cell_is(SUM_OF(real, 1, INFINITY, -5), INFINITY));
    assert_false(cell_has_numbers(SUM_OF(real, 1, INFINITY, -INFINITY)));
    assert_false(cell_has_numbers(SUM_OF(real, 1, NAN)));
}

static void integer_sums_are_open_if_any_order_overflows(void **state) {
    const Profile *profile = ((Sampler *)*state)->profiles[DEFAULT_PROFILE];
    const Arithmetic *whole = &profile->arithmetic[TYPE_INT64];
    assert_true(cell_is(SUM_OF(whole, INT64_MAX - 1, -3, 1), INT64_MAX - 3));
    assert_true(SUM_OF(whole, INT64_MAX, -3, 1).open);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLED_TEST(sums_hold_any_order),
        SAMPLED_TEST(means_hold_division_first_or_last),
        SAMPLED_TEST(products_hold_fusion_and_a_folded_addend),
        SAMPLED_TEST(sums_allow_no_more_than_they_must),
        SAMPLED_TEST(integer_sums_are_open_if_any_order_overflows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
