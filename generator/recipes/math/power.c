// Pow, with the exponents that kernels single out, and with any.
#include "generator/recipes/math/elementwise.h"

static void draw_pow(Step *step) {
    Choices *choices = step->choices;
    bool fractional = choose_percent(choices, 35);
    const Allowed *base =
        step_operand(step, 0, (Need){.domain = fractional ? POSITIVE : (Domain){0}});
    bool real = type_is_float(base->type);
    if (step->supplied_count > 1) {
        step_operand(step, 1,
                     (Need){.broadcast_with = &base->shape, .types = type_set_of(base->type)});
        return;
    }
    TypeSet types = choose_percent(choices, 60) ? type_set_of(base->type) : 0;
    Domain domain = BETWEEN(real ? -3 : 0, CHOOSE(choices, double, 3, 3, 3, 8, 40));
    if (choose_percent(choices, 50)) {
        step_operand(step, 1,
                     (Need){.broadcast_with = &base->shape, .types = types, .domain = domain});
        return;
    }
    double exponent = real && fractional ? CHOOSE(choices, double, 0.5, 0.5, -0.5, 1.5)
                      : real             ? CHOOSE(choices, double, 2, 2, 3, 1, 0, -1, -2, 4)
                                         : CHOOSE(choices, double, 2, 2, 3, 1, 0, 4);
    if (types)
        step->types[schema_input(step->node.schema, 1)->constraint] = base->type;
    step_scalar(step, 1, exponent);
}

const Recipe POWER_RECIPES[] = {
    {"Pow", draw_pow, .percent = 150},
    {0},
};
