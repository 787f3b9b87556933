// Operators that pick elements by their place in an order.
#include "generator/step.h"

static void draw_arg_extreme(Step *step) {
    int rank = step_operand(step, 0, (Need){RANKS(1, 0)})->shape.rank;
    step_axis(step, "axis", step_any_axis(step, rank), rank);
    step_flag(step, "keepdims", 50);
    step_flag(step, "select_last_index", 50);
}

static void draw_top_k(Step *step) {
    const Shape *shape = &step_operand(step, 0, (Need){RANKS(1, 0)})->shape;
    int axis = step_axis(step, "axis", step_any_axis(step, shape->rank), shape->rank);
    int64_t length = shape->dims[axis];
    EXPECT(step, length > 0);
    // Kernels scan, keep a heap or sort, by how k compares with the length.
    int64_t any = choose_between(step->choices, 1, length);
    int64_t k = CHOOSE(step->choices, int64_t, 1, length, LESSER(2, length), any, any);
    step_int(step, "k", k);
    Tensor *count = builder_tensor(step->builder, TYPE_INT64, &SHAPE(1));
    tensor_set(count, 0, k);
    step_given(step, 1, count);
    step_flag(step, "largest", 50);
    step_flag(step, "sorted", 80);
}

const Recipe RANKING_RECIPES[] = {
    {"ArgMax", draw_arg_extreme},
    {"ArgMin", draw_arg_extreme},
    {"TopK", draw_top_k, .percent = 150},
    {0},
};
