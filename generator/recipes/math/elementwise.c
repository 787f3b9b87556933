#include "generator/recipes/math/elementwise.h"

void draw_unary(Step *step) { step_operand(step, 0, (Need){.domain = step->recipe->domain}); }

void draw_binary(Step *step) {
    draw_broadcasting_pair(step, (Need){0}, (Need){.domain = step->recipe->domain});
}

void draw_broadcasting_pair(Step *step, Need first, Need second) {
    bool second_leads = choose_percent(step->choices, 25);
    Need needs[] = {first, second};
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
