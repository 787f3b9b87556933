// Has convolutions take and give their channels last, between two Transposes. Those then sink and
// meet, so that a whole network keeps that layout.
#include "backends/cpu/optimizer/rules.h"

// Fewer than this fill no vector.
enum { LEAST_CHANNELS = 4 };

Node cpu_channels_last_node(Rewriter *rewriter, const Site *site) {
    Node node = rewriter_fused(rewriter, site->node);
    rewriter_set_int(rewriter, &node, "channels_last", 1);
    return node;
}

Order cpu_order_to_channels_first(int rank) {
    Order order = {rank};
    for (int axis = 1; axis < rank; axis++)
        order.axes[axis] = axis == 1 ? rank - 1 : axis - 1;
    return order;
}

// The weights, if the site is a convolution that has a kernel for channels that come last.
static const Tensor *weights_of(const Site *site) {
    const char *op = site->node.schema ? site->node.schema->op : "";
    if (string_equal(op, "QLinearConv"))
        return &site_input(site, 3)->tensor;
    bool convolves = string_equal(op, "Conv") || string_equal(op, "ConvTranspose");
    return convolves && site_input(site, 1)->tensor.type == TYPE_FLOAT32
               ? &site_input(site, 1)->tensor
               : NULL;
}

bool cpu_put_channels_last(Rewriter *rewriter, Site *site) {
    const Tensor *weights = weights_of(site);
    if (!weights || weights->shape.rank < 3 ||
        !(site->understood ? site_output(site)->tensor.count : site_awaits_shapes(site)) ||
        GREATER(weights->shape.dims[0], weights->shape.dims[1]) < LEAST_CHANNELS)
        return false;
    Order back = cpu_order_to_channels_first(weights->shape.rank), forth = {back.rank};
    for (int axis = 0; axis < back.rank; axis++)
        forth.axes[back.axes[axis]] = axis;
    Facts inputs = site->inputs;
    LIST_DETACH(rewriter->arena, inputs);
    inputs.items[0] = rewriter_insert(rewriter, site, cpu_transpose_node(rewriter, &forth),
                                      FACTS(site_input(site, 0)));
    Fact *turned = rewriter_insert(rewriter, site, cpu_channels_last_node(rewriter, site), inputs);
    rewriter_replace(rewriter, site, cpu_transpose_node(rewriter, &back), FACTS(turned));
    return true;
}
