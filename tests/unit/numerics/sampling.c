#include "tests/unit/numerics/sampling.h"

#include "model/tensor.h"
#include "oracle/rounding.h"

enum { SEED = 754 };

int sampler_set_up(void **state) {
    Arena *arena = arena_create(UNLIMITED);
    Sampler *sampler = NEW(arena, Sampler);
    *sampler = (Sampler){arena, .random = g_rand_new_with_seed(SEED)};
    *state = sampler;
    Error error;
    return !(profile_load(arena, "default", &sampler->profiles[DEFAULT_PROFILE], &error) &&
             profile_load(arena, "strict", &sampler->profiles[STRICT_PROFILE], &error));
}

int sampler_tear_down(void **state) {
    Sampler *sampler = *state;
    g_rand_free(sampler->random);
    arena_destroy(sampler->arena);
    mpfr_free_cache();
    return 0;
}

int draw_below(Sampler *sampler, int limit) { return g_rand_int_range(sampler->random, 0, limit); }

uint64_t draw_bits(Sampler *sampler) {
    uint64_t upper = g_rand_int(sampler->random);
    return upper << 32 | g_rand_int(sampler->random);
}

#define DRAW_FROM(sampler, array) (array)[draw_below(sampler, COUNT_OF(array))]

const Arithmetic *draw_float_arithmetic(Sampler *sampler) {
    static const ElementType TYPES[] = {TYPE_FLOAT16, TYPE_BFLOAT16, TYPE_FLOAT32, TYPE_FLOAT64};
    const Profile *profile = DRAW_FROM(sampler, sampler->profiles);
    return &profile->arithmetic[DRAW_FROM(sampler, TYPES)];
}

const Arithmetic *draw_integer_arithmetic(Sampler *sampler) {
    static const ElementType TYPES[] = {TYPE_INT8, TYPE_UINT8, TYPE_INT32, TYPE_INT64, TYPE_UINT64};
    return &sampler->profiles[DEFAULT_PROFILE]->arithmetic[DRAW_FROM(sampler, TYPES)];
}

static Number draw_special(Sampler *sampler, ElementType type) {
    const TypeFacts *facts = type_facts(type);
    Number normal = ldexpl(1, facts->least_exponent);
    Number least = ldexpl(normal, 1 - facts->precision);
    Number specials[] = {0, 0.5, 1, 2, 3, M_PI_2, least, normal, facts->largest, INFINITY};
    Number value = DRAW_FROM(sampler, specials);
    return round_to_type(type, draw_below(sampler, 2) ? value : -value);
}

Number draw_value(Sampler *sampler, ElementType type) {
    switch (draw_below(sampler, 3)) {
    case 0: return round_to_type(type, g_rand_double_range(sampler->random, -8, 8));
    case 1: return draw_special(sampler, type);
    default: break;
    }
    Number value = number_from_bits(type, draw_bits(sampler) >> (64 - type_facts(type)->bits));
    return isnan(value) ? 0 : value;
}

Cell draw_cell(Sampler *sampler, const Arithmetic *math) {
    Number value = draw_value(sampler, math->type), other = value;
    int kind = draw_below(sampler, 4);
    if (kind == 0)
        other = draw_value(sampler, math->type);
    if (kind == 1)
        other = round_to_type(math->type, value * 0.97L);
    Cell cell = cell_range(value, LESSER(value, other), GREATER(value, other));
    cell.signed_zero = kind == 2;
    cell = cell_flush(math, cell);
    if (math->integer || draw_below(sampler, 8))
        return cell;
    return draw_below(sampler, 2) ? cell_nan() : cell_union(cell, cell_nan());
}

Number draw_member(Sampler *sampler, const Arithmetic *math, Cell cell) {
    if (!cell_has_numbers(cell) || (cell.nan && !draw_below(sampler, 4)))
        return NAN;
    if (cell.signed_zero)
        return cell.nominal;
    Number between = cell.low + (cell.high - cell.low) * g_rand_double(sampler->random);
    Number candidates[] = {cell.low, cell.high, round_to_type(math->type, between),
                           draw_value(sampler, math->type), 0};
    Number member = DRAW_FROM(sampler, candidates);
    member = cell_spans(cell, member) ? member : cell.low;
    return member == 0 && draw_below(sampler, 2) ? -member : member;
}

Number flushed(const Arithmetic *math, Number value) {
    return math->flushes && fabsl(value) < math->least_normal ? 0 : value;
}

bool cell_holds(Cell cell, Number value) {
    if (isnan(value))
        return cell.nan;
    return cell.ends_only ? value == cell.low || value == cell.high : cell_spans(cell, value);
}

bool cell_holds_rounded(const Arithmetic *math, Cell cell, Number exact) {
    Number rounded = round_to_float(math->type, exact);
    bool by_float32 =
        math->type == TYPE_FLOAT64 || (cell_holds(cell, (float)exact) &&
                                       cell_holds(cell, round_to_float(math->type, (float)exact)));
    return by_float32 && cell_holds(cell, rounded) && cell_holds(cell, flushed(math, rounded)) &&
           cell_holds(cell, (double)exact);
}

const char *show_cell(Sampler *sampler, Cell cell) {
    return arena_format(sampler->arena, "[%.21Lg, %.21Lg]%s", cell.low, cell.high,
                        cell.nan ? " or nan" : "");
}
