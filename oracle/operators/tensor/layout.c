// Operators that keep every element, and change only the shape or the order.
#include "oracle/indexing.h"

static const Rule SQUEEZE_NO_AXES = {"squeeze-empty-axes", BASIS_SILENT,
                                     "an empty list of axes may squeeze nothing or everything"};

static void run_identity(Call *call) { call_set_output(call, 0, call->inputs[0]); }

static void run_reshape(Call *call) {
    const Allowed *x = call->inputs[0];
    REQUIRE(call, call->inputs[1]->shape.rank == 1, "the shape is not a list");
    Shape shape = call_shape_of(call, call_integers(call, call->inputs[1]));
    int inferred = -1;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.dims[axis] == 0 && !node_int(call->node, "allowzero")) {
            REQUIRE(call, axis < x->shape.rank, "a 0 in the shape has no dimension to copy");
            shape.dims[axis] = x->shape.dims[axis];
        } else if (shape.dims[axis] == -1 && inferred < 0) {
            inferred = axis;
            shape.dims[axis] = 1;
        }
    }
    if (inferred >= 0) {
        size_t rest = 0;
        REQUIRE(call, shape_checked_count(&shape, &rest) && rest,
                "the -1 in the shape has no unique value");
        shape.dims[inferred] = (int64_t)(x->count / rest);
    }
    call_set_output(call, 0, call_reshaped(call, x, &shape));
}

static void run_flatten(Call *call) {
    const Allowed *x = call->inputs[0];
    int64_t given = node_int(call->node, "axis");
    int rank = x->shape.rank, axis = given == rank ? rank : call_axis(call, given, rank);
    Shape shape =
        SHAPE((int64_t)shape_span(&x->shape, 0, axis), (int64_t)shape_span(&x->shape, axis, rank));
    call_set_output(call, 0, call_reshaped(call, x, &shape));
}

static void run_squeeze(Call *call) {
    const Allowed *x = call->inputs[0];
    AxisSet ones = 0;
    for (int axis = 0; axis < x->shape.rank; axis++)
        ones |= (AxisSet)(x->shape.dims[axis] == 1) << axis;
    Integers listed;
    AxisSet axes = call_integers_named(call, "axes", &listed)
                       ? call_axis_set(call, listed, x->shape.rank)
                       : ones;
    REQUIRE(call, !(axes & ~ones), "an axis to squeeze is not of length 1");
    if (!axes && ones)
        call_doubt(call, &SQUEEZE_NO_AXES);
    Shape shape = shape_reduced(&x->shape, axes, false);
    call_set_output(call, 0, call_reshaped(call, x, &shape));
}

static void run_unsqueeze(Call *call) {
    const Allowed *x = call->inputs[0];
    Integers listed;
    call_integers_named(call, "axes", &listed);
    Shape shape = x->shape;
    for (size_t i = 0; i < listed.count; i++)
        call_append_dim(call, &shape, 1);
    AxisSet axes = call_axis_set(call, listed, shape.rank);
    REQUIRE(call, (size_t)__builtin_popcount(axes) == listed.count, "an axis is listed twice");
    for (int axis = 0, kept = 0; axis < shape.rank; axis++)
        shape.dims[axis] = axis_set_has(axes, axis) ? 1 : x->shape.dims[kept++];
    call_set_output(call, 0, call_reshaped(call, x, &shape));
}

static void run_transpose(Call *call) {
    const Allowed *x = call->inputs[0];
    int rank = x->shape.rank;
    Integers order = node_ints(call->node, "perm");
    REQUIRE(call,
            !order.count || (order.count == (size_t)rank &&
                             call_axis_set(call, order, rank) == axis_span(0, rank)),
            "perm is not a permutation");
    int64_t strides[MAX_RANK], permuted[MAX_RANK];
    shape_strides(&x->shape, strides);
    Shape shape = x->shape;
    for (int axis = 0; axis < rank; axis++) {
        int64_t source = order.count ? order.items[axis] : rank - 1 - axis;
        REQUIRE(call, source >= 0, "perm has a negative entry");
        shape.dims[axis] = x->shape.dims[source];
        permuted[axis] = strides[source];
    }
    call_set_output(
        call, 0, call_gathered(call, x, &shape, call_strided_offsets(call, &shape, permuted, 0)));
}

const Operator LAYOUT_OPERATORS[] = {
    {"Identity", run_identity},
    {"Reshape", run_reshape},
    {"Flatten", run_flatten},
    {"Squeeze", run_squeeze},
    {"Unsqueeze", run_unsqueeze},
    {"Transpose", run_transpose},
    {0},
};
