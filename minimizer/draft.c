#include "minimizer/draft.h"

#include "model/editing.h"
#include "model/map.h"

Draft draft_of(Arena *arena, const Case *test_case, size_t set) {
    Draft draft = {arena, test_case->model, test_case->sets.items[set].inputs};
    draft.model.graph = graph_copy(arena, &test_case->model.graph);
    LIST_DETACH(arena, draft.feeds);
    return draft;
}

static const ValueType *type_of_value(Arena *arena, const Value *value) {
    if (value->kind == VALUE_TENSOR)
        return type_of_tensor(arena, value->tensor->type, &value->tensor->shape);
    if (value->kind == VALUE_MAP)
        return type_of_map(arena, map_keys(value)->type, map_values(value)->type);
    ValueType *type = NEW(arena, ValueType);
    type->kind = value->kind;
    if ((value->kind == VALUE_OPTIONAL && value->items.count) || value_has_maps(value))
        type->item = type_of_value(arena, value->items.items);
    else
        type->item = type_of_tensor(
            arena, value->items.count ? value->items.items->tensor->type : TYPE_FLOAT32, NULL);
    return type;
}

// Symbolic dimensions stay so while the rank does, since optimizers treat them differently.
static const ValueType *redeclared(Arena *arena, const ValueType *declared, const Tensor *tensor) {
    ValueType *type = type_of_tensor(arena, tensor->type, &tensor->shape);
    if (!declared->has_shape || declared->shape.rank != tensor->shape.rank)
        return type;
    type->symbols = declared->symbols;
    for (int axis = 0; axis < type->shape.rank; axis++)
        if (declared->shape.dims[axis] == UNKNOWN_DIM)
            type->shape.dims[axis] = UNKNOWN_DIM;
    return type;
}

Case draft_finish(Draft *draft) {
    Arena *arena = draft->arena;
    Graph *graph = &draft->model.graph;
    graph_prune(arena, graph);
    NameMap fed = {.arena = arena}, initialized = {.arena = arena};
    FOR_EACH (feed, draft->feeds)
        name_map_set(&fed, feed->name, &feed->value);
    FOR_EACH (initializer, graph->initializers)
        name_map_set(&initialized, initializer->name, initializer->tensor);
    DataSet set = {0};
    FOR_EACH (input, graph->inputs) {
        const Value *value = name_map_get(&fed, input->name);
        const Tensor *tensor = value ? value->tensor : name_map_get(&initialized, input->name);
        if (tensor)
            input->type = redeclared(arena, input->type, tensor);
        if (value)
            LIST_PUSH(arena, set.inputs, (NamedValue){input->name, *value});
    }
    Case finished = {draft->model};
    LIST_PUSH(arena, finished.sets, set);
    return finished;
}

Leaves draft_leaves(Draft *draft) {
    Leaves leaves = {0};
    FOR_EACH (feed, draft->feeds)
        if (feed->value.kind == VALUE_TENSOR)
            LIST_PUSH(draft->arena, leaves, (Leaf){feed->name, &feed->value.tensor});
    FOR_EACH (initializer, draft->model.graph.initializers)
        LIST_PUSH(draft->arena, leaves, (Leaf){initializer->name, &initializer->tensor, true});
    FOR_EACH (node, draft->model.graph.nodes)
        if (node_is(node, "Constant") && node->attributes.count == 1 &&
            node->attributes.items->kind == ATTRIBUTE_TENSOR)
            LIST_PUSH(draft->arena, leaves,
                      (Leaf){node_output(node, 0), &node->attributes.items->tensor, true});
    size_t kept = 0;
    FOR_EACH (leaf, leaves)
        if (!type_set_has(COMPLEX_TYPES, (*leaf->tensor)->type))
            leaves.items[kept++] = *leaf;
    leaves.count = kept;
    return leaves;
}

void draft_add_leaf(Draft *draft, const char *name, Value value, bool constant) {
    Graph *graph = &draft->model.graph;
    bool initialized = constant && value.kind == VALUE_TENSOR;
    if (initialized)
        LIST_PUSH(draft->arena, graph->initializers, (Initializer){name, value.tensor});
    else
        LIST_PUSH(draft->arena, draft->feeds, (NamedValue){name, value});
    // Before IR version 4, an initializer has to be an input too.
    if (!initialized || draft->model.ir_version < 4)
        LIST_PUSH(draft->arena, graph->inputs,
                  (ValueInfo){name, type_of_value(draft->arena, &value)});
}

static NameMap names_read(Arena *arena, Nodes nodes, size_t from, size_t to) {
    NameMap read = {.arena = arena};
    for (size_t i = from; i < to; i++) {
        Names reads = node_reads(arena, &nodes.items[i]);
        FOR_EACH (name, reads)
            name_map_add(&read, *name);
    }
    return read;
}

bool draft_slice(Draft *draft, size_t from, size_t to, const NameMap *values) {
    Arena *arena = draft->arena;
    Graph *graph = &draft->model.graph;
    Nodes all = graph->nodes;
    NameMap constants = from ? graph_constant_names(arena, graph) : (NameMap){0};
    NameMap read_inside = names_read(arena, all, from, to),
            read_later = names_read(arena, all, to, all.count);
    FOR_EACH (output, graph->outputs)
        name_map_add(&read_later, output->name);
    graph->nodes = (Nodes){0};
    graph->outputs = (ValueInfos){0};
    for (size_t i = 0; i < to; i++) {
        const Node *node = &all.items[i];
        bool kept = i >= from || name_map_get(&constants, node_output(node, 0));
        if (kept)
            LIST_PUSH(arena, graph->nodes, *node);
        FOR_EACH (name, node->outputs) {
            if (i >= from && !node_is(node, "Constant") && name_map_get(&read_later, *name))
                LIST_PUSH(arena, graph->outputs, (ValueInfo){*name});
            if (kept || !name_map_get(&read_inside, *name))
                continue;
            const Value *value = name_map_get(values, *name);
            if (!value || value->kind == VALUE_OTHER)
                return false;
            draft_add_leaf(draft, *name, *value, false);
        }
    }
    return graph->outputs.count > 0;
}

bool draft_make_constant(Draft *draft, const char *name) {
    Graph *graph = &draft->model.graph;
    const ValueInfo *input = value_infos_find(graph->inputs, name);
    const Value *fed = feeds_find(draft->feeds, name);
    if (!input || !fed)
        return false;
    Value value = *fed;
    LIST_ERASE(graph->inputs, (size_t)(input - graph->inputs.items));
    for (size_t i = draft->feeds.count; i-- > 0;)
        if (string_equal(draft->feeds.items[i].name, name))
            LIST_ERASE(draft->feeds, i);
    draft_add_leaf(draft, name, value, true);
    return true;
}
