// Moves each Transpose down through elementwise nodes, so that it may meet another and merge.
#include "backends/cpu/operators/math/elementwise.h"
#include "backends/cpu/operators/operators.h"
#include "backends/cpu/operators/tensor/layout.h"
#include "backends/cpu/optimizer/rules.h"

static bool is_permutation(Integers axes) {
    uint32_t seen = 0;
    FOR_EACH (axis, axes)
        seen |= *axis >= 0 && *axis < MAX_RANK ? 1U << *axis : 0;
    return axes.count && axes.count <= MAX_RANK && seen == (1U << axes.count) - 1;
}

// The attribute tells the rank, even where the input's shape depends on data.
static bool find_order(const Site *site, Order *order) {
    if (!site || !node_is(&site->node, "Transpose"))
        return false;
    Integers listed = node_ints(&site->node, "perm");
    if (!site->understood && !(site_awaits_shapes(site) && is_permutation(listed)))
        return false;
    *order = (Order){site->understood ? site_output(site)->tensor.shape.rank : (int)listed.count};
    cpu_transpose_order(&site->node, order->rank, order->axes);
    return true;
}

Fact *cpu_before_transpose(const Fact *fact, Order *order) {
    return fact && find_order(fact->producer, order) ? site_input(fact->producer, 0) : NULL;
}

static bool same_order(Order a, Order b) { return !memcmp(&a, &b, sizeof a); }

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

static bool merge(Rewriter *rewriter, Site *site, Order order) {
    Order first;
    Fact *source = site_input(site, 0), *earlier = cpu_before_transpose(source, &first);
    if (earlier && first.rank != order.rank)
        return false;
    for (int axis = 0; earlier && axis < order.rank; axis++)
        order.axes[axis] = first.axes[order.axes[axis]];
    source = earlier ? earlier : source;
    bool moves = false;
    for (int axis = 0; axis < order.rank; axis++)
        moves = moves || order.axes[axis] != axis;
    if (!moves)
        return rewriter_forward(rewriter, site, source);
    if (earlier)
        become_transpose(rewriter, site, source, &order);
    return earlier != NULL;
}

// Each input must be transposed in the same way, or be a single element. A Transpose that has other
// readers is passed only if it ends a convolution, since the next one will undo it.
static bool sink(Rewriter *rewriter, Site *site) {
    Facts sources = {0};
    Order order = {0}, own;
    int rank = 0;
    FOR_EACH (input, site->inputs) {
        Fact *source = cpu_before_transpose(*input, &own);
        if (source && ((*input)->readers > 1 || (*input)->pinned) &&
            !same_order(own, cpu_order_to_channels_first(own.rank)))
            source = NULL;
        if (source ? order.rank && !same_order(own, order) : *input && (*input)->tensor.count != 1)
            return false;
        LIST_PUSH(rewriter->arena, sources, source ? source : *input);
        order = source ? own : order;
        rank = GREATER(rank, source ? own.rank : *input ? (*input)->tensor.shape.rank : 0);
    }
    if (!order.rank || order.rank != rank)
        return false;
    become_transpose(rewriter, site, rewriter_insert(rewriter, site, site->node, sources), &order);
    return true;
}

// A MaxPool has a kernel for channels that come last.
static bool sink_below_pool(Rewriter *rewriter, Site *site) {
    Order order;
    Fact *source = cpu_before_transpose(site_input(site, 0), &order);
    const Tensor *y = &site_output(site)->tensor;
    if (!source || site->outputs.count != 1 ||
        !type_set_has(TYPES(FLOAT32) | TYPES(INT8) | TYPES(UINT8), y->type) ||
        !same_order(order, cpu_order_to_channels_first(y->shape.rank)))
        return false;
    Fact *pooled =
        rewriter_insert(rewriter, site, cpu_channels_last_node(rewriter, site), FACTS(source));
    become_transpose(rewriter, site, pooled, &order);
    return true;
}

bool cpu_push_transposes(Rewriter *rewriter, Site *site) {
    Order order;
    if (find_order(site, &order))
        return merge(rewriter, site, order);
    if (site_is(site, "MaxPool"))
        return sink_below_pool(rewriter, site);
    static const char *const ALIKE[] = {"Clip", "HardSigmoid", "HardSwish", NULL};
    return (site->understood || site_awaits_shapes(site)) &&
           (cpu_operator_of(&site->node)->kernel == cpu_elementwise ||
            node_is_one_of(&site->node, ALIKE) || string_equal(site->node.op, "QuantizedPair")) &&
           sink(rewriter, site);
}
