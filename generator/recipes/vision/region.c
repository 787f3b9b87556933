// RoiAlign and MaxRoiPool.
#include "generator/recipes/drawing.h"

// Rows that end in x1, y1, x2, y2, after the index of an image if there are five columns.
static Tensor *draw_regions(Step *step, const Allowed *x, int64_t columns) {
    Choices *choices = step->choices;
    const Features *features = &step->builder->features;
    double scale =
        step_float(step, "spatial_scale", CHOOSE(choices, float, 1, 1, 0.5F, 0.0625F, 2, 0.7F));
    int64_t count = choose_between(choices, features->empties ? 0 : 1, 3);
    Tensor *regions = builder_tensor(step->builder, x->type, &SHAPE(count, columns));
    double spacing = CHOOSE(choices, double, 0, 1, columns == 4 ? 0.5 : 1);
    double overhang = CHOOSE(choices, double, 0, 0, 0, 2);
    for (int64_t row = 0; row < count; row++) {
        size_t corner = (size_t)((row + 1) * columns - 4);
        if (columns == 5)
            tensor_set_rounded(regions, corner - 1,
                               choose_between(choices, 0, x->shape.dims[0] - 1));
        for (size_t side = 0; side < 2; side++) {
            double end = (double)x->shape.dims[3 - side] - (columns == 5) + overhang;
            double from = choose_spaced(choices, -overhang, end / 2, spacing);
            double least = features->open ? from - 1 : LESSER(from + 1, end);
            double to = choose_spaced(choices, least, end, spacing);
            tensor_set_rounded(regions, corner + side, from / scale);
            tensor_set_rounded(regions, corner + side + 2, to / scale);
        }
    }
    return regions;
}

static void draw_roi_align(Step *step) {
    Choices *choices = step->choices;
    const Allowed *x = step_operand(step, 0, (Need){RANKS(4, 4), .nonempty = true});
    const Allowed *regions = step_given(step, 1, draw_regions(step, x, 4));
    EXPECT(step, regions && regions->shape.rank == 2);
    Tensor *images = builder_tensor(step->builder, TYPE_INT64, &SHAPE(regions->shape.dims[0]));
    for (size_t i = 0; i < images->count; i++)
        tensor_set(images, i, choose_between(choices, 0, x->shape.dims[0] - 1));
    step_given(step, 2, images);
    STEP_ONE_OF(step, "mode", "avg", "avg", "max");
    STEP_ONE_OF(step, "coordinate_transformation_mode", "half_pixel", "output_half_pixel");
    step_int(step, "output_height", choose_between(choices, 1, 3));
    step_int(step, "output_width", choose_between(choices, 1, 3));
    step_int(step, "sampling_ratio", CHOOSE(choices, int64_t, 0, 0, 1, 2, 3));
}

static void draw_max_roi_pool(Step *step) {
    const Allowed *x = step_operand(step, 0, (Need){RANKS(4, 4), .nonempty = true});
    step_given(step, 1, draw_regions(step, x, 5));
    int64_t bins[2];
    for (size_t i = 0; i < COUNT_OF(bins); i++)
        bins[i] = choose_between(step->choices, 1, 4);
    step_ints(step, "pooled_shape", (Integers){bins, COUNT_OF(bins)});
}

const Recipe REGION_RECIPES[] = {
    {"RoiAlign", draw_roi_align},
    {"MaxRoiPool", draw_max_roi_pool, .percent = 50},
    {0},
};
