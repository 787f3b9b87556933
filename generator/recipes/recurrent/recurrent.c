// RNN, GRU and LSTM.
#include "generator/step.h"

enum { IN_X, IN_W, IN_R, IN_BIAS, IN_LENGTHS, IN_HIDDEN, IN_CELL, IN_PEEPHOLES };

// A row's variant is its number of activation functions for one direction.
enum { RNN = 1, GRU, LSTM };
static const int64_t GATE_COUNTS[] = {[RNN] = 1, [GRU] = 3, [LSTM] = 4};

static const struct {
    const char *name;
    int parameter_count;
} ACTIVATIONS[] = {
    {"Tanh", 0},     {"Sigmoid", 0},    {"Relu", 0},        {"Softsign", 0},
    {"Softplus", 0}, {"LeakyRelu", 1},  {"Elu", 1},         {"ThresholdedRelu", 1},
    {"Affine", 2},   {"ScaledTanh", 2}, {"HardSigmoid", 2},
};

static void draw_activations(Step *step, size_t count) {
    static const char *const LISTS[] = {"activation_alpha", "activation_beta"};
    Bytes *names = NEW_ARRAY(step->arena, Bytes, count);
    LIST(float) parameters[COUNT_OF(LISTS)] = {0};
    for (size_t i = 0; i < count; i++) {
        // The first two are the usual ones.
        size_t bound = choose_percent(step->choices, 50) ? 2 : COUNT_OF(ACTIVATIONS);
        size_t chosen = choose_below(step->choices, bound);
        names[i] = bytes_of_string(ACTIVATIONS[chosen].name);
        for (int k = 0; k < ACTIVATIONS[chosen].parameter_count; k++)
            LIST_PUSH(step->arena, parameters[k],
                      CHOOSE(step->choices, float, 0.125F, 0.3F, 0.5F, 1, 1.5F, -0.5F));
    }
    step_attribute(step, (Attribute){"activations", ATTRIBUTE_STRINGS, .texts = {names, count}});
    for (size_t k = 0; k < COUNT_OF(LISTS); k++)
        if (parameters[k].count && choose_percent(step->choices, 80))
            step_attribute(step, (Attribute){LISTS[k], ATTRIBUTE_FLOATS,
                                             .reals = {parameters[k].items, parameters[k].count}});
}

// Whether any sequence is cut short.
static bool draw_lengths(Step *step, int64_t batch, int64_t steps) {
    Tensor *lengths = builder_tensor(step->builder, TYPE_INT32, &SHAPE(batch));
    int64_t least = LESSER(steps, !step->builder->features.open);
    bool padded = false;
    for (size_t i = 0; i < lengths->count; i++) {
        int64_t length = choose_between(step->choices, least, steps);
        tensor_set(lengths, i, (Number)length);
        padded |= length < steps;
    }
    step_given(step, IN_LENGTHS, lengths);
    return padded;
}

static void draw_outputs(Step *step, bool padded) {
    size_t most = step->node.schema->most_outputs;
    // Y is open where it is padding, so only a case that keeps open results can have it.
    bool without_y = padded && !step->builder->features.open;
    step->output_count = (size_t)choose_between(step->choices, 1 + without_y, (int64_t)most);
    step->omitted_outputs = without_y;
    for (size_t i = 0; i + 1 < step->output_count; i++)
        step->omitted_outputs |= (uint32_t)choose_percent(step->choices, 25) << i;
}

static void draw_recurrent(Step *step) {
    Choices *choices = step->choices;
    const int64_t *dims = step_operand(step, IN_X, (Need){RANKS(3, 3)})->shape.dims;
    bool batch_first = step_flag(step, "layout", 4);
    const char *direction = step_string(
        step, "direction", CHOOSE(choices, const char *, "forward", "reverse", "bidirectional"));
    int64_t directions = string_equal(direction, "bidirectional") ? 2 : 1;
    int64_t steps = dims[batch_first], batch = dims[!batch_first];
    int64_t hidden = builder_dim(step->builder);
    hidden = LESSER(hidden, 17);
    if (step_is_fixed(step, "hidden_size") || choose_percent(choices, 99))
        hidden = step_int(step, "hidden_size", hidden);
    int64_t rows = GATE_COUNTS[step->recipe->variant] * hidden;
    // Large weights make each step magnify the errors of the last.
    Domain mild = choose_percent(choices, 85) ? BETWEEN(-0.75, 0.75) : (Domain){0};
    Shape state = batch_first ? SHAPE(batch, directions, hidden) : SHAPE(directions, batch, hidden);
    step_operand(step, IN_W,
                 (Need){&SHAPE(directions, rows, dims[2]), .domain = mild, .weight = true});
    step_operand(step, IN_R,
                 (Need){&SHAPE(directions, rows, hidden), .domain = mild, .weight = true});
    step_optional(step, IN_BIAS, 60,
                  (Need){&SHAPE(directions, 2 * rows), .domain = mild, .weight = true});
    bool padded = choose_percent(choices, 35) && draw_lengths(step, batch, steps);
    step_optional(step, IN_HIDDEN, 50, (Need){&state});
    step_optional(step, IN_CELL, 50, (Need){&state});
    step_optional(step, IN_PEEPHOLES, 35,
                  (Need){&SHAPE(directions, 3 * hidden), .domain = mild, .weight = true});
    step_flag(step, "linear_before_reset", 50);
    step_flag(step, "input_forget", 5);
    if (choose_percent(choices, 25))
        step_float(step, "clip", CHOOSE(choices, float, 0.25F, 1, 2, 5));
    if (choose_percent(choices, 45))
        draw_activations(step, (size_t)(directions * step->recipe->variant));
    draw_outputs(step, padded);
}

const Recipe RECURRENT_RECIPES[] = {
    {"RNN", draw_recurrent, .variant = RNN},
    {"GRU", draw_recurrent, .variant = GRU},
    {"LSTM", draw_recurrent, .variant = LSTM},
    {0},
};
