// Recipes for the operators whose output has a size that depends on the values of their input.
#include "generator/recipes/tensor/places.h"

// The length of the axis, or of the flattened input if the axis is left out.
static int64_t draw_optional_axis(Step *step, const Allowed *x) {
    int rank = x->shape.rank;
    if (!rank || (!step_is_fixed(step, "axis") && choose_percent(step->choices, 35)))
        return (int64_t)x->count;
    return x->shape.dims[step_axis(step, "axis", step_any_axis(step, rank), rank)];
}

static void draw_compress(Step *step) {
    int64_t length = draw_optional_axis(step, step_operand(step, 0, (Need){RANKS(1, 0)}));
    if (choose_percent(step->choices, 30))
        length = step_length(step, length);
    step_operand(step, 1, (Need){&SHAPE(length)});
}

static void draw_nonzero(Step *step) { step_operand(step, 0, (Need){RANKS(1, 0)}); }

static void draw_unique(Step *step) {
    // Values repeat only if there are few to choose from.
    Need need = {.domain = choose_percent(step->choices, 30) ? BETWEEN(0, 2) : (Domain){0}};
    draw_optional_axis(step, step_operand(step, 0, need));
    step_flag(step, "sorted", 50);
    step->output_count = CHOOSE(step->choices, size_t, 1, 2, 3, 4, 4, 4);
    if (choose_percent(step->choices, 30))
        step->omitted_outputs = (uint32_t)choose_below(step->choices, 8) << 1;
}

const Recipe FILTERING_RECIPES[] = {
    {"Compress", draw_compress, .percent = 70},
    {"NonZero", draw_nonzero, .percent = 50},
    {"Unique", draw_unique},
    {0},
};
