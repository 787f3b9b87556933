// Products of matrices.
#include "generator/step.h"

static int64_t draw_extent(Step *step) { return builder_shape(step->builder, 1, 1).dims[0]; }

static void draw_matmul(Step *step) {
    const Shape *a = &step_operand(step, 0, (Need){RANKS(1, 5)})->shape;
    int64_t depth = a->dims[a->rank - 1];
    Shape b = SHAPE(depth);
    if (choose_percent(step->choices, 88)) {
        Shape batch = *a;
        batch.rank = GREATER(a->rank - 2, 0);
        b = choose_percent(step->choices, 35)
                ? SCALAR
                : builder_needed_shape(step->builder, &(Need){.broadcast_with = &batch});
        b.dims[b.rank++] = depth;
        b.dims[b.rank++] = draw_extent(step);
    }
    step_operand(step, 1, (Need){&b, .weight = choose_percent(step->choices, 50)});
}

static void draw_factor(Step *step, const char *name) {
    float factor = CHOOSE(step->choices, float, 1, 1, 1, 1, 1, 0, -1, 2, 0.5F, 0.35F, -3);
    step_float(step, name, factor);
}

static void draw_gemm(Step *step) {
    const Shape *a = &step_operand(step, 0, (Need){RANKS(2, 2)})->shape;
    bool a_turned = step_flag(step, "transA", 30), b_turned = step_flag(step, "transB", 50);
    Shape wanted = {2};
    wanted.dims[b_turned] = a->dims[!a_turned];
    wanted.dims[!b_turned] = draw_extent(step);
    bool weight = choose_percent(step->choices, 60);
    const Shape *b = &step_operand(step, 1, (Need){&wanted, .weight = weight})->shape;
    Shape y = SHAPE(a->dims[a_turned], b->dims[!b_turned]);
    step_optional(step, 2, step->version < 11 ? 100 : 70,
                  (Need){.broadcast_with = &y, .within = true, .weight = weight});
    draw_factor(step, "alpha");
    draw_factor(step, "beta");
}

const Recipe MATMUL_RECIPES[] = {
    {"MatMul", draw_matmul, .percent = 250},
    {"Gemm", draw_gemm, .percent = 200},
    {0},
};
