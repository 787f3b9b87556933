// Products of quantized matrices, with parameters for the whole tensor, by row or by column.
#include "generator/recipes/conversion/parameters.h"

static const Allowed *draw_right_operand(Step *step, size_t index, const Shape *left) {
    Choices *choices = step->choices;
    Shape shape = SHAPE(left->dims[left->rank - 1]);
    if (choose_percent(choices, 90)) {
        Shape batch = *left;
        batch.rank = GREATER(left->rank - 2, 0);
        shape = choose_percent(choices, 55)
                    ? SCALAR
                    : builder_needed_shape(step->builder, &(Need){.broadcast_with = &batch});
        shape.dims[shape.rank++] = left->dims[left->rank - 1];
        bool empty = step->builder->features.empties && choose_percent(choices, 15);
        shape.dims[shape.rank++] = empty ? 0 : builder_dim(step->builder);
    }
    bool weight = choose_percent(choices, 60);
    return step_operand(step, index, (Need){&shape, .weight = weight});
}

// `summed_axis` counts from the end: 1 for the left operand, and 2 for the right.
static Shape parameter_shape(Step *step, const Shape *operand, int summed_axis, int percent) {
    if (operand->rank < 2 || !choose_percent(step->choices, percent))
        return choose_percent(step->choices, 15) ? SHAPE(1) : SCALAR;
    if (operand->rank == 2 && choose_percent(step->choices, 85))
        return SHAPE(operand->dims[summed_axis - 1]);
    Shape shape = *operand;
    shape.dims[shape.rank - summed_axis] = 1;
    return shape;
}

// Few runtimes take parameters by row.
static Shape row_shape(Step *step, const Allowed *a) {
    return parameter_shape(step, &a->shape, 1, 4);
}

static Shape column_shape(Step *step, const Allowed *b) {
    return parameter_shape(step, &b->shape, 2, 40);
}

static void draw_matmul_integer(Step *step) {
    const Allowed *a = step_operand(step, 0, (Need){RANKS(1, 4)});
    const Allowed *b = draw_right_operand(step, 1, &a->shape);
    Shape rows = row_shape(step, a);
    Shape columns = column_shape(step, b);
    step_zero_point(step, 2, &rows, 70);
    step_zero_point(step, 3, &columns, 70);
}

// The scale and zero point of an operand follow it. Gives the size of its real values.
static Number draw_parameters(Step *step, size_t operand, Shape shape) {
    Number largest = step->operands[operand]->value->math->largest;
    const Allowed *scale = step_scale(step, operand + 1, &shape, 3 / largest);
    step_zero_point(step, operand + 2, &scale->shape, 100);
    return tensor_reach(scale) * largest;
}

static void draw_qlinear_matmul(Step *step) {
    enum { A = 0, B = 3, Y_SCALE = 6, Y_ZERO_POINT };
    if (!step->supplied_count) {
        step_quantized_type(step, A);
        step_quantized_type(step, B);
    }
    const Allowed *a = step_operand(step, A, (Need){RANKS(1, 4)});
    const Allowed *b = draw_right_operand(step, B, &a->shape);
    Number reach = draw_parameters(step, A, row_shape(step, a));
    reach *= draw_parameters(step, B, column_shape(step, b));
    Number steps = type_facts(step_quantized_type(step, Y_ZERO_POINT))->largest;
    Shape shape = choose_percent(step->choices, 15) ? SHAPE(1) : SCALAR;
    step_zero_point(step, Y_ZERO_POINT, &step_scale(step, Y_SCALE, &shape, reach / steps)->shape,
                    100);
}

const Recipe QUANTIZED_MATMUL_RECIPES[] = {
    {"MatMulInteger", draw_matmul_integer},
    {"QLinearMatMul", draw_qlinear_matmul},
    {0},
};
