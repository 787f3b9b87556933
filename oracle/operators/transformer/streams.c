// The operators of models whose residual is several streams, or branches, of features.
#include "oracle/operators/transformer/parts.h"

static const Rule RULE_ONE_PASS = {"late-norm", BASIS_CUSTOM,
                                   "a factor that all terms share may be applied to their sum"};

// The first operand as [..., branch, feature].
static const Allowed *grouped_streams(Call *call) {
    const Allowed *x = call->inputs[0];
    int64_t branches = node_int(call->node, "num_branches");
    Shape shape = x->shape;
    REQUIRE(call, branches >= 0 && shape.rank > !branches, "the streams have too few axes");
    if (branches) {
        int64_t width = shape.dims[shape.rank - 1];
        REQUIRE(call, shape.rank < MAX_RANK && width % branches == 0,
                "num_branches does not divide the last extent");
        shape.dims[shape.rank - 1] = branches;
        shape.dims[shape.rank++] = width / branches;
    }
    REQUIRE(call, shape.dims[shape.rank - 2] && shape.dims[shape.rank - 1],
            "there is no branch or no feature");
    return call_reshaped(call, x, &shape);
}

// The same leading extents, and then these, of which 0 stands for none.
static Shape ending_in(const Allowed *streams, int64_t first, int64_t second) {
    Shape shape = streams->shape;
    shape.dims[shape.rank - 2] = first;
    shape.dims[shape.rank - 1] = second;
    shape.rank -= !second;
    return shape;
}

static int64_t branch_count(const Allowed *streams) {
    return streams->shape.dims[streams->shape.rank - 2];
}
static int64_t feature_count(const Allowed *streams) {
    return streams->shape.dims[streams->shape.rank - 1];
}

static bool ends_in(const Allowed *x, const Allowed *streams, int64_t first, int64_t second) {
    Shape shape = ending_in(streams, first, second);
    return shape_equal(&x->shape, &shape);
}

static const Allowed *viewed(Call *call, const Allowed *x, const Allowed *streams, int64_t first,
                             int64_t second) {
    Shape shape = ending_in(streams, first, second);
    return call_reshaped(call, call_cast(call, x, streams->type), &shape);
}

// One for each branch, or for each feature of each.
static const Allowed *gates(Call *call, size_t index, const Allowed *streams, bool may_be_flat) {
    const Allowed *given = call->inputs[index];
    int64_t branches = branch_count(streams), features = feature_count(streams);
    if (ends_in(given, streams, branches, 0) || ends_in(given, streams, branches, 1))
        return viewed(call, given, streams, branches, 1);
    REQUIRE(call,
            ends_in(given, streams, branches, features) ||
                (may_be_flat && ends_in(given, streams, branches * features, 0)),
            "the gates do not fit the streams");
    return viewed(call, given, streams, branches, features);
}

static const Allowed *summed(Call *call, const Allowed *x, int axis, bool keeps) {
    return APPLY_WITH(call, "ReduceSum", ATTRIBUTES(int_attribute("keepdims", keeps)), x,
                      call_int64_list(call, INTEGERS(axis)));
}

static const Allowed *normalized(Call *call, const Allowed *x, const Allowed *scale) {
    const Allowed *unit =
        APPLY_WITH(call, "RMSNormalization",
                   ATTRIBUTES(float_attribute("epsilon", node_float(call->node, "epsilon"))), x,
                   call_scalar_of(call, x->type, 1));
    return scale ? APPLY(call, "Mul", unit, call_cast(call, scale, x->type)) : unit;
}

static void run_branchwise_norm(Call *call) {
    const Allowed *streams = grouped_streams(call), *scale = call_input(call, 1);
    Shape each = SHAPE(branch_count(streams), feature_count(streams));
    if (scale && !shape_equal(&scale->shape, &SHAPE(each.dims[1]))) {
        REQUIRE(call,
                shape_equal(&scale->shape, &each) ||
                    shape_equal(&scale->shape, &SHAPE(each.dims[0] * each.dims[1])),
                "'scale' does not fit the streams");
        scale = call_reshaped(call, scale, &each);
    }
    call_set_output(call, 0,
                    call_reshaped(call, normalized(call, streams, scale), &call->inputs[0]->shape));
}

static void run_pre_mix(Call *call) {
    const Allowed *streams = grouped_streams(call);
    const Allowed *weights = gates(call, 1, streams, node_int(call->node, "num_branches"));
    const Allowed *scale =
        call_scalar_of(call, TYPE_FLOAT32, node_float(call->node, "reduction_scale"));
    call_set_output(call, 0,
                    APPLY(call, "Mul",
                          summed(call, APPLY(call, "Mul", streams, weights), -2, false),
                          call_cast(call, scale, streams->type)));
}

static void run_post_mix(Call *call) {
    const Allowed *streams = grouped_streams(call), *mix = call_input(call, 3), *mixed = streams;
    int64_t branches = branch_count(streams), features = feature_count(streams);
    REQUIRE(call, ends_in(call->inputs[1], streams, features, 0),
            "'block_output' does not fit the streams");
    const Allowed *injected = APPLY(call, "Mul", gates(call, 2, streams, false),
                                    viewed(call, call->inputs[1], streams, 1, features));
    if (mix) {
        REQUIRE(call, ends_in(mix, streams, branches, branches),
                "'stream_mix' does not fit the streams");
        mixed = APPLY_WITH(call, "Einsum",
                           ATTRIBUTES(string_attribute("equation", "...ck,...ch->...kh")),
                           call_cast(call, mix, streams->type), streams);
    }
    call_set_output(
        call, 0, call_reshaped(call, APPLY(call, "Add", mixed, injected), &call->inputs[0]->shape));
}

static const Allowed *inverse_size(Call *call, const Allowed *x) {
    return call_as_operand(call,
                           call_inverse_root_mean_square(call, x, x->shape.rank - 1, x->type));
}

// The sum of products of two normalized vectors. One pass over them normalizes only the sum.
static const Allowed *normalized_dot(Call *call, const Allowed *a, const Allowed *a_scale,
                                     const Allowed *b, const Allowed *b_scale) {
    const Allowed *of_units =
        APPLY(call, "Mul", normalized(call, a, a_scale), normalized(call, b, b_scale));
    const Allowed *scaled = APPLY(call, "Mul", a, a_scale);
    const Allowed *raw = call_two_readings(
        call, &RULE_ONE_PASS, APPLY(call, "Mul", scaled, APPLY(call, "Mul", b, b_scale)),
        APPLY(call, "Mul", APPLY(call, "Mul", scaled, b), b_scale));
    const Allowed *late =
        APPLY(call, "Mul", APPLY(call, "Mul", summed(call, raw, -1, true), inverse_size(call, a)),
              inverse_size(call, b));
    return call_two_readings(call, &RULE_ONE_PASS, summed(call, of_units, -1, true), late);
}

static void run_engram_gate(Call *call) {
    enum { IN_KEY, IN_QUERY, IN_VALUE, IN_KEY_SCALE, IN_QUERY_SCALE, IN_RESULT_SCALE };
    const Allowed *key = call->inputs[IN_KEY];
    const int64_t *dims = key->shape.dims;
    call_require_rank(call, IN_KEY, 4);
    REQUIRE(call, dims[2] && dims[3], "there is no branch or no feature");
    call_require_shape(call, IN_QUERY, &key->shape);
    call_require_shape(call, IN_VALUE, &SHAPE(dims[0], dims[1], dims[3]));
    for (size_t index = IN_KEY_SCALE; index <= IN_RESULT_SCALE; index++)
        call_require_shape(call, index, &SHAPE(dims[2], dims[3]));
    const Allowed *sum = normalized_dot(call, key, call->inputs[IN_KEY_SCALE],
                                        call->inputs[IN_QUERY], call->inputs[IN_QUERY_SCALE]);
    const Allowed *width = call_cast(call, call_scalar_of(call, TYPE_FLOAT32, (Number)dims[3]),
                                     key->type),
                  *least = call_cast(call, call_scalar_of(call, TYPE_FLOAT32, 1e-6L), key->type);
    const Allowed *dot = APPLY(call, "Div", sum, APPLY(call, "Sqrt", width));
    const Allowed *root = APPLY(call, "Sqrt", APPLY(call, "Max", APPLY(call, "Abs", dot), least));
    const Allowed *gate =
        APPLY(call, "Sigmoid", APPLY(call, "Mul", APPLY(call, "Sign", dot), root));
    const Allowed *gated =
        APPLY(call, "Mul", gate, viewed(call, call->inputs[IN_VALUE], key, 1, dims[3]));
    call_set_output(call, 0, gated);
    if (!call_wants_output(call, 1))
        return;
    REQUIRE(call, call_input(call, IN_RESULT_SCALE), "its second output needs 'conv_norm_scale'");
    call_set_output(call, 1, normalized(call, gated, call->inputs[IN_RESULT_SCALE]));
}

static void run_gated_add(Call *call) {
    enum { IN_X, IN_Y, IN_GATE, IN_WEIGHT };
    const Allowed *x = call->inputs[IN_X], *gate = call->inputs[IN_GATE],
                  *weight = call_input(call, IN_WEIGHT);
    Shape rows = x->shape;
    REQUIRE(call, rows.rank && rows.dims[rows.rank - 1] && gate->shape.rank, "there is no feature");
    rows.dims[rows.rank - 1] = weight ? gate->shape.dims[gate->shape.rank - 1] : 1;
    call_require_shape(call, IN_Y, &x->shape);
    call_require_shape(call, IN_GATE, &rows);
    call_require_shape(call, IN_WEIGHT, &SHAPE(rows.dims[rows.rank - 1], 1));
    gate = weight ? APPLY(call, "Sigmoid", APPLY(call, "MatMul", gate, weight)) : gate;
    call_set_output(call, 0, APPLY(call, "Add", x, APPLY(call, "Mul", call->inputs[IN_Y], gate)));
}

const Operator STREAMS_OPERATORS[] = {
    {"BranchwiseRMSNorm", run_branchwise_norm},
    {"HyperConnectionPreMix", run_pre_mix},
    {"HyperConnectionPostMix", run_post_mix},
    {"EngramGate", run_engram_gate},
    {"GatedAdd", run_gated_add},
    {0},
};
