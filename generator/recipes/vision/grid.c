// GridSample and AffineGrid.
#include "generator/recipes/drawing.h"

static void draw_positions(Step *step, const Allowed *x) {
    Choices *choices = step->choices;
    int rank = x->shape.rank;
    Shape shape = x->shape;
    for (int axis = 1; axis < rank - 1; axis++)
        shape.dims[axis] = choose_between(choices, step->builder->features.empties ? 0 : 1, 4);
    shape.dims[rank - 1] = rank - 2;
    // Runtimes mostly want one type for both inputs.
    TypeSet types =
        type_is_float(x->type) && choose_percent(choices, 95) ? type_set_of(x->type) : 0;
    if (choose_percent(choices, 40)) {
        step_operand(step, 1, (Need){&shape, .types = types});
        return;
    }
    Tensor *grid = builder_tensor(step->builder, types ? x->type : step_type(step, 1), &shape);
    double reach = CHOOSE(choices, double, 1, 1.5, 6),
           spacing = CHOOSE(choices, double, 0, 0.25, 1);
    Choices bulk = choices_branch(choices);
    for (size_t i = 0; i < grid->count; i++)
        tensor_set_rounded(grid, i, choose_spaced(&bulk, -reach, reach, spacing));
    step_given(step, 1, grid);
}

static void draw_grid_sample(Step *step) {
    bool old = step->version < 20;
    int rank = old ? 4 : CHOOSE(step->choices, int, 4, 4, 4, 5, 5);
    rank = !old && choose_percent(step->choices, 3) ? 3 : rank;
    const Allowed *x = step_operand(step, 0, (Need){RANKS(rank, rank)});
    draw_positions(step, x);
    const char *linear = old ? "bilinear" : "linear", *cubic = old ? "bicubic" : "cubic";
    STEP_ONE_OF(step, "mode", linear, "nearest",
                rank == 4 || choose_percent(step->choices, 5) ? cubic : linear);
    STEP_ONE_OF(step, "padding_mode", "zeros", "border", "reflection");
    step_flag(step, "align_corners", 50);
}

static void draw_affine_grid(Step *step) {
    int rank = (int)choose_between(step->choices, 2, 3);
    int64_t size[5];
    size[0] = choose_between(step->choices, step->builder->features.empties ? 0 : 1, 3);
    for (int axis = 1; axis < rank + 2; axis++)
        size[axis] = choose_between(step->choices, 1, 5);
    step_operand(step, 0, (Need){&SHAPE(size[0], rank, rank + 1)});
    step_ints(step, "size", (Integers){size, (size_t)rank + 2});
    step_flag(step, "align_corners", 50);
}

const Recipe GRID_RECIPES[] = {
    {"GridSample", draw_grid_sample, .percent = 150},
    {"AffineGrid", draw_affine_grid, .percent = 50},
    {0},
};
