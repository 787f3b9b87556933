#include "oracle/operators/algebra/deferred_scale.h"

static const Rule DEFERRED_SCALE = {
    "deferred-scale", BASIS_SILENT,
    "a scalar factor on an operand may be applied after the sum, which may then overflow"};

static bool is_scalar(const Allowed *value) {
    return value && value->kind == VALUE_TENSOR && value->count == 1;
}

static void include_factor(DeferredScale *scale, Cell factor, bool divides) {
    Number most = cell_is_finite(factor) ? cell_magnitude(factor) : INFINITY;
    Number least = cell_spans(factor, 0) ? 0 : LESSER(fabsl(factor.low), fabsl(factor.high));
    scale->shrinkage *= GREATER(1, divides ? most : 1 / least);
    scale->growth *= GREATER(1, divides ? 1 / least : most);
}

// Takes in the node's factor, and gives the name of the operand that it scales or moves, or NULL.
static const char *look_through(const Call *call, const Node *node, DeferredScale *scale) {
    if (node_is(node, "Transpose") || node_is(node, "Identity"))
        return node_input(node, 0);
    bool divides = node_is(node, "Div");
    if (!divides && !node_is(node, "Mul"))
        return NULL;
    const char *scaled = NULL;
    for (size_t side = divides; side < 2; side++) {
        const Allowed *factor = scope_find(call->scope, node_input(node, side));
        if (is_scalar(factor)) {
            include_factor(scale, allowed_get(factor, 0), divides);
            scaled = node_input(node, 1 - side);
        }
    }
    return scaled;
}

DeferredScale call_deferred_scale(Call *call) {
    DeferredScale scale = {1, 1};
    const Model *model = call->evaluation->model;
    if (!model || call->scope->function || call->inputs[0]->math->integer)
        return scale;
    Nodes nodes = model->graph.nodes;
    call_spend(call, nodes.count);
    for (size_t k = 0; k < call->input_count; k++) {
        const char *name = node_input(call->node, k);
        for (size_t i = nodes.count; name && i-- > 0;)
            if (names_contain(nodes.items[i].outputs, name))
                name = look_through(call, &nodes.items[i], &scale);
    }
    return scale;
}

Cell sum_end_deferred(const Sum *sum, DeferredScale scale) {
    const Arithmetic *math = sum->math;
    Cell total = sum_end(sum);
    if (total.open || (scale.shrinkage == 1 && scale.growth == 1))
        return total;
    // The factor, or its reciprocal, is beyond the type. That of zero is too.
    if (GREATER(scale.shrinkage, scale.growth) > math->largest)
        return cell_open(&DEFERRED_SCALE, total.nominal);
    total = cell_widen(total, 0, sum->terms * math->underflow * (scale.growth - 1));
    Number reach = GREATER(sum->positive, sum->negative) * scale.shrinkage;
    if (reach * (1 + (sum->terms + 2) * math->unit) <= math->largest || !cell_has_numbers(total))
        return total;
    if (sum->positive > 0)
        cell_include(&total, INFINITY);
    if (sum->negative > 0)
        cell_include(&total, -INFINITY);
    total.nan |= total.low == -INFINITY && total.high == INFINITY;
    return cell_under(&DEFERRED_SCALE, total);
}
