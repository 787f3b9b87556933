// NonMaxSuppression.
#include "generator/recipes/drawing.h"

// Boxes that crowd a small field, so that many overlap. Corners come in either order.
static Tensor *draw_boxes(Step *step, const Shape *shape, bool centred) {
    Tensor *boxes = builder_tensor(step->builder, TYPE_FLOAT32, shape);
    double spacing = CHOOSE(step->choices, double, 0, 1);
    Choices bulk = choices_branch(step->choices);
    for (size_t box = 0; box < boxes->count; box += 4)
        for (size_t side = box; side < box + 2; side++) {
            double place = choose_spaced(&bulk, -1, 2, spacing);
            double size = choose_spaced(&bulk, 1, 4, spacing);
            tensor_set_rounded(boxes, side, place);
            size = !centred && choose_percent(&bulk, 25) ? -size : size;
            tensor_set_rounded(boxes, side + 2, centred ? size : place + size);
        }
    return boxes;
}

// Exporters write these scalars as lists of one.
static void draw_limit(Step *step, size_t index, int percent, Number value) {
    if (!choose_percent(step->choices, percent))
        return;
    Shape shape = choose_percent(step->choices, 50) ? SCALAR : SHAPE(1);
    Tensor *tensor = builder_tensor(step->builder, step_type(step, index), &shape);
    tensor_set_rounded(tensor, 0, value);
    step_given(step, index, tensor);
}

static void draw_suppression(Step *step) {
    Choices *choices = step->choices;
    const Shape *shape = &step_operand(step, 1, (Need){RANKS(3, 3)})->shape;
    bool centred = step_flag(step, "center_point_box", 40);
    step_given(step, 0, draw_boxes(step, &SHAPE(shape->dims[0], shape->dims[2], 4), centred));
    draw_limit(step, 2, 95,
               CHOOSE(choices, Number, 0, 1, 2, 3, 10, 10, INT32_MAX, 0x1p32L, INT64_MAX));
    draw_limit(step, 3, 85, CHOOSE(choices, Number, 0, 0.1, 0.25, 0.5, 0.5, 0.7, 1));
    draw_limit(step, 4, 55, CHOOSE(choices, Number, 0, 0.3, -1.1, 1.2, -INFINITY));
}

const Recipe SUPPRESSION_RECIPES[] = {
    {"NonMaxSuppression", draw_suppression},
    {0},
};
