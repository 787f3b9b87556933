// The pass that takes away what is unusual about a case. Findings are grouped by the oddities that
// are left, so each must be one that the fault needs.
#include "minimizer/reducer.h"
#include "model/schema.h"
#include "support/checked.h"

enum { EVERY = -1 };

static void fill_empty_leaves(Reducer *reducer, int only) {
    Draft draft = reducer_draft(reducer);
    Leaves leaves = draft_leaves(&draft);
    FOR_EACH (leaf, leaves) {
        const Tensor *old = *leaf->tensor;
        bool is_list = old->type == TYPE_INT64 && old->shape.rank == 1;
        if (old->count || (only == EVERY ? is_list : only != leaf - leaves.items))
            continue;
        Shape shape = old->shape;
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] = GREATER(shape.dims[axis], 1);
        Tensor *filled = tensor_create(draft.arena, old->type, &shape);
        for (size_t i = 0; filled && type_is_float(old->type) && i < filled->count; i++)
            tensor_set(filled, i, 1);
        *leaf->tensor = filled ? filled : old;
    }
    reducer_try(reducer, &draft);
}

// Parameters for each axis or block become one for the tensor.
static void make_parameters_scalar(Reducer *reducer, size_t index) {
    Draft draft = reducer_draft(reducer);
    Node *node = &draft.model.graph.nodes.items[index];
    Leaves leaves = draft_leaves(&draft);
    FOR_EACH (leaf, leaves) {
        const Tensor *old = *leaf->tensor;
        if (!old->shape.rank || string_equal(leaf->name, node_input(node, 0)) ||
            !names_contain(node->inputs, leaf->name))
            continue;
        Tensor *scalar = tensor_create(draft.arena, old->type, &SCALAR);
        if (scalar && old->type != TYPE_STRING)
            tensor_set(scalar, 0, old->count ? tensor_get(old, 0) : type_is_float(old->type));
        *leaf->tensor = scalar ? scalar : old;
    }
    for (size_t i = node->attributes.count; i-- > 0;)
        if (string_equal(node->attributes.items[i].name, "block_size"))
            LIST_ERASE(node->attributes, i);
    reducer_try(reducer, &draft);
}

// Runtimes take other paths for quantized weights than for activations. A fault that both have is
// shown on weights, so that it has one form.
static void make_data_constant(Reducer *reducer, size_t index) {
    Draft draft = reducer_draft(reducer);
    Graph *graph = &draft.model.graph;
    const char *name = node_input(&graph->nodes.items[index], 0);
    const ValueInfo *input = value_infos_find(graph->inputs, name);
    const Value *fed = feeds_find(draft.feeds, name);
    if (!input || !fed || graph->nodes.count == 1)
        return;
    Value value = *fed;
    LIST_ERASE(graph->inputs, (size_t)(input - graph->inputs.items));
    for (size_t i = draft.feeds.count; i-- > 0;)
        if (string_equal(draft.feeds.items[i].name, name))
            LIST_ERASE(draft.feeds, i);
    draft_add_leaf(&draft, name, value, true);
    reducer_try(reducer, &draft);
}

static void name_omitted_outputs(Reducer *reducer, size_t index) {
    Draft draft = reducer_draft(reducer);
    Names *outputs = &draft.model.graph.nodes.items[index].outputs;
    while (outputs->count > 1 && !*outputs->items[outputs->count - 1])
        outputs->count--;
    FOR_EACH (name, *outputs)
        *name = **name ? *name
                       : arena_format(draft.arena, "spare_%zu_%zu", reducer->successes,
                                      (size_t)(name - outputs->items));
    reducer_try(reducer, &draft);
}

void drop_oddities(Reducer *reducer) {
    const Nodes *nodes = &reducer->best.model.graph.nodes;
    for (size_t i = 0; i < nodes->count && !reducer->stopped; i++) {
        if (node_is(&nodes->items[i], "QuantizeLinear") ||
            node_is(&nodes->items[i], "DequantizeLinear"))
            make_parameters_scalar(reducer, i);
        else if (names_contain(nodes->items[i].outputs, ""))
            name_omitted_outputs(reducer, i);
        if (node_is(&nodes->items[i], "DequantizeLinear"))
            make_data_constant(reducer, i);
    }
    fill_empty_leaves(reducer, EVERY);
    Draft draft = draft_of(reducer->arena, &reducer->best, 0);
    Leaves leaves = draft_leaves(&draft);
    FOR_EACH (leaf, leaves)
        if (!(*leaf->tensor)->count)
            fill_empty_leaves(reducer, (int)(leaf - leaves.items));
}
