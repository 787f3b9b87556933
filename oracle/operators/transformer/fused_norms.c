// The layer normalizations of com.microsoft: after a skip connection, and without a mean.
#include "oracle/operators/transformer/parts.h"

enum { IN_X, IN_SKIP, IN_GAMMA, IN_BETA };
enum { OUT_Y, OUT_MEAN, OUT_INVERSE, OUT_SUM };
enum { CENTRED, SIMPLIFIED };

static void run_simplified(Call *call) {
    const Allowed *x = call->inputs[0];
    int axis = call_axis(call, node_int(call->node, "axis"), x->shape.rank);
    Attributes attributes =
        ATTRIBUTES(int_attribute("axis", axis),
                   int_attribute("stash_type", node_int(call->node, "stash_type")),
                   float_attribute("epsilon", node_float(call->node, "epsilon")));
    call_set_output(call, 0, APPLY_WITH(call, "RMSNormalization", attributes, x, call->inputs[1]));
    if (call_wants_output(call, 1))
        call_set_output(call, 1,
                        call_inverse_root_mean_square(call, x, axis,
                                                      call_type_attribute(call, "stash_type", 1)));
}

static const Allowed *skip_sum(Call *call, size_t bias_index) {
    const Allowed *x = call->inputs[IN_X], *skip = call->inputs[IN_SKIP];
    const int64_t *dims = x->shape.dims;
    REQUIRE(call, x->shape.rank == 2 || x->shape.rank == 3, "the input is of rank %d, not 2 or 3",
            x->shape.rank);
    REQUIRE(call,
            shape_equal(&skip->shape, &x->shape) ||
                (x->shape.rank == 3 && (shape_equal(&skip->shape, &SHAPE(1, dims[1], dims[2])) ||
                                        shape_equal(&skip->shape, &SHAPE(dims[1], dims[2])))),
            "'skip' does not fit the input");
    for (size_t index = IN_GAMMA; index <= bias_index; index++)
        call_require_shape(call, index, &SHAPE(dims[x->shape.rank - 1]));
    return call_total(call, x, skip, call_input(call, bias_index));
}

static void run_skip(Call *call) {
    bool centred = call->row->variant == CENTRED;
    const Allowed *sum = skip_sum(call, centred ? IN_BETA + 1 : IN_BETA);
    const Allowed *gamma = call->inputs[IN_GAMMA];
    Attributes attributes =
        ATTRIBUTES(float_attribute("epsilon", node_float(call->node, "epsilon")));
    bool saves = call_wants_output(call, OUT_MEAN) || call_wants_output(call, OUT_INVERSE);
    call_set_output(call, OUT_SUM, sum);
    if (centred) {
        size_t count = saves ? OUT_SUM : 1;
        const Allowed **results = call_operator_outputs(
            call, "LayerNormalization", OPERANDS(sum, gamma, call_input(call, IN_BETA)), attributes,
            count);
        for (size_t i = 0; i < count; i++)
            call_set_output(call, i, results[i]);
        return;
    }
    call_set_output(call, OUT_Y, APPLY_WITH(call, "RMSNormalization", attributes, sum, gamma));
    if (!saves)
        return;
    const Allowed *inverses =
        call_inverse_root_mean_square(call, sum, sum->shape.rank - 1, TYPE_FLOAT32);
    call_set_output(call, OUT_INVERSE, inverses);
    call_set_output(
        call, OUT_MEAN,
        call_opened(call, &RULE_UNUSED_PART, call_tensor(call, TYPE_FLOAT32, &inverses->shape)));
}

const Operator FUSED_NORMS_OPERATORS[] = {
    {"SimplifiedLayerNormalization", run_simplified},
    {"SkipLayerNormalization", run_skip, .variant = CENTRED},
    {"SkipSimplifiedLayerNormalization", run_skip, .variant = SIMPLIFIED},
    {0},
};
