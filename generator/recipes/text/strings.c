// StringConcat and StringSplit.
#include "generator/recipes/drawing.h"

static void draw_concat(Step *step) {
    const Allowed *x = step_operand(step, 0, (Need){0});
    step_operand(step, 1, (Need){.broadcast_with = &x->shape});
}

static void draw_split(Step *step) {
    step_operand(step, 0, (Need){0});
    if (choose_percent(step->choices, 70))
        STEP_ONE_OF(step, "delimiter", "", " ", ",", ",", "a", "  ", "b,", "\u00e9");
    if (choose_percent(step->choices, 50))
        step_int(step, "maxsplit", CHOOSE(step->choices, int64_t, 0, 1, 1, 2, 9, INT64_MAX));
    step->output_count = 2;
}

const Recipe STRINGS_RECIPES[] = {
    {"StringConcat", draw_concat, .percent = 40},
    {"StringSplit", draw_split, .percent = 60},
    {0},
};
