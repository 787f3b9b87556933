// Comparisons, logic, tests for special values, and selection by a condition.
#include "generator/recipes/math/elementwise.h"

static void draw_is_infinite(Step *step) {
    draw_unary(step);
    step_flag(step, "detect_negative", 60);
    step_flag(step, "detect_positive", 60);
}

static void draw_where(Step *step) {
    size_t leader = choose_below(step->choices, 3);
    Shape shape = step_operand(step, leader, (Need){0})->shape;
    for (size_t i = 1; i < 3; i++)
        extend_broadcast(&shape,
                         step_operand(step, (leader + i) % 3, (Need){.broadcast_with = &shape}));
}

const Recipe LOGIC_RECIPES[] = {
    {"Equal", draw_binary, .percent = 60},
    {"Less", draw_binary, .percent = 50},
    {"LessOrEqual", draw_binary, .percent = 40},
    {"Greater", draw_binary, .percent = 50},
    {"GreaterOrEqual", draw_binary, .percent = 40},
    {"And", draw_binary, .percent = 50},
    {"Or", draw_binary, .percent = 50},
    {"Xor", draw_binary, .percent = 50},
    {"Not", draw_unary, .percent = 60},
    {"IsNaN", draw_unary, .percent = 25},
    {"IsInf", draw_is_infinite, .percent = 30},
    {"Where", draw_where, .percent = 150},
    {0},
};
