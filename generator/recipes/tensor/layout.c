#include "generator/step.h"

static void draw_identity(Step *step) { step_operand(step, 0, (Need){0}); }

static void draw_transpose(Step *step) {
    int rank = step_operand(step, 0, (Need){0})->shape.rank;
    int64_t order[MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        order[axis] = axis;
    choose_shuffle(step->choices, order, (size_t)rank, sizeof *order);
    if (choose_percent(step->choices, 85))
        step_ints(step, "perm", (Integers){order, (size_t)rank});
}

static void draw_flatten(Step *step) {
    int rank = step_operand(step, 0, (Need){0})->shape.rank;
    step_axis(step, "axis", (int)choose_between(step->choices, 0, rank), rank);
}

static void draw_unsqueeze(Step *step) {
    int rank = step_operand(step, 0, (Need){RANKS(0, 5)})->shape.rank;
    int added = (int)choose_between(step->choices, 1, 2);
    step_ints(step, "axes", step_some_axes(step, rank + added, added));
}

const Recipe LAYOUT_RECIPES[] = {
    {"Identity", draw_identity},
    {"Transpose", draw_transpose, .percent = 200},
    {"Flatten", draw_flatten},
    {"Unsqueeze", draw_unsqueeze},
    {0},
};
