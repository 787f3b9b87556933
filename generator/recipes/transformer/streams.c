// The operators of models whose residual is several streams, or branches, of features.
#include "generator/recipes/transformer/tokens.h"

typedef struct {
    Shape outer;
    int64_t branches, features;
    bool flat;
} Streams;

static Streams draw_streams(Step *step) {
    bool flat = choose_percent(step->choices, 40);
    const Allowed *x = step_operand(step, 0, (Need){RANKS(flat ? 1 : 2, 4)});
    Streams streams = {.outer = x->shape, .flat = flat};
    streams.features = streams.outer.dims[--streams.outer.rank];
    EXPECT(step, streams.features);
    streams.branches = flat ? step_divisor(step, "num_branches", streams.features)
                            : streams.outer.dims[--streams.outer.rank];
    EXPECT(step, streams.branches > 0);
    streams.features /= flat ? streams.branches : 1;
    return streams;
}

// 0 stands for no second extent.
static void draw_ending_in(Step *step, size_t index, int percent, const Streams *streams,
                           int64_t first, int64_t second) {
    Shape shape = streams->outer;
    shape.dims[shape.rank++] = first;
    shape.dims[shape.rank] = second;
    shape.rank += second > 0;
    step_optional(step, index, percent, (Need){&shape});
}

static void draw_gates(Step *step, size_t index, const Streams *streams) {
    draw_ending_in(step, index, 100, streams, streams->branches,
                   CHOOSE(step->choices, int64_t, 0, 1, streams->features));
}

static void draw_branchwise_norm(Step *step) {
    Streams streams = draw_streams(step);
    Shape scales[] = {SHAPE(streams.features), SHAPE(streams.branches, streams.features),
                      SHAPE(streams.branches * streams.features)};
    step_weights(step, 1, 75, scales[choose_below(step->choices, COUNT_OF(scales))], (Domain){0});
    step_epsilon(step);
}

static void draw_pre_mix(Step *step) {
    Streams streams = draw_streams(step);
    if (streams.flat && choose_percent(step->choices, 30))
        draw_ending_in(step, 1, 100, &streams, streams.branches * streams.features, 0);
    else
        draw_gates(step, 1, &streams);
    step_float_in(step, 50, "reduction_scale", CHOOSE(step->choices, float, 0.25F, -2, 0.3F));
}

static void draw_post_mix(Step *step) {
    Streams streams = draw_streams(step);
    draw_ending_in(step, 1, 100, &streams, streams.features, 0);
    draw_gates(step, 2, &streams);
    draw_ending_in(step, 3, 60, &streams, streams.branches, streams.branches);
}

static void draw_engram_gate(Step *step) {
    Shape keys = step_operand(step, 0, (Need){RANKS(4, 4)})->shape;
    step_operand(step, 1, (Need){&keys});
    step_operand(step, 2, (Need){&SHAPE(keys.dims[0], keys.dims[1], keys.dims[3])});
    step->output_count = choose_percent(step->choices, 40) ? 2 : 1;
    for (size_t index = 3; index < 4 + step->output_count; index++)
        step_weights(step, index, 100, SHAPE(keys.dims[2], keys.dims[3]), SMALL);
    step_epsilon(step);
}

static void draw_gated_add(Step *step) {
    Shape shape = step_operand(step, 0, (Need){RANKS(1, 4)})->shape, rows = shape;
    rows.dims[rows.rank - 1] = 1;
    step_operand(step, 1, (Need){&shape});
    step_operand(step, 2, (Need){&rows});
}

const Recipe STREAMS_RECIPES[] = {
    {"BranchwiseRMSNorm", draw_branchwise_norm, .percent = 50},
    {"HyperConnectionPreMix", draw_pre_mix, .percent = 50},
    {"HyperConnectionPostMix", draw_post_mix, .percent = 50},
    {"EngramGate", draw_engram_gate, .percent = 50},
    {"GatedAdd", draw_gated_add, .percent = 30},
    {0},
};
