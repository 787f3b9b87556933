#include "oracle/operators/neural/filter.h"

Filter filter_of(Call *call, const Allowed *x, const Allowed *w, const Allowed *bias,
                 bool transposed) {
    Filter filter = {.image = spatial_shape(call, x), .kernel = spatial_shape(call, w)};
    Shape stated = call_shape_of(call, node_ints(call->node, "kernel_shape"));
    REQUIRE(call, !stated.rank || shape_equal(&stated, &filter.kernel),
            "kernel_shape is not that of the weights");
    int64_t groups = node_int(call->node, "group"), channels = x->shape.dims[1];
    REQUIRE(call, groups > 0 && channels % groups == 0 && w->shape.dims[0] % groups == 0,
            "group does not divide the channels");
    REQUIRE(call, transposed ? w->shape.dims[0] == channels : w->shape.dims[1] == channels / groups,
            "the weights do not fit the input's channels");
    int64_t maps = w->shape.dims[0];
    REQUIRE(call, !transposed || checked_multiply(w->shape.dims[1], groups, &maps),
            "there are too many output channels");
    REQUIRE(call, !bias || shape_equal(&bias->shape, &SHAPE(maps)),
            "the bias does not fit the output's channels");
    filter.batch = (size_t)x->shape.dims[0];
    filter.channels = (size_t)channels;
    filter.maps = (size_t)maps;
    filter.group_channels = (size_t)(channels / groups);
    filter.group_maps = (size_t)(maps / groups);
    return filter;
}

void sum_add_skippable(Sum *sum, Cell factor) {
    if (cell_is_finite(factor))
        return;
    Cell zero = cell_exact(0);
    sum_add(sum, cell_under(&RULE_ZERO_TIMES_SPECIAL,
                            cell_union(zero, cell_exact_product(zero, factor))));
}
