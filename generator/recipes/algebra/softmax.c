// Softmax, and the operators that read their axis as it does.
#include "generator/step.h"

static void draw_softmax(Step *step) {
    int rank = step_operand(step, 0, (Need){RANKS(1, 0)})->shape.rank;
    step_axis(step, "axis", step_any_axis(step, rank), rank);
}

const Recipe SOFTMAX_RECIPES[] = {
    {"Softmax", draw_softmax, .percent = 150},
    {"LogSoftmax", draw_softmax},
    {"Hardmax", draw_softmax},
    {0},
};
