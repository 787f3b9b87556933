// Recipes for the operators that keep a region and fill in the rest.
#include "generator/recipes/tensor/places.h"

static void use_int64_for(Step *step, const char *name) {
    int index = schema_input_index(step->node.schema, name);
    if (index >= 0)
        step->types[schema_input(step->node.schema, (size_t)index)->constraint] = TYPE_INT64;
}

static void draw_pad(Step *step) {
    static const char *const MODES[] = {"constant", "constant", "reflect", "edge", "wrap"};
    Choices *choices = step->choices;
    Shape shape = step_operand(step, 0, (Need){RANKS(choose_percent(choices, 97), 0)})->shape;
    const char *mode = step_string(
        step, "mode", MODES[choose_below(choices, COUNT_OF(MODES) - (step->version < 19))]);
    bool constant = string_equal(mode, "constant"), crops = choose_percent(choices, 25);
    // Runtimes commonly decline to reflect more than once.
    bool bounded = string_equal(mode, "reflect") && choose_percent(choices, 96);
    // The official shape inference cannot read axes of int32.
    use_int64_for(step, "axes");
    int axes[MAX_RANK];
    size_t count = step_axes_or_all(step, shape.rank, step->supplied_count > 1 ? 100 : 50, axes);
    int64_t pads[2 * MAX_RANK] = {0};
    for (size_t i = 0; i < count; i++) {
        int64_t kept = shape.dims[axes[i]];
        for (size_t side = i; crops && side < 2 * count; side += count) {
            if (choose_percent(choices, 35))
                pads[side] = -step_position(step, kept + step->builder->features.empties);
            kept += pads[side];
        }
        int64_t widest = CHOOSE(choices, int64_t, 0, 1, 2, 2, 3, 2 * LESSER(kept, 4) + 1);
        widest = !constant && !kept ? 0 : bounded ? LESSER(widest, kept - 1) : widest;
        for (size_t side = i; side < 2 * count; side += count)
            pads[side] = pads[side] ? pads[side] : choose_between(choices, 0, widest);
    }
    step_ints(step, "pads", (Integers){pads, 2 * count});
    step_float(step, "value", CHOOSE(choices, float, 0, 0, 1, -2.5F, 0.1F));
    step_optional(step, 2, constant ? 60 : 10, (Need){&SCALAR, .weight = true});
}

static void draw_center_crop_pad(Step *step) {
    Shape shape = step_operand(step, 0, (Need){RANKS(1, 0)})->shape;
    int axes[MAX_RANK];
    size_t count = step_axes_or_all(step, shape.rank, 40, axes);
    int64_t lengths[MAX_RANK];
    for (size_t i = 0; i < count; i++)
        lengths[i] = step_length(step, shape.dims[axes[i]] + 3);
    // The official function body, which many runtimes expand, is valid only for int64.
    use_int64_for(step, "shape");
    step_ints(step, "shape", (Integers){lengths, count});
}

static void draw_trilu(Step *step) {
    const Allowed *x = step_operand(step, 0, (Need){RANKS(2, 0)});
    step_flag(step, "upper", 50);
    if (choose_percent(step->choices, 75))
        step_scalar(step, 1, step_diagonal(step, &x->shape));
}

const Recipe PADDING_RECIPES[] = {
    {"Pad", draw_pad, .percent = 250},
    {"CenterCropPad", draw_center_crop_pad, .percent = 60},
    {"Trilu", draw_trilu, .percent = 80},
    {0},
};
