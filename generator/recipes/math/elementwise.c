#include "generator/recipes/math/elementwise.h"

#include "oracle/rounding.h"

void draw_unary(Step *step) { step_operand(step, 0, (Need){.domain = step->recipe->domain}); }

// The values at which machine arithmetic overflows, traps or changes its rules.
static Number corner_value(Choices *choices, ElementType type) {
    const TypeFacts *facts = type_facts(type);
    Number extreme = type_is_float(type) ? CHOOSE(choices, Number, INFINITY, -INFINITY, NAN, -0.0)
                                         : CHOOSE(choices, Number, facts->lowest, -1);
    Number value =
        CHOOSE(choices, Number, extreme, extreme, extreme, facts->lowest, facts->largest, -1, 0, 1);
    return round_to_type(type, value);
}

static void use_corners(Step *step, size_t index, const Shape *shape, Domain domain) {
    Tensor *tensor = builder_tensor(step->builder, step_type(step, index), shape);
    for (size_t i = 0; i < tensor->count; i++) {
        Number value = corner_value(step->choices, tensor->type);
        tensor_set(tensor, i, domain_admits(domain, value) ? value : 1);
    }
    step_use(step, index, builder_leaf(step->builder, tensor, choose_percent(step->choices, 25)));
}

// Operands that are drawn apart seldom have corners at the same place, so some pairs have no more.
static bool draw_corner_pair(Step *step) {
    const Features *features = &step->builder->features;
    int percent = features->open ? 50 : features->daring.extremes ? 8 : 0;
    if (step->supplier || step->settled || !choose_percent(step->choices, percent))
        return false;
    EXPECT(step, step_type(step, 0) != TYPE_STRING);
    int64_t count = choose_between(step->choices, 2, 9);
    use_corners(step, 0, choose_percent(step->choices, 50) ? &SHAPE(count, 1) : &SHAPE(count),
                (Domain){0});
    use_corners(step, 1, &SHAPE(count),
                choose_percent(step->choices, 75) ? step->recipe->domain : (Domain){0});
    return true;
}

void draw_binary(Step *step) {
    if (draw_corner_pair(step))
        return;
    // Either operand may be the one that continues the graph.
    bool second_leads = choose_percent(step->choices, 25);
    Need needs[] = {{0}, {.domain = step->recipe->domain}};
    needs[!second_leads].broadcast_with =
        &step_operand(step, second_leads, needs[second_leads])->shape;
    step_operand(step, !second_leads, needs[!second_leads]);
}

void extend_broadcast(Shape *shape, const Allowed *operand) {
    bool longer = operand->shape.rank > shape->rank;
    Shape both = longer ? operand->shape : *shape;
    const Shape *shorter = longer ? shape : &operand->shape;
    for (int back = 1; back <= shorter->rank; back++)
        if (both.dims[both.rank - back] == 1)
            both.dims[both.rank - back] = shorter->dims[shorter->rank - back];
    *shape = both;
}
