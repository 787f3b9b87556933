// The set of each operation on cells holds its result for any members of its operands' sets.
#include "oracle/functions.h"
#include "oracle/rounding.h"
#include "tests/unit/numerics/sampling.h"

// Enough for the product of any two elements to be exact.
enum { PRECISION = 128 };

typedef struct {
    const char *name;
    Cell (*on_cells)(const Arithmetic *math, Cell a, Cell b);
    int (*exact)(mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t rounding);
    bool floats_only;
} Operation;

// Defines NAME_of_cells and exact_NAME, which ignore their second operand.
#define UNARY(name, expression)                                                        \
    static Cell name##_of_cells(const Arithmetic *math, Cell a, Cell b) {              \
        return cell_##name(math, a);                                                   \
    }                                                                                  \
    static int exact_##name(mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t to) { \
        return expression;                                                             \
    }

#define COMPARISON(name, predicate)                                                    \
    static int exact_##name(mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t to) { \
        return mpfr_set_ui(y, predicate(a, b) != 0, to);                               \
    }

UNARY(negate, mpfr_neg(y, a, to))
UNARY(abs, mpfr_abs(y, a, to))
UNARY(square, mpfr_sqr(y, a, to))
UNARY(reciprocal, mpfr_ui_div(y, 1, a, to))
COMPARISON(less, mpfr_less_p)
COMPARISON(less_or_equal, mpfr_lessequal_p)
COMPARISON(equal, mpfr_equal_p)

static const Operation OPERATIONS[] = {
    {"add", cell_add, mpfr_add},
    {"subtract", cell_subtract, mpfr_sub},
    {"multiply", cell_multiply, mpfr_mul},
    {"divide", cell_divide, mpfr_div},
    {"min", cell_min, mpfr_min},
    {"max", cell_max, mpfr_max},
    {"negate", negate_of_cells, exact_negate},
    {"abs", abs_of_cells, exact_abs},
    {"square", square_of_cells, exact_square},
    {"less", cell_less, exact_less},
    {"less_or_equal", cell_less_or_equal, exact_less_or_equal},
    {"equal", cell_equal, exact_equal},
    {"reciprocal", reciprocal_of_cells, exact_reciprocal, .floats_only = true},
    {"pow", cell_pow, mpfr_pow, .floats_only = true},
};

static Number exact_result(const Operation *operation, bool whole, Number a, Number b) {
    MPFR_DECL_INIT(first, PRECISION);
    MPFR_DECL_INIT(second, PRECISION);
    MPFR_DECL_INIT(result, PRECISION);
    mpfr_set_ld(first, a, MPFR_RNDN);
    mpfr_set_ld(second, b, MPFR_RNDN);
    operation->exact(result, first, second, MPFR_RNDN);
    if (whole)
        mpfr_trunc(result, result);
    return mpfr_get_ld(result, MPFR_RNDN);
}

static void check_members(Sampler *sampler, const Operation *operation, const Arithmetic *math) {
    Cell a = draw_cell(sampler, math), b = draw_cell(sampler, math);
    Cell y = operation->on_cells(math, a, b);
    Number first = draw_member(sampler, math, a), second = draw_member(sampler, math, b);
    Number exact = exact_result(operation, math->integer, first, second);
    bool held = math->integer ? cell_holds(y, exact) : cell_holds_rounded(math, y, exact);
    if (math->integer && !(exact >= math->lowest && exact <= math->largest))
        held = y.open;
    else if (math->integer && cell_is_exact(a) && cell_is_exact(b))
        held = cell_is(y, exact) && y.nominal == exact;
    if (!held || !cell_holds(y, y.nominal))
        fail_msg("%s of %s %s and %s is %.21Lg in %s, but %La and %La give %.21Lg", operation->name,
                 type_name(math->type), show_cell(sampler, a), show_cell(sampler, b), y.nominal,
                 show_cell(sampler, y), first, second, exact);
}

static void float_sets_hold_the_result_of_any_members(void **state) {
    for (size_t i = 0; i < 8000 * COUNT_OF(OPERATIONS); i++)
        check_members(*state, &OPERATIONS[i % COUNT_OF(OPERATIONS)], draw_float_arithmetic(*state));
}

static void integers_are_exact_or_open(void **state) {
    for (size_t i = 0; i < 2000 * COUNT_OF(OPERATIONS); i++) {
        const Operation *operation = &OPERATIONS[i % COUNT_OF(OPERATIONS)];
        if (!operation->floats_only)
            check_members(*state, operation, draw_integer_arithmetic(*state));
    }
}

static void ordinary_operands_give_tight_sets(void **state) {
    Sampler *sampler = *state;
    for (size_t i = 0; i < 500 * COUNT_OF(OPERATIONS); i++) {
        const Operation *operation = &OPERATIONS[i % COUNT_OF(OPERATIONS)];
        const Arithmetic *math = draw_float_arithmetic(sampler);
        Number a = round_to_float(math->type, g_rand_double_range(sampler->random, 0.25, 8));
        Number b = round_to_float(math->type, g_rand_double_range(sampler->random, -4, -0.25));
        Cell y = operation->on_cells(math, cell_exact(a), cell_exact(b));
        if (!cell_is_tight(math->type, y))
            fail_msg("%s of %s %La and %La is %s", operation->name, type_name(math->type), a, b,
                     show_cell(sampler, y));
    }
}

static const Arithmetic *by_default(void **state, ElementType type) {
    return &((Sampler *)*state)->profiles[DEFAULT_PROFILE]->arithmetic[type];
}

static void only_exact_results_are_points(void **state) {
    const Arithmetic *math = by_default(state, TYPE_FLOAT64);
    Cell odd = cell_exact(1 + DBL_EPSILON);
    assert_true(cell_is(cell_add(math, cell_exact(1), cell_exact(0.5)), 1.5));
    assert_true(cell_is(cell_multiply(math, odd, cell_exact(2)), 2 * odd.low));
    assert_true(cell_is(cell_divide(math, cell_exact(3), cell_exact(4)), 0.75));
    assert_true(cell_holds(cell_add(math, cell_exact(1), cell_exact(1e-40)), odd.low));
    assert_false(cell_is_exact(cell_multiply(math, odd, odd)));
}

static void a_zero_of_unknown_sign_has_two_poles(void **state) {
    const Arithmetic *math = by_default(state, TYPE_FLOAT32);
    Cell pole = cell_divide(math, cell_exact(2), cell_exact(0));
    assert_true(cell_holds(pole, INFINITY) && cell_holds(pole, -INFINITY));
    assert_false(cell_holds(pole, 1) || pole.nan);
    assert_false(cell_holds(cell_divide(math, cell_nan(), cell_exact(0)), INFINITY));
}

static void openness_spreads(void **state) {
    const Arithmetic *math = by_default(state, TYPE_FLOAT32);
    Cell open = cell_open(&RULE_NAN_ORDER, 1);
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++) {
        Cell y = OPERATIONS[i].on_cells(math, open, cell_exact(2));
        assert_true(y.open && y.rule == &RULE_NAN_ORDER);
    }
    Cell either = cell_select(open, cell_exact(0.5), cell_exact(1.5));
    assert_true(either.open && cell_holds(cell_map_rising(either, floorl), 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLED_TEST(float_sets_hold_the_result_of_any_members),
        SAMPLED_TEST(integers_are_exact_or_open),
        SAMPLED_TEST(ordinary_operands_give_tight_sets),
        SAMPLED_TEST(only_exact_results_are_points),
        SAMPLED_TEST(a_zero_of_unknown_sign_has_two_poles),
        SAMPLED_TEST(openness_spreads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
