// The operators that draw random values, and Dropout.
#include "generator/step.h"

enum { NORMAL, UNIFORM };

static void draw_seed(Step *step) {
    if (choose_percent(step->choices, 50))
        step_float(step, "seed", CHOOSE(step->choices, float, 0, 1, -3, 0.5F, 1e10F));
}

// Where dtype is left out, the output takes the type of the input.
static void draw_like(Step *step, Need need) {
    ElementType type = step_operand(step, 0, need)->type;
    if (!type_is_float(type) || choose_percent(step->choices, 50))
        step_int(step, "dtype", step_output_type(step, 0));
}

static void draw_distribution(Step *step) {
    Choices *choices = step->choices;
    if (step_has(step, "shape")) {
        Shape shape = builder_shape(step->builder, 1, 4);
        step_ints(step, "shape", (Integers){shape.dims, (size_t)shape.rank});
        step_int(step, "dtype", step_output_type(step, 0));
    } else {
        draw_like(step, (Need){0});
    }
    bool normal = step->recipe->variant == NORMAL;
    float place =
        step_float(step, normal ? "mean" : "low", CHOOSE(choices, float, 0, 0, -5, 0.3F, 100));
    float spread = CHOOSE(choices, float, 1, 1, 0.01F, 10);
    step_float(step, normal ? "scale" : "high", normal ? spread : place + spread);
    draw_seed(step);
}

static void draw_multinomial(Step *step) {
    Need need = {RANKS(2, 2), .nonempty = true};
    if (choose_percent(step->choices, 50)) {
        step_operand(step, 0, need);
    } else {
        // Impossible classes are all that makes one draw wrong.
        Shape shape = builder_needed_shape(step->builder, &need);
        Tensor *logits =
            builder_drawn_tensor(step->builder, step_type(step, 0), &shape, (Domain){0});
        size_t classes = (size_t)shape.dims[1], possible = choose_below(step->choices, classes);
        for (size_t i = 0; i < logits->count; i++)
            if (i % classes != (possible + i / classes) % classes)
                tensor_set(logits, i, -INFINITY);
        step_given(step, 0, logits);
    }
    step_int(step, "dtype", step_output_type(step, 0));
    step_int(step, "sample_size", CHOOSE(step->choices, int64_t, 1, 2, 7));
    draw_seed(step);
}

static void draw_bernoulli(Step *step) {
    draw_like(step, (Need){.domain = BETWEEN(0, 1)});
    draw_seed(step);
}

static void draw_dropout(Step *step) {
    Choices *choices = step->choices;
    step_operand(step, 0, (Need){0});
    float ratio = CHOOSE(choices, float, 0, 0, 0.1F, 0.5F, 0.75F);
    step_float(step, "ratio", ratio);
    if (choose_percent(choices, 65))
        step_scalar(step, 1, ratio);
    if (choose_percent(choices, 50))
        step_scalar(step, 2, choose_percent(choices, 40));
    if (choose_percent(choices, 25))
        step_int(step, "seed", choose_between(choices, 0, 9));
    // Before opset 12 the mask is open, which few cases keep.
    step->output_count = choose_percent(choices, step->version < 12 ? 10 : 40) ? 2 : 1;
    if (step->output_count == 2 && choose_percent(choices, 15))
        step->omitted_outputs = 1U << 1;
}

const Recipe RANDOM_RECIPES[] = {
    {"RandomNormal", draw_distribution, .variant = NORMAL, .percent = 10},
    {"RandomNormalLike", draw_distribution, .variant = NORMAL, .percent = 15},
    {"RandomUniform", draw_distribution, .variant = UNIFORM, .percent = 10},
    {"RandomUniformLike", draw_distribution, .variant = UNIFORM, .percent = 15},
    {"Multinomial", draw_multinomial, .percent = 15},
    {"Bernoulli", draw_bernoulli, .percent = 15},
    {"Dropout", draw_dropout},
    {0},
};
