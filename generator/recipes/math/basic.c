#include "generator/step.h"

static void draw_unary(Step *step) {
    step_operand(step, 0, (Need){.domain = step->recipe->domain});
}

// The domain is that of the second operand.
static void draw_binary(Step *step) {
    bool second_leads = choose_percent(step->choices, 25);
    Need needs[] = {{0}, {.domain = step->recipe->domain}};
    needs[!second_leads].broadcast_with =
        &step_operand(step, second_leads, needs[second_leads])->shape;
    step_operand(step, !second_leads, needs[!second_leads]);
}

const Recipe BASIC_RECIPES[] = {
    {"Add", draw_binary, .percent = 300},
    {"Sub", draw_binary},
    {"Mul", draw_binary, .percent = 300},
    {"Div", draw_binary, {.nonzero = true}, .percent = 200},
    {"Neg", draw_unary},
    {"Abs", draw_unary},
    {"Relu", draw_unary},
    {"Sqrt", draw_unary, {0, 1e30}},
    {"Exp", draw_unary, {-30, 10}},
    {0},
};
