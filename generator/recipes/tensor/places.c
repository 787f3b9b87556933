#include "generator/recipes/tensor/places.h"

size_t step_axes_or_all(Step *step, int rank, int all_percent, int axes[MAX_RANK]) {
    for (int axis = 0; axis < rank; axis++)
        axes[axis] = axis;
    if (!rank || !step_has(step, "axes") ||
        (!step_is_fixed(step, "axes") && choose_percent(step->choices, all_percent)))
        return (size_t)rank;
    int count = choose_percent(step->choices, 40) ? 1 : (int)choose_between(step->choices, 1, rank);
    Integers listed = step_ints(step, "axes", step_some_axes(step, rank, count));
    EXPECT(step, listed.count <= (size_t)rank);
    for (size_t i = 0; i < listed.count; i++) {
        EXPECT(step, listed.items[i] >= -rank && listed.items[i] < rank);
        axes[i] = (int)(listed.items[i] + rank) % rank;
    }
    return listed.count ? listed.count : (size_t)rank;
}

int64_t step_length(Step *step, int64_t most) {
    if (most < 1 || (step->builder->features.empties && choose_percent(step->choices, 15)))
        return 0;
    return choose_between(step->choices, 1, most);
}

int64_t step_position(Step *step, int64_t length) {
    if (length <= 1)
        return 0;
    return choose_percent(step->choices, 25) ? CHOOSE(step->choices, int64_t, 0, length - 1)
                                             : choose_between(step->choices, 0, length - 1);
}

int64_t step_spell_index(Step *step, int64_t position, int64_t length) {
    if (step->builder->features.open && choose_percent(step->choices, 1))
        return CHOOSE(step->choices, int64_t, length, -length - 1, INT32_MAX, INT32_MIN);
    return step->version >= 11 && choose_percent(step->choices, 25) ? position - length : position;
}

Tensor *step_tensor(Step *step, size_t index, const Shape *shape) {
    return builder_tensor(step->builder, step_type(step, index), shape);
}

int64_t step_diagonal(Step *step, const Shape *shape) {
    if (choose_percent(step->choices, 6))
        return CHOOSE(step->choices, int64_t, INT32_MIN, INT32_MAX, 1LL << 32, INT64_MIN,
                      INT64_MAX);
    return choose_between(step->choices, -shape->dims[shape->rank - 2] - 1,
                          shape->dims[shape->rank - 1] + 1);
}

Shape step_element_shape(Step *step, const Shape *data, int axis, int64_t longest) {
    Shape shape = *data;
    bool partial = choose_percent(step->choices, 40);
    for (int other = 0; partial && other < shape.rank; other++)
        shape.dims[other] = step_length(step, shape.dims[other]);
    shape.dims[axis] = data->dims[axis] ? step_length(step, longest) : 0;
    return shape;
}
