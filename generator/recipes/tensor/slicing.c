// Recipes for the operators that cut, join or repeat blocks.
#include "generator/recipes/tensor/places.h"

static void draw_concat(Step *step) {
    Shape shape = step_operand(step, 0, (Need){RANKS(1, 0)})->shape;
    int axis = step_axis(step, "axis", step_any_axis(step, shape.rank), shape.rank);
    size_t count = step->supplied_count > 1 ? step->supplied_count
                                            : CHOOSE(step->choices, size_t, 1, 2, 2, 2, 2, 3, 3, 5);
    bool alike = choose_percent(step->choices, 40);
    for (size_t i = 1; i < count; i++) {
        if (!alike)
            shape.dims[axis] = step_length(step, 4);
        step_operand(step, i, (Need){&shape});
    }
}

static void draw_split(Step *step) {
    Shape shape = step_operand(step, 0, (Need){RANKS(1, 0)})->shape;
    int axis = step_axis(step, "axis", step_any_axis(step, shape.rank), shape.rank);
    int64_t length = shape.dims[axis], parts[5], least = !step->builder->features.empties;
    int64_t count = CHOOSE(step->choices, int64_t, 1, 2, 2, 2, 2, 3, 3, 4, COUNT_OF(parts));
    count = least ? GREATER(LESSER(count, length), 1) : count;
    bool counted = step_has(step, "num_outputs");
    int64_t size = (length + count - 1) / count;
    bool divides = length % count == 0 || (counted && size * (count - 1) < length);
    if (divides && !step_is_fixed(step, "split") && choose_percent(step->choices, 45)) {
        count = counted ? step_int(step, "num_outputs", count) : count;
    } else {
        for (int64_t i = 0; i < count; i++) {
            int64_t most = GREATER(length - least * (count - 1 - i), least);
            parts[i] = i == count - 1 ? length : choose_between(step->choices, least, most);
            length -= parts[i];
        }
        choose_shuffle(step->choices, parts, (size_t)count, sizeof *parts);
        count = (int64_t)step_ints(step, "split", (Integers){parts, (size_t)count}).count;
    }
    EXPECT(step, count >= 1 && count <= MAX_OPERANDS);
    step->output_count = (size_t)count;
}

// A way to write a bound in [-1, length]. One at an end may be put anywhere beyond that end.
static int64_t spell_bound(Choices *choices, int64_t bound, int64_t length) {
    if (bound >= length || (bound == length - 1 && choose_percent(choices, 15)))
        return CHOOSE(choices, int64_t, length, length, length + 1, INT32_MAX, INT64_MAX);
    if (bound < 0 || (bound == 0 && choose_percent(choices, 15)))
        return CHOOSE(choices, int64_t, -length - 1, -length - 2, INT32_MIN, INT64_MIN, -INT64_MAX);
    return choose_percent(choices, 35) ? bound - length : bound;
}

static int64_t draw_stride(Choices *choices) {
    if (choose_percent(choices, 4))
        return CHOOSE(choices, int64_t, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN);
    return CHOOSE(choices, int64_t, 1, 1, 1, 2, 2, 3, -1, -1, -1, -2, -3);
}

static void draw_slice(Step *step) {
    Choices *choices = step->choices;
    Shape shape = step_operand(step, 0, (Need){RANKS(1, 0)})->shape;
    int axes[MAX_RANK];
    size_t count = step_axes_or_all(step, shape.rank, 20, axes);
    bool strided = step_has(step, "steps") && choose_percent(choices, 60);
    int64_t starts[MAX_RANK], ends[MAX_RANK], steps[MAX_RANK];
    for (size_t i = 0; i < count; i++) {
        int64_t length = shape.dims[axes[i]], first = step_position(step, length);
        steps[i] = strided ? draw_stride(choices) : 1;
        int64_t stop = steps[i] > 0 ? first + 1 + step_position(step, length - first)
                                    : step_position(step, first + 1) - 1;
        if (step->builder->features.empties && choose_percent(choices, 30)) {
            first = choose_between(choices, -1, length);
            stop = choose_between(choices, -1, length);
        }
        starts[i] = spell_bound(choices, first, length);
        ends[i] = spell_bound(choices, stop, length);
    }
    step_ints(step, "starts", (Integers){starts, count});
    step_ints(step, "ends", (Integers){ends, count});
    if (strided)
        step_ints(step, "steps", (Integers){steps, count});
}

static void draw_expand(Step *step) {
    const Shape *from = &step_operand(step, 0, (Need){0})->shape;
    int rank = from->rank + CHOOSE(step->choices, int, -2, -1, 0, 0, 0, 1, 1, 2);
    Shape shape = {LESSER(GREATER(rank, 0), MAX_RANK)};
    for (int back = 1; back <= shape.rank; back++) {
        int64_t dim = back <= from->rank ? from->dims[from->rank - back] : 1;
        shape.dims[shape.rank - back] = dim == 1                            ? step_length(step, 4)
                                        : choose_percent(step->choices, 30) ? 1
                                                                            : dim;
    }
    step_ints(step, "shape", (Integers){shape.dims, (size_t)shape.rank});
}

static void draw_tile(Step *step) {
    int rank = step_operand(step, 0, (Need){0})->shape.rank;
    int64_t repeats[MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        repeats[axis] = choose_percent(step->choices, 35) ? 1 : step_length(step, 3);
    step_ints(step, "repeats", (Integers){repeats, (size_t)rank});
}

const Recipe SLICING_RECIPES[] = {
    {"Concat", draw_concat, .percent = 150},
    {"Split", draw_split, .percent = 150},
    {"Slice", draw_slice, .percent = 250},
    {"Expand", draw_expand},
    {"Tile", draw_tile},
    {0},
};
