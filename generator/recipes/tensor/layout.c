// Recipes for the operators that change only the shape or the order.
#include "generator/step.h"

static void draw_identity(Step *step) { step_operand(step, 0, (Need){0}); }

static void draw_transpose(Step *step) {
    int rank = step_operand(step, 0, (Need){0})->shape.rank;
    int64_t order[MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        order[axis] = axis;
    choose_shuffle(step->choices, order, (size_t)rank, sizeof *order);
    if (choose_percent(step->choices, 85))
        step_ints(step, "perm", (Integers){order, (size_t)rank});
}

static void draw_flatten(Step *step) {
    int rank = step_operand(step, 0, (Need){0})->shape.rank;
    step_axis(step, "axis", (int)choose_between(step->choices, 0, rank), rank);
}

static void draw_unsqueeze(Step *step) {
    int rank = step_operand(step, 0, (Need){RANKS(0, 5)})->shape.rank;
    int added = (int)choose_between(step->choices, 1, 2);
    step_ints(step, "axes", step_some_axes(step, rank + added, added));
}

// Adds a factor to a shape, as a dimension of its own or as part of the last one.
static void add_factor(Choices *choices, Shape *shape, int64_t factor) {
    enum { MOST_RANK = 5 };
    if (shape->rank == MOST_RANK || (shape->rank && choose_percent(choices, 35)))
        shape->dims[shape->rank - 1] *= factor;
    else
        shape->dims[shape->rank++] = factor;
}

// A shape with as many elements. If that is none, exactly one of its dimensions is zero.
static Shape regrouped(Choices *choices, const Shape *from) {
    Shape shape = {0};
    if (shape_count(from) == 1 && choose_percent(choices, 40))
        return shape;
    for (int axis = 0; axis < from->rank; axis++) {
        int64_t dim = GREATER(from->dims[axis], 1);
        int64_t factor = choose_percent(choices, 35) ? choose_between(choices, 1, dim) : dim;
        while (dim % factor)
            factor--;
        add_factor(choices, &shape, factor);
        if (factor < dim)
            add_factor(choices, &shape, dim / factor);
    }
    if (choose_percent(choices, 15))
        add_factor(choices, &shape, 1);
    if (choose_percent(choices, 20))
        choose_shuffle(choices, shape.dims, (size_t)shape.rank, sizeof *shape.dims);
    if (!shape_count(from))
        shape.dims[choose_below(choices, (uint64_t)shape.rank)] = 0;
    return shape;
}

static void draw_reshape(Step *step) {
    const Allowed *x = step_operand(step, 0, (Need){0});
    bool literal_zeros = step_flag(step, "allowzero", x->count ? 15 : 60);
    Shape shape = regrouped(step->choices, &x->shape);
    int inferred = x->count && choose_percent(step->choices, 45)
                       ? (int)choose_below(step->choices, (uint64_t)shape.rank)
                       : -1;
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t *dim = &shape.dims[axis];
        // Beside one zero, the other dimensions are free.
        if (!x->count && literal_zeros && *dim && choose_percent(step->choices, 40))
            *dim = choose_between(step->choices, 0, 2);
        bool copies = !literal_zeros && axis < x->shape.rank && *dim == x->shape.dims[axis];
        if (axis == inferred || (!*dim && !literal_zeros && !copies))
            *dim = -1;
        else if (copies && choose_percent(step->choices, 40))
            *dim = 0;
    }
    step_ints(step, "shape", (Integers){shape.dims, (size_t)shape.rank});
}

static bool has_unit_axis(const Slot *slot) {
    for (int axis = 0; axis < slot->value->shape.rank; axis++)
        if (slot->value->shape.dims[axis] == 1)
            return true;
    return false;
}

// Asks for the shape of an existing value that suits, or else for `fallback`.
static const Allowed *suitable_operand(Step *step, Need need, Shape fallback) {
    if (step->supplier || step->settled)
        return step_operand(step, 0, need);
    need.types = REAL_TYPES;
    const Slot *found = builder_find(step->builder, &need);
    return step_operand(step, 0, (Need){found ? &found->value->shape : &fallback});
}

static void draw_squeeze(Step *step) {
    Shape shape = builder_shape(step->builder, 1, 5);
    shape.dims[choose_below(step->choices, (uint64_t)shape.rank)] = 1;
    shape = suitable_operand(step, (Need){.suits = has_unit_axis}, shape)->shape;
    int64_t axes[MAX_RANK];
    size_t count = 0;
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.dims[axis] == 1)
            axes[count++] = step_spell_axis(step, axis, shape.rank);
    if (!count || choose_percent(step->choices, 20))
        return;
    // Before version 11, the official shape inference takes the axes to be in order.
    if (step->version >= 11)
        choose_shuffle(step->choices, axes, count, sizeof *axes);
    step_ints(step, "axes", (Integers){axes, 1 + choose_below(step->choices, count)});
}

// The largest block up to `block` that fits an image: its sides, or else its channels.
static int64_t fitting_block(const Shape *image, int64_t block, bool in_channels) {
    const int64_t *dims = image->dims;
    while (in_channels ? dims[1] % (block * block) : dims[2] % block || dims[3] % block)
        block--;
    return block;
}

static bool has_blocks_in_channels(const Slot *slot) {
    return fitting_block(&slot->value->shape, 3, true) > 1;
}

static bool has_blocks_in_space(const Slot *slot) {
    return fitting_block(&slot->value->shape, 3, false) > 1;
}

static void draw_block_move(Step *step) {
    bool to_space = node_is(&step->node, "DepthToSpace");
    int64_t block = CHOOSE(step->choices, int64_t, 1, 2, 2, 2, 3, 3, 4);
    Shape shape = builder_shape(step->builder, 4, 4);
    shape.dims[to_space ? 1 : 2] *= block;
    shape.dims[to_space ? 1 : 3] *= block;
    Need need = {RANKS(4, 4), .suits = to_space ? has_blocks_in_channels : has_blocks_in_space};
    shape = suitable_operand(step, need, shape)->shape;
    step_int(step, "blocksize", fitting_block(&shape, block, to_space));
    step_string(step, "mode", CHOOSE(step->choices, const char *, "DCR", "CRD"));
}

const Recipe LAYOUT_RECIPES[] = {
    {"Identity", draw_identity, .percent = 50},
    {"Reshape", draw_reshape, .percent = 200},
    {"Transpose", draw_transpose, .percent = 200},
    {"Flatten", draw_flatten},
    {"Squeeze", draw_squeeze},
    {"Unsqueeze", draw_unsqueeze},
    {"DepthToSpace", draw_block_move, .percent = 60},
    {"SpaceToDepth", draw_block_move, .percent = 60},
    {0},
};
