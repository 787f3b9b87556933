// The pass that writes out what exporters would, so that a shortcut stays only if the fault needs
// it. It makes a case larger, and so runs once, when the others are done.
#include "minimizer/reducer.h"
#include "minimizer/shortcuts.h"
#include "model/schema.h"

static const char *fresh_name(const Reducer *reducer, size_t place) {
    return arena_format(reducer->arena, "written_%zu_%zu", reducer->successes, place);
}

static void write_zero_points(Reducer *reducer, size_t index) {
    Draft draft = reducer_draft(reducer);
    Node node = draft.model.graph.nodes.items[index];
    ElementType type = evaluation_value(reducer->evaluation, node_output(&node, 0))->type;
    for (int i = -1; type && (i = missing_zero_point(&node, i + 1)) >= 0;) {
        while (node.inputs.count <= (size_t)i)
            LIST_PUSH(draft.arena, node.inputs, "");
        node.inputs.items[i] = fresh_name(reducer, (size_t)i);
        draft.model.graph.nodes.items[index] = node;
        draft_add_leaf(&draft, node.inputs.items[i],
                       value_of_tensor(tensor_create(draft.arena, type, &SCALAR)), true);
    }
    reducer_try(reducer, &draft);
}

static void write_cache_outputs(Reducer *reducer, size_t index) {
    Draft draft = reducer_draft(reducer);
    Node *node = &draft.model.graph.nodes.items[index];
    for (size_t count = outputs_with_cache(node); node->outputs.count < count;) {
        const char *name = fresh_name(reducer, node->outputs.count);
        LIST_PUSH(draft.arena, node->outputs, name);
    }
    reducer_try(reducer, &draft);
}

static void write_hidden_size(Reducer *reducer, size_t index) {
    Draft draft = reducer_draft(reducer);
    Node *node = &draft.model.graph.nodes.items[index];
    const Shape *recurrence = reducer_shape(reducer, node_input(node, 2));
    if (recurrence && recurrence->rank == 3)
        node_set_attribute(
            draft.arena, node,
            (Attribute){"hidden_size", ATTRIBUTE_INT, .integer = recurrence->dims[2]});
    reducer_try(reducer, &draft);
}

static void copy_body_outputs(Reducer *reducer, size_t index, NeedKind wanted) {
    Draft draft = reducer_draft(reducer);
    Node *node = &draft.model.graph.nodes.items[index];
    const Schema *identity = schema_find("Identity", opsets_default_version(draft.model.opsets));
    size_t copies = 0;
    FOR_EACH (attribute, node->attributes) {
        if (attribute->kind != ATTRIBUTE_GRAPH)
            continue;
        Graph body = graph_copy(draft.arena, attribute->graph);
        for (size_t i = 0; i < body.outputs.count; i++) {
            NeedKind kind;
            if (!body_output_is_reused(node, &body, i, &kind) || kind != wanted)
                continue;
            Node copy = {"Identity", .schema = identity};
            LIST_PUSH(draft.arena, copy.inputs, body.outputs.items[i].name);
            body.outputs.items[i].name = fresh_name(reducer, copies++);
            LIST_PUSH(draft.arena, copy.outputs, body.outputs.items[i].name);
            LIST_PUSH(draft.arena, body.nodes, copy);
        }
        attribute->graph = CLONE(draft.arena, &body);
    }
    reducer_try(reducer, &draft);
}

static void fix_weights(Reducer *reducer, size_t index) {
    const Graph *graph = &reducer->best.model.graph;
    for (size_t i = 0; i < graph->nodes.items[index].inputs.count; i++) {
        if (!is_fed_weight(graph, &graph->nodes.items[index], i))
            continue;
        Draft draft = reducer_draft(reducer);
        if (draft_make_constant(&draft, node_input(&graph->nodes.items[index], i)))
            reducer_try(reducer, &draft);
    }
}

void undo_shortcuts(Reducer *reducer) {
    const Nodes *nodes = &reducer->best.model.graph.nodes;
    // A draft drops the nodes that no output needs, which would move the others.
    Draft pruned = reducer_draft(reducer);
    if (draft_finish(&pruned).model.graph.nodes.count < nodes->count)
        return;
    for (size_t i = 0; i < nodes->count && !reducer->stopped; i++) {
        fix_weights(reducer, i);
        Needs needs = shortcut_needs(reducer->arena, &nodes->items[i]);
        FOR_EACH (need, needs) {
            if (need->kind != NEED_LEFT_OUT)
                copy_body_outputs(reducer, i, need->kind);
            else if (lacks_hidden_size(&nodes->items[i]))
                write_hidden_size(reducer, i);
            else if (outputs_with_cache(&nodes->items[i]))
                write_cache_outputs(reducer, i);
            else
                write_zero_points(reducer, i);
        }
    }
}
