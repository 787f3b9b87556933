// Recipes for the operators that read elements at places which a tensor gives.
#include "generator/recipes/tensor/places.h"

// Operand 1: indices that take turns at the `width` axes of these lengths.
static void give_indices(Step *step, const Shape *shape, const int64_t *lengths, size_t width) {
    Tensor *indices = step_tensor(step, 1, shape);
    // Kernels and optimizers treat a run of neighbours as a block.
    bool consecutive = choose_percent(step->choices, 15);
    for (size_t i = 0; i < indices->count; i++) {
        int64_t length = lengths[i % width];
        tensor_set(indices, i,
                   consecutive && length
                       ? (int64_t)i % length
                       : step_spell_index(step, step_position(step, length), length));
    }
    step_given(step, 1, indices);
}

static Shape small_shape(Step *step, int rank, bool empty) {
    Shape shape = {empty ? GREATER(rank, 1) : rank};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = empty && !axis ? 0 : step_length(step, 4);
    return shape;
}

static void draw_gather(Step *step) {
    Shape data = step_operand(step, 0, (Need){RANKS(1, 0)})->shape;
    int axis = step_axis(step, "axis", step_any_axis(step, data.rank), data.rank);
    int64_t length = data.dims[axis];
    // Indices may also be computed, as by ArgMax.
    Need computed = {RANKS(0, 3), .types = TYPES(INT32) | TYPES(INT64),
                     .domain = BETWEEN(step->version >= 11 ? -length : 0, length - 1)};
    Slot *found = length > 1 && !step->supplier ? builder_find(step->builder, &computed) : NULL;
    if (found && choose_percent(step->choices, 50)) {
        step_use(step, 1, found);
        return;
    }
    Shape shape = small_shape(step, CHOOSE(step->choices, int, 0, 0, 1, 1, 1, 2, 2, 3), !length);
    give_indices(step, &shape, &length, 1);
}

static void draw_gather_elements(Step *step) {
    Shape data = step_operand(step, 0, (Need){RANKS(1, 0)})->shape;
    int axis = step_axis(step, "axis", step_any_axis(step, data.rank), data.rank);
    Shape shape = step_element_shape(step, &data, axis, data.dims[axis] + 2);
    give_indices(step, &shape, &data.dims[axis], 1);
}

static void draw_gather_nd(Step *step) {
    Shape data = step_operand(step, 0, (Need){RANKS(1, 7)})->shape;
    int64_t batch_rank = step_int(step, "batch_dims", step_position(step, LESSER(data.rank, 3)));
    EXPECT(step, batch_rank >= 0 && batch_rank < data.rank);
    int from = (int)batch_rank, width = (int)choose_between(step->choices, 1, data.rank - from);
    Shape tuples = small_shape(step, CHOOSE(step->choices, int, 0, 1, 1, 2),
                               !shape_span(&data, from, from + width));
    Shape shape = data;
    shape.rank = from;
    for (int axis = 0; axis < tuples.rank; axis++)
        shape.dims[shape.rank++] = tuples.dims[axis];
    shape.dims[shape.rank++] = width;
    give_indices(step, &shape, &data.dims[from], (size_t)width);
}

static void draw_reverse_sequence(Step *step) {
    Shape shape = step_operand(step, 0, (Need){RANKS(2, 0)})->shape;
    bool time_axis = step_flag(step, "time_axis", 50);
    step_int(step, "batch_axis", !time_axis);
    Tensor *lengths = step_tensor(step, 1, &SHAPE(shape.dims[!time_axis]));
    for (size_t i = 0; i < lengths->count; i++)
        tensor_set(lengths, i, step_position(step, shape.dims[time_axis] + 1));
    step_given(step, 1, lengths);
}

const Recipe GATHER_RECIPES[] = {
    {"Gather", draw_gather, .percent = 200},
    {"GatherElements", draw_gather_elements},
    {"GatherND", draw_gather_nd},
    {"ReverseSequence", draw_reverse_sequence, .percent = 50},
    {0},
};
