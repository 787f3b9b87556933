// The pass that takes away what is unusual about a case. Findings are grouped by the oddities that
// are left, so each must be one that the fault needs.
#include "minimizer/reducer.h"
#include "minimizer/survey.h"
#include "model/operator_kinds.h"
#include "model/schema.h"
#include "support/checked.h"
#include "support/text.h"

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

static void make_constant(Reducer *reducer, const char *name) {
    if (reducer->best.model.graph.nodes.count == 1)
        return;
    Draft draft = reducer_draft(reducer);
    if (draft_make_constant(&draft, name))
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

static void drop_empty_names(Reducer *reducer, size_t index) {
    Draft draft = reducer_draft(reducer);
    Names *inputs = &draft.model.graph.nodes.items[index].inputs;
    while (inputs->count && !*inputs->items[inputs->count - 1])
        inputs->count--;
    reducer_try(reducer, &draft);
}

// A factor of rank 1 becomes a row or a column. It is the first of the leaves behind it that grows.
static void make_factors_matrices(Reducer *reducer, size_t index) {
    Draft draft = reducer_draft(reducer);
    const Graph *graph = &draft.model.graph;
    Leaves leaves = draft_leaves(&draft);
    for (size_t side = 0; side < 2; side++) {
        const char *name = node_input(&graph->nodes.items[index], side);
        const Shape *shape = reducer_shape(reducer, name);
        for (const Node *node = NULL;
             *name && (node = graph_producer(graph, name)) && !node_is(node, "Constant");)
            name = node_input(node, 0);
        FOR_EACH (leaf, leaves) {
            if (!shape || shape->rank != 1 || !string_equal(leaf->name, name) ||
                (*leaf->tensor)->shape.rank != 1)
                continue;
            Tensor *matrix = CLONE(draft.arena, *leaf->tensor);
            int64_t length = matrix->shape.dims[0];
            matrix->shape = side ? SHAPE(length, 1) : SHAPE(1, length);
            *leaf->tensor = matrix;
        }
    }
    reducer_try(reducer, &draft);
}

static void make_square(Reducer *reducer, size_t index) {
    const char *name = node_input(&reducer->best.model.graph.nodes.items[index], 1);
    Draft draft = reducer_draft(reducer);
    Leaves leaves = draft_leaves(&draft);
    FOR_EACH (leaf, leaves) {
        if (!string_equal(leaf->name, name) || (*leaf->tensor)->type == TYPE_STRING)
            continue;
        Tensor *twos = tensor_clone(draft.arena, *leaf->tensor);
        for (size_t i = 0; i < twos->count; i++)
            tensor_set(twos, i, 2);
        *leaf->tensor = twos;
    }
    reducer_try(reducer, &draft);
}

// One input is always left, or the whole graph would be folded.
static void make_parameters_constant(Reducer *reducer) {
    const Feeds *feeds = &reducer->best.sets.items->inputs;
    for (size_t i = feeds->count; i-- > 0 && !reducer->stopped; i = LESSER(i, feeds->count)) {
        const Tensor *tensor = feeds->items[i].value.tensor;
        if (feeds->count > 1 && tensor && tensor->count == 1)
            make_constant(reducer, feeds->items[i].name);
        feeds = &reducer->best.sets.items->inputs;
    }
}

void drop_oddities(Reducer *reducer) {
    const Nodes *nodes = &reducer->best.model.graph.nodes;
    for (size_t i = 0; i < nodes->count && !reducer->stopped; i++) {
        if (names_contain(nodes->items[i].inputs, ""))
            drop_empty_names(reducer, i);
        if (word_is_among(nodes->items[i].op, MATRIX_PRODUCTS))
            make_factors_matrices(reducer, i);
        if (operator_quantizes(nodes->items[i].op))
            make_parameters_scalar(reducer, i);
        else if (names_contain(nodes->items[i].outputs, ""))
            name_omitted_outputs(reducer, i);
        // Runtimes take other paths for quantized weights than for activations. A fault that both
        // have is shown on weights, so that it has one form.
        if (node_is(&nodes->items[i], "DequantizeLinear"))
            make_constant(reducer, node_input(&nodes->items[i], 0));
        if (node_is(&nodes->items[i], "Pow"))
            make_square(reducer, i);
    }
    make_parameters_constant(reducer);
    fill_empty_leaves(reducer, EVERY);
    Draft draft = draft_of(reducer->arena, &reducer->best, 0);
    Leaves leaves = draft_leaves(&draft);
    FOR_EACH (leaf, leaves)
        if (!(*leaf->tensor)->count)
            fill_empty_leaves(reducer, (int)(leaf - leaves.items));
}
