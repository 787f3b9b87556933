// Clip, whose bounds are attributes before version 11 and inputs from then on.
#include "generator/step.h"

static void draw_bound(Step *step, size_t index, const char *name, double usual) {
    Choices *choices = step->choices;
    if (!step_is_fixed(step, name) && index >= step->supplied_count && choose_percent(choices, 22))
        return;
    if (step_is_fixed(step, name) || step->version < 11) {
        step_float(step, name, (float)usual);
        return;
    }
    if (choose_percent(choices, 35)) {
        step_optional(step, index, 100, (Need){.shape = &SCALAR});
        return;
    }
    step_scalar(step, index, GREATER(usual, type_facts(step_type(step, 0))->lowest));
}

static void draw_clip(Step *step) {
    Choices *choices = step->choices;
    step_operand(step, 0, (Need){0});
    double low = choose_real(choices, -3, 1);
    low = CHOOSE(choices, double, 0, 0, -1, 1, -6, low, low);
    // A few pairs are crossed, and a few are equal.
    double high = low + choose_real(choices, -0.5, 4);
    high = CHOOSE(choices, double, 6, 6, 1, 1, 0, high, high, high);
    draw_bound(step, 1, "min", low);
    draw_bound(step, 2, "max", high);
}

const Recipe CLIP_RECIPES[] = {
    {"Clip", draw_clip, .percent = 180},
    {0},
};
