// The pass that puts bodies in the place of the nodes that run them, and thins those that must
// stay.
#include "minimizer/reducer.h"
#include "model/editing.h"
#include "model/node_attributes.h"
#include "model/schema.h"
#include "support/checked.h"

#include <string.h>

static const char *local_name(const Reducer *reducer, const char *name) {
    return arena_format(reducer->arena, "%s_%zu", name, reducer->successes);
}

static void make_names_local(const Reducer *reducer, Graph *body, NameMap *names) {
    FOR_EACH (initializer, body->initializers)
        name_map_set(names, initializer->name, local_name(reducer, initializer->name));
    FOR_EACH (node, body->nodes)
        FOR_EACH (name, node->outputs)
            if (**name)
                name_map_set(names, *name, local_name(reducer, *name));
}

static void resolve_references(Node *node, const Node *caller, const Function *function) {
    size_t kept = 0;
    FOR_EACH (attribute, node->attributes) {
        const char *name = attribute->name, *reference = attribute->reference;
        const Attribute *source =
            reference ? attributes_find(caller->attributes, reference) : attribute;
        source = source ? source : attributes_find(function->defaults, reference);
        if (source) {
            node->attributes.items[kept] = *source;
            node->attributes.items[kept++].name = name;
        }
    }
    node->attributes.count = kept;
}

// The inputs that a Scan steps through come last. NULL for the others.
static Tensor *first_scanned_slice(const Reducer *reducer, const Node *node, size_t input,
                                   size_t input_count) {
    size_t states = input_count - LESSER((size_t)node_int(node, "num_scan_inputs"), input_count);
    Integers axes = node_ints(node, "scan_input_axes");
    Value whole;
    if (!node_is(node, "Scan") || input < states ||
        !reducer_value(reducer, node_input(node, input), &whole) || !whole.tensor ||
        !whole.tensor->shape.rank)
        return NULL;
    Shape shape = whole.tensor->shape;
    size_t rank = (size_t)shape.rank,
           axis = input - states < axes.count
                      ? (size_t)(axes.items[input - states] + shape.rank) % rank
                      : 0;
    size_t steps = (size_t)shape.dims[axis], size = type_size(whole.tensor->type),
           row = shape_span(&shape, (int)axis + 1, shape.rank) * size;
    list_erase(shape.dims, &rank, axis, sizeof *shape.dims);
    shape.rank--;
    Tensor *slice = tensor_create(reducer->arena, whole.tensor->type, &shape);
    for (size_t at = 0; slice && steps && at < slice->count * size; at += row)
        memcpy((char *)slice->data + at, (const char *)whole.tensor->data + at * steps, row);
    return slice;
}

// A loop's body stands for its first iteration.
static void bind_inputs(const Reducer *reducer, Draft *draft, const Node *node, const Graph *body,
                        NameMap *names) {
    for (size_t i = 0; i < body->inputs.count; i++) {
        const char *formal = body->inputs.items[i].name;
        bool counter_or_condition = node_is(node, "Loop") && i < 2;
        Tensor *first = counter_or_condition
                            ? tensor_create(draft->arena, i ? TYPE_BOOL : TYPE_INT64, &SCALAR)
                            : first_scanned_slice(reducer, node, i, body->inputs.count);
        name_map_set(names, formal, first ? local_name(reducer, formal) : node_input(node, i));
        if (first && counter_or_condition)
            tensor_set(first, 0, i);
        if (first)
            draft_add_leaf(draft, name_map_get(names, formal), value_of_tensor(first), false);
    }
}

// A result that nothing reads is computed by the body, but would be pruned once it is inlined.
static void return_every_result(Arena *arena, Graph *graph, const Node *node) {
    FOR_EACH (name, node->outputs)
        if (**name && !value_infos_find(graph->outputs, *name))
            LIST_PUSH(arena, graph->outputs, (ValueInfo){*name});
}

static bool try_inlined(Reducer *reducer, size_t index, const Graph *original,
                        const Function *function, bool all_results) {
    Draft draft = reducer_draft(reducer);
    Arena *arena = draft.arena;
    Graph *graph = &draft.model.graph, body = graph_copy(arena, original);
    Node node = graph->nodes.items[index];
    if (all_results)
        return_every_result(arena, graph, &node);
    Nodes all = graph->nodes;
    graph->nodes = (Nodes){all.items, index};
    LIST_DETACH(arena, graph->nodes);
    NameMap names = {.arena = arena}, results = {.arena = arena};
    make_names_local(reducer, &body, &names);
    bind_inputs(reducer, &draft, &node, &body, &names);
    graph_rename(arena, &body, &names);
    FOR_EACH (initializer, body.initializers)
        draft_add_leaf(&draft, initializer->name, value_of_tensor(initializer->tensor), true);
    FOR_EACH (inner, body.nodes) {
        if (function)
            resolve_references(inner, &node, function);

        LIST_PUSH(arena, graph->nodes, *inner);
    }
    for (size_t i = index + 1; i < all.count; i++)
        LIST_PUSH(arena, graph->nodes, all.items[i]);
    size_t skipped = node_is(&node, "Loop");
    for (size_t i = 0; i < node.outputs.count && i + skipped < body.outputs.count; i++)
        if (*node.outputs.items[i])
            name_map_set(&results, node.outputs.items[i], body.outputs.items[i + skipped].name);
    graph_rename(arena, graph, &results);
    return reducer_try(reducer, &draft);
}

static bool try_inlining(Reducer *reducer, size_t index, const Graph *body,
                         const Function *function) {
    return try_inlined(reducer, index, body, function, false) ||
           try_inlined(reducer, index, body, function, true);
}

// Makes one node of a body an Identity, or takes it out if its operand can stand in for it.
static void thin(const Draft *draft, Graph *body, size_t inner) {
    Node *node = &body->nodes.items[inner];
    if (node->inputs.count && node->outputs.count == 1 &&
        value_infos_find(body->outputs, node->outputs.items[0])) {
        *node =
            (Node){"Identity",
                   .schema = schema_find("Identity", opsets_default_version(draft->model.opsets)),
                   .inputs = node->inputs, .outputs = node->outputs};
        node->inputs.count = 1;
    } else if (node->inputs.count && node->outputs.count == 1) {
        NameMap names = {.arena = draft->arena};
        name_map_set(&names, node->outputs.items[0], node->inputs.items[0]);
        LIST_ERASE(body->nodes, inner);
        graph_rename(draft->arena, body, &names);
    }
    graph_prune_nodes(draft->arena, body);
}

static bool try_thinning(Reducer *reducer, size_t index, size_t attribute, size_t inner) {
    Draft draft = reducer_draft(reducer);
    Attribute *holder = &draft.model.graph.nodes.items[index].attributes.items[attribute];
    Graph body = graph_copy(draft.arena, holder->graph);
    thin(&draft, &body, inner);
    holder->graph = CLONE(draft.arena, &body);
    return reducer_try(reducer, &draft);
}

static Function *own_function(Draft *draft, const Node *call) {
    LIST_DETACH(draft->arena, draft->model.functions);
    Function *function = (Function *)model_function(&draft->model, call);
    function->body = graph_copy(draft->arena, &function->body);
    return function;
}

static bool try_thinning_function(Reducer *reducer, size_t index, size_t inner) {
    Draft draft = reducer_draft(reducer);
    thin(&draft, &own_function(&draft, &draft.model.graph.nodes.items[index])->body, inner);
    return reducer_try(reducer, &draft);
}

// Of a function that must stay: drops the operands that its body does not read.
static bool try_without_idle_operands(Reducer *reducer, size_t index) {
    Draft draft = reducer_draft(reducer);
    Node *call = &draft.model.graph.nodes.items[index];
    Graph *body = &own_function(&draft, call)->body;
    NameMap read = graph_prune_nodes(draft.arena, body);
    size_t before = body->inputs.count;
    for (size_t i = before; i-- > 0;) {
        if (name_map_get(&read, body->inputs.items[i].name))
            continue;
        LIST_ERASE(body->inputs, i);
        if (i < call->inputs.count)
            LIST_ERASE(call->inputs, i);
    }
    return body->inputs.count < before && reducer_try(reducer, &draft);
}

// Drops one result with all that only it needs. Another call of it then makes the case invalid.
static bool try_without_result(Reducer *reducer, size_t index, size_t result) {
    Draft draft = reducer_draft(reducer);
    Node *call = &draft.model.graph.nodes.items[index];
    Function *function = own_function(&draft, call);
    if (result < call->outputs.count) {
        const ValueInfo *output =
            value_infos_find(draft.model.graph.outputs, node_output(call, result));
        if (output)
            LIST_ERASE(draft.model.graph.outputs,
                       (size_t)(output - draft.model.graph.outputs.items));
        LIST_ERASE(call->outputs, result);
    }
    LIST_ERASE(function->body.outputs, result);
    graph_prune_nodes(draft.arena, &function->body);
    if (!draft.model.graph.outputs.count && call->outputs.count)
        LIST_PUSH(draft.arena, draft.model.graph.outputs, (ValueInfo){call->outputs.items[0]});
    return reducer_try(reducer, &draft);
}

static bool reduce_function(Reducer *reducer, size_t index, const Function *function) {
    if (try_inlining(reducer, index, &function->body, function))
        return true;
    for (size_t result = function->body.outputs.count;
         function->body.outputs.count > 1 && result-- > 0;)
        if (try_without_result(reducer, index, result))
            return true;
    for (size_t inner = function->body.nodes.count; function->body.nodes.count > 1 && inner-- > 0;)
        if (try_thinning_function(reducer, index, inner))
            return true;
    return try_without_idle_operands(reducer, index);
}

static bool reduce_bodies(Reducer *reducer, size_t index) {
    const Node *node = &reducer->best.model.graph.nodes.items[index];
    const Function *function = model_function(&reducer->best.model, node);
    if (function)
        return reduce_function(reducer, index, function);
    FOR_EACH (attribute, node->attributes)
        if (attribute->kind == ATTRIBUTE_GRAPH &&
            try_inlining(reducer, index, attribute->graph, NULL))
            return true;
    FOR_EACH (attribute, node->attributes)
        for (size_t inner = attribute->kind == ATTRIBUTE_GRAPH ? attribute->graph->nodes.count : 0;
             inner-- > 0;)
            if (try_thinning(reducer, index, (size_t)(attribute - node->attributes.items), inner))
                return true;
    return false;
}

void inline_subgraphs(Reducer *reducer) {
    for (size_t i = 0; i < reducer->best.model.graph.nodes.count && !reducer->stopped; i++)
        reduce_bodies(reducer, i);
}
