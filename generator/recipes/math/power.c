// Pow, with the exponents that kernels single out, and with any.
#include "generator/step.h"

static double favourite_exponent(Choices *choices, bool real, bool fractional) {
    if (real && fractional)
        return CHOOSE(choices, double, 0.5, 0.5, -0.5, 1.5);
    double exponent = CHOOSE(choices, double, 2, 2, 2, 3, 3, 1, 0, 4, -1, -2);
    return real ? exponent : fabs(exponent);
}

static void draw_pow(Step *step) {
    Choices *choices = step->choices;
    bool fractional = choose_percent(choices, 35);
    const Allowed *base =
        step_operand(step, 0, (Need){.domain = fractional ? POSITIVE : (Domain){0}});
    bool real = type_is_float(base->type);
    // The exponent has a type of its own from version 12, but mostly that of the base.
    const Parameter *exponent = schema_input(step->node.schema, 1);
    TypeSet possible = step->node.schema->constraints[exponent->constraint].tensors;
    if (!step->types[exponent->constraint] && type_set_has(possible, base->type) &&
        choose_percent(choices, 60))
        step->types[exponent->constraint] = base->type;
    if (choose_percent(choices, 50)) {
        step_scalar(step, 1, favourite_exponent(choices, real, fractional));
        return;
    }
    Domain domain = BETWEEN(real ? -3 : 0, CHOOSE(choices, double, 3, 3, 3, 8, 40));
    step_operand(step, 1, (Need){.broadcast_with = &base->shape, .domain = domain});
}

const Recipe POWER_RECIPES[] = {
    {"Pow", draw_pow, .percent = 150},
    {0},
};
