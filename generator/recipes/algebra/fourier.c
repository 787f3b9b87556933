// DFT and STFT.
#include "generator/step.h"

// The shape of an existing signal if there is one, so that the node joins the graph.
static const Shape *draw_signal(Step *step, int least_rank, int most_rank, int64_t parts) {
    Need need = {RANKS(least_rank, most_rank), .types = FLOAT_TYPES};
    const Slot *existing = builder_find(step->builder, &need);
    Shape shape = existing ? existing->value->shape : builder_needed_shape(step->builder, &need);
    if (shape.dims[shape.rank - 1] != parts && choose_percent(step->choices, 50))
        shape.dims[shape.rank - 2] = choose_between(step->choices, 1, 17);
    shape.dims[shape.rank - 1] = parts;
    return &step_operand(step, 0, (Need){&shape})->shape;
}

static void draw_dft(Step *step) {
    bool onesided = step_flag(step, "onesided", 35), inverse = step_flag(step, "inverse", 40);
    bool complex_input = onesided ? inverse : choose_percent(step->choices, 65);
    const Shape *shape = draw_signal(step, 2, 4, 1 + complex_input);
    int axis = step_any_axis(step, shape->rank - 1);
    if (step->version < 20)
        axis = step_axis(step, "axis", axis, shape->rank);
    else if (axis != shape->rank - 2 || choose_percent(step->choices, 50))
        step_scalar(step, 2, step_spell_axis(step, axis, shape->rank));
    if (choose_percent(step->choices, 50))
        step_scalar(step, 1, choose_between(step->choices, 1, 2 * shape->dims[axis] + 1));
}

static void draw_stft(Step *step) {
    bool onesided = step_flag(step, "onesided", 50);
    bool complex_input = !onesided && choose_percent(step->choices, 60);
    int64_t samples = draw_signal(step, 3, 3, 1 + complex_input)->dims[1];
    EXPECT(step, samples > 0);
    int64_t length = choose_between(step->choices, 1, samples);
    step_scalar(step, 1, choose_between(step->choices, 1, length + 1));
    const Allowed *window = step_optional(step, 2, 60, (Need){&SHAPE(length), .weight = true});
    if (!window || choose_percent(step->choices, 50))
        step_scalar(step, 3, window ? window->count : (size_t)length);
}

const Recipe FOURIER_RECIPES[] = {
    {"DFT", draw_dft, .percent = 150},
    {"STFT", draw_stft},
    {0},
};
