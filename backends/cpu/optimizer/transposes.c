// Moves each Transpose down through elementwise nodes, so that it may meet another and merge.
#include "backends/cpu/operators/math/elementwise.h"
#include "backends/cpu/operators/operators.h"
#include "backends/cpu/operators/tensor/layout.h"
#include "backends/cpu/optimizer/rules.h"

static Order order_of(const Site *transpose) {
    Order order = {site_output(transpose)->tensor.shape.rank};
    cpu_transpose_order(&transpose->node, order.rank, order.axes);
    return order;
}

Node cpu_transpose_node(Rewriter *rewriter, const Order *order) {
    int64_t *perm = NEW_ARRAY(rewriter->arena, int64_t, order->rank);
    for (int axis = 0; axis < order->rank; axis++)
        perm[axis] = order->axes[axis];
    Node node = rewriter_node("Transpose");
    node_set_attribute(rewriter->arena, &node,
                       (Attribute){"perm", ATTRIBUTE_INTS, .integers = {perm, order->rank}});
    return node;
}

static void become_transpose(Rewriter *rewriter, Site *site, Fact *source, const Order *order) {
    rewriter_replace(rewriter, site, cpu_transpose_node(rewriter, order), FACTS(source));
}

static bool merge(Rewriter *rewriter, Site *site) {
    Order order = order_of(site);
    Fact *source = site_input(site, 0);
    const Site *earlier = fact_made_by(source, "Transpose");
    if (earlier) {
        Order first = order_of(earlier);
        for (int axis = 0; axis < order.rank; axis++)
            order.axes[axis] = first.axes[order.axes[axis]];
        source = site_input(earlier, 0);
    }
    bool moves = false;
    for (int axis = 0; axis < order.rank; axis++)
        moves = moves || order.axes[axis] != axis;
    if (!moves)
        return rewriter_forward(rewriter, site, source);
    if (earlier)
        become_transpose(rewriter, site, source, &order);
    return earlier != NULL;
}

// Each input must be transposed in the same way, or be a single element.
static bool sink(Rewriter *rewriter, Site *site) {
    Facts sources = {0};
    Order order = {0};
    FOR_EACH (input, site->inputs) {
        const Site *transpose = fact_made_only_for(*input, "Transpose");
        if (!transpose && *input && (*input)->tensor.count != 1)
            return false;
        LIST_PUSH(rewriter->arena, sources, transpose ? site_input(transpose, 0) : *input);
        if (!transpose)
            continue;
        Order own = order_of(transpose);
        if (own.rank != site_output(site)->tensor.shape.rank ||
            (order.rank && memcmp(&own, &order, sizeof own) != 0))
            return false;
        order = own;
    }
    if (order.rank)
        become_transpose(rewriter, site, rewriter_insert(rewriter, site, site->node, sources),
                         &order);
    return order.rank != 0;
}

// A MaxPool has a kernel for channels that come last.
static bool sink_below_pool(Rewriter *rewriter, Site *site) {
    const Site *transpose = fact_made_only_for(site_input(site, 0), "Transpose");
    const Tensor *y = &site_output(site)->tensor;
    if (!transpose || site->outputs.count != 1 ||
        !type_set_has(TYPES(FLOAT32) | TYPES(INT8) | TYPES(UINT8), y->type))
        return false;
    Order order = order_of(transpose), wanted = cpu_order_to_channels_first(y->shape.rank);
    if (memcmp(&order, &wanted, sizeof order) != 0)
        return false;
    Fact *pooled = rewriter_insert(rewriter, site, cpu_channels_last_node(rewriter, site),
                                   FACTS(site_input(transpose, 0)));
    become_transpose(rewriter, site, pooled, &order);
    return true;
}

bool cpu_push_transposes(Rewriter *rewriter, Site *site) {
    if (site_is(site, "Transpose"))
        return merge(rewriter, site);
    if (site_is(site, "MaxPool"))
        return sink_below_pool(rewriter, site);
    return site->understood &&
           (cpu_operator_of(&site->node)->kernel == cpu_elementwise || site_is(site, "Clip") ||
            string_equal(site->node.op, "QuantizedPair")) &&
           sink(rewriter, site);
}
