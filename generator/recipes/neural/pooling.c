// Pools, over windows and over whole images.
#include "generator/recipes/neural/window.h"

static void draw_order(Step *step) {
    step_int(step, "p", CHOOSE(step->choices, int64_t, 1, 2, 2, 3, 4));
}

static void draw_pool(Step *step) {
    Shape image = spatial_dims(draw_image(step)), kernel = choose_kernel(step, &image);
    step_ints(step, "kernel_shape", dims_of(&kernel));
    draw_geometry(step, &image, &kernel, POOLING);
    step_flag(step, "ceil_mode", 35);
    step_flag(step, "count_include_pad", 50);
    draw_order(step);
    if (step_has(step, "storage_order") && choose_percent(step->choices, 30))
        step->output_count = 2;
    step_flag(step, "storage_order", step->output_count == 2 ? 40 : 5);
}

static void draw_global_pool(Step *step) {
    draw_image(step);
    draw_order(step);
}

const Recipe POOLING_RECIPES[] = {
    {"MaxPool", draw_pool, .percent = 300},
    {"AveragePool", draw_pool, .percent = 300},
    {"LpPool", draw_pool, .percent = 150},
    {"GlobalMaxPool", draw_global_pool, .percent = 60},
    {"GlobalAveragePool", draw_global_pool, .percent = 60},
    {"GlobalLpPool", draw_global_pool, .percent = 60},
    {0},
};
