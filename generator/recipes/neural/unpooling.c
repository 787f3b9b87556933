// Operators that put the elements of windows back on an image.
#include "generator/recipes/neural/window.h"

// Indices below `bound`, which differ if there is room.
static Tensor *spread_indices(Step *step, const Shape *shape, size_t bound) {
    Tensor *indices = builder_tensor(step->builder, TYPE_INT64, shape);
    Choices bulk = choices_branch(step->choices);
    for (size_t i = 0; i < indices->count; i++) {
        size_t first = i * bound / indices->count, next = (i + 1) * bound / indices->count;
        tensor_set(indices, i, first + choose_below(&bulk, GREATER(next - first, 1)));
    }
    if (choose_percent(step->choices, 30))
        choose_shuffle(&bulk, indices->data, indices->count, sizeof(int64_t));
    return indices;
}

static void draw_max_unpool(Step *step) {
    const Allowed *x = draw_image(step);
    Shape places = spatial_dims(x), kernel = choose_kernel(step, &places);
    step_ints(step, "kernel_shape", dims_of(&kernel));
    Geometry geometry = draw_geometry(step, &places, &kernel, TRANSPOSED);
    bool sized = choose_percent(step->choices, 30);
    for (int i = 0; sized && i < 2 * places.rank; i++)
        geometry.pads[i] = 0;
    Shape image = geometry_image(&geometry, &places, &kernel);
    if (sized && choose_percent(step->choices, 50))
        image.dims[step_any_axis(step, image.rank)]++;
    Shape shape = with_leading_dims(x->shape.dims[0], x->shape.dims[1], &image);
    size_t count = 0;
    EXPECT(step, shape_checked_count(&shape, &count) && count <= MAX_ELEMENTS);
    step_given(step, 1, spread_indices(step, &x->shape, count));
    if (sized)
        step_ints(step, "output_shape", dims_of(&shape));
}

static void draw_columns_to_image(Step *step) {
    Choices *choices = step->choices;
    Shape image = {CHOOSE(choices, int, 2, 2, 2, 3)};
    for (int axis = 0; axis < image.rank; axis++)
        image.dims[axis] = choose_between(choices, 1, image.rank == 2 ? 7 : 4);
    Shape kernel = choose_kernel(step, &image);
    Geometry geometry = draw_geometry(step, &image, &kernel, SLIDING);
    Shape places = geometry_places(&geometry, &image, &kernel);
    int64_t batch = choose_between(choices, step->builder->features.empties ? 0 : 1, 2);
    int64_t rows = choose_between(choices, 1, 3) * (int64_t)shape_count(&kernel);
    size_t blocks = 0;
    EXPECT(step, shape_checked_count(&places, &blocks));
    step_operand(step, 0, (Need){&SHAPE(batch, rows, (int64_t)blocks), .fresh = true});
    step_ints(step, "image_shape", dims_of(&image));
    step_ints(step, "block_shape", dims_of(&kernel));
}

const Recipe UNPOOLING_RECIPES[] = {
    {"MaxUnpool", draw_max_unpool},
    {"Col2Im", draw_columns_to_image},
    {0},
};
