// Det.
#include "generator/step.h"

static bool ends_in_squares(const Slot *slot) {
    const Shape *shape = &slot->value->shape;
    return shape->dims[shape->rank - 1] == shape->dims[shape->rank - 2];
}

static void draw_det(Step *step) {
    Need need = {RANKS(2, 0), .types = FLOAT_TYPES, .suits = ends_in_squares};
    const Slot *existing = builder_find(step->builder, &need);
    Shape shape = existing ? existing->value->shape : builder_shape(step->builder, 2, 4);
    shape.dims[shape.rank - 2] = shape.dims[shape.rank - 1];
    step_operand(step, 0, (Need){&shape});
}

const Recipe DETERMINANT_RECIPES[] = {
    {"Det", draw_det, .percent = 60},
    {0},
};
