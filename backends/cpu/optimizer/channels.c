// Has convolutions take and give their channels last, between two Transposes. Those then sink and
// meet, so that a whole network keeps that layout.
#include "backends/cpu/optimizer/rules.h"

// Fewer filters than this fill no vector.
enum { LEAST_FILTERS = 4 };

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

bool cpu_put_channels_last(Rewriter *rewriter, Site *site) {
    const Tensor *y = &site_output(site)->tensor;
    if (!(site_is(site, "QLinearConv") || (site_is(site, "Conv") && y->type == TYPE_FLOAT32)) ||
        !y->count || y->shape.dims[1] < LEAST_FILTERS)
        return false;
    Order back = cpu_order_to_channels_first(y->shape.rank), forth = {back.rank};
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
