// Passes that say the same thing in the plainest way: forms, operators, attributes and names.
#include "minimizer/reducer.h"
#include "model/attribute_lists.h"
#include "model/editing.h"
#include "model/operator_kinds.h"
#include "model/schema.h"

#include <string.h>

static void drop_trimmings(Reducer *reducer, Draft *draft) {
    draft->model.graph.annotations.count = 0;
    draft->model.metadata.count = 0;
    draft->model.producer = "harness";
    draft->model.graph.name = "case";
    FOR_EACH (node, draft->model.graph.nodes)
        node->name = NULL;
}

static void drop_functions(Reducer *reducer, Draft *draft) {
    NameMap domains = {.arena = draft->arena};
    FOR_EACH (node, draft->model.graph.nodes) {
        // Bodies may use any domain or function.
        FOR_EACH (attribute, node->attributes)
            if (attribute->kind == ATTRIBUTE_GRAPH)
                return;
        if (model_function(&draft->model, node))
            return;
        name_map_add(&domains, node->domain ? node->domain : "");
    }
    draft->model.functions.count = 0;
    LIST_DETACH(draft->arena, draft->model.opsets);
    for (size_t i = draft->model.opsets.count; i-- > 0;)
        if (draft->model.opsets.items[i].domain &&
            !name_map_get(&domains, draft->model.opsets.items[i].domain))
            LIST_ERASE(draft->model.opsets, i);
}

static void initializers_for_constants(Reducer *reducer, Draft *draft) {
    Nodes *nodes = &draft->model.graph.nodes;
    size_t kept = 0;
    FOR_EACH (node, *nodes) {
        Value value;
        if (node_is(node, "Constant") && reducer_value(reducer, node_output(node, 0), &value))
            draft_add_leaf(draft, node_output(node, 0), value, true);
        else
            nodes->items[kept++] = *node;
    }
    nodes->count = kept;
}

// An input with an initializer becomes a plain input, with the value that it had.
static void inputs_for_overridables(Reducer *reducer, Draft *draft) {
    Graph *graph = &draft->model.graph;
    for (size_t i = graph->initializers.count; draft->model.ir_version >= 4 && i-- > 0;) {
        Initializer initializer = graph->initializers.items[i];
        if (!value_infos_find(graph->inputs, initializer.name))
            continue;
        LIST_ERASE(graph->initializers, i);
        if (!feeds_find(draft->feeds, initializer.name))
            LIST_PUSH(draft->arena, draft->feeds,
                      (NamedValue){initializer.name, value_of_tensor(initializer.tensor)});
    }
}

static void raw_storage(Reducer *reducer, Draft *draft) {
    Leaves leaves = draft_leaves(draft);
    FOR_EACH (leaf, leaves) {
        Tensor *raw = CLONE(draft->arena, *leaf->tensor);
        raw->storage = STORED_RAW;
        *leaf->tensor = raw;
    }
}

static void fixed_dims(Reducer *reducer, Draft *draft) {
    FOR_EACH (input, draft->model.graph.inputs)
        if (input->type->kind == VALUE_TENSOR)
            input->type = type_of_tensor(draft->arena, input->type->element, NULL);
    FOR_EACH (output, draft->model.graph.outputs)
        if (reducer_shape(reducer, output->name))
            output->type = NULL;
}

void plain_forms(Reducer *reducer) {
    static void (*const CHANGES[])(Reducer *, Draft *) = {
        drop_trimmings,          drop_functions, initializers_for_constants,
        inputs_for_overridables, raw_storage,    fixed_dims};
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        Draft draft = reducer_draft(reducer);
        CHANGES[i](reducer, &draft);
        reducer_try(reducer, &draft);
    }
}

static bool try_operator(Reducer *reducer, size_t index, const char *op, size_t input_count) {
    const Schema *schema = schema_find(op, opsets_default_version(reducer->best.model.opsets));
    if (!schema || reducer->best.model.graph.nodes.items[index].inputs.count < input_count)
        return false;
    Draft draft = reducer_draft(reducer);
    Node *node = &draft.model.graph.nodes.items[index];
    *node = (Node){schema->op, .schema = schema, .inputs = node->inputs, .outputs = node->outputs,
                   .attributes = node->attributes};
    if (input_count) {
        node->inputs.count = input_count;
        node->outputs.count = LESSER(node->outputs.count, 1);
        node->attributes.count = 0;
    }
    return reducer_try(reducer, &draft);
}

static bool try_negation(Reducer *reducer, Draft *draft, size_t index, const char *operand) {
    Node *node = &draft->model.graph.nodes.items[index];
    Names outputs = {node->outputs.items, 1, 1};
    *node = (Node){"Neg", .schema = schema_find("Neg", opsets_default_version(draft->model.opsets)),
                   .outputs = outputs};
    LIST_PUSH(draft->arena, node->inputs, operand);
    return reducer_try(reducer, draft);
}

// For a node that matters only in that its result is computed, and is no input.
static bool try_plain_source(Reducer *reducer, size_t index) {
    const char *name = node_output(&reducer->best.model.graph.nodes.items[index], 0);
    Value value;
    if (!*name || !reducer_value(reducer, name, &value))
        return false;
    Draft draft = reducer_draft(reducer);
    const char *source = arena_format(draft.arena, "%s_source", name);
    draft_add_leaf(&draft, source, value, false);
    return try_negation(reducer, &draft, index, source);
}

// For a last node that matters only in that it reads what went wrong.
void plain_ending(Reducer *reducer) {
    Nodes nodes = reducer->best.model.graph.nodes;
    if (nodes.count < 2)
        return;
    Node last = nodes.items[nodes.count - 1];
    bool settled = node_is(&last, "Neg") || !*node_output(&last, 0);
    for (size_t i = 0; i < LESSER(last.inputs.count, 3) && !settled; i++) {
        Draft draft = reducer_draft(reducer);
        settled = try_negation(reducer, &draft, nodes.count - 1, last.inputs.items[i]);
    }
}

// Where any operator would do, the same few are used, so that like cases come out alike.
void plain_operators(Reducer *reducer) {
    static const struct {
        const char *op;
        size_t input_count;
    } STAND_INS[] = {{"Neg", 1}, {"Transpose", 1}, {"Add", 2}};
    for (size_t i = 0; i < reducer->best.model.graph.nodes.count && !reducer->stopped; i++) {
        const Node *node = &reducer->best.model.graph.nodes.items[i];
        bool settled = node_is(node, "Constant");
        for (size_t k = 0; k < COUNT_OF(STAND_INS) && !settled; k++)
            settled = node_is(node, STAND_INS[k].op) ||
                      try_operator(reducer, i, STAND_INS[k].op, STAND_INS[k].input_count);
        settled =
            settled || (reducer->best.model.graph.nodes.count > 1 && try_plain_source(reducer, i));
        if (!settled && node->domain && operator_quantizes(node->op))
            try_operator(reducer, i, node_type(node), 0);
        else if (!settled && strncmp(node->op, "Reduce", strlen("Reduce")) == 0 &&
                 !node_is(node, "ReduceSum"))
            try_operator(reducer, i, "ReduceSum", 0);
    }
}

// With no value, the attribute is removed.
static bool try_attribute(Reducer *reducer, size_t index, size_t position, const Attribute *value) {
    Draft draft = reducer_draft(reducer);
    Attributes *attributes = &draft.model.graph.nodes.items[index].attributes;
    if (value)
        attributes->items[position] = *value;
    else
        LIST_ERASE(*attributes, position);
    return reducer_try(reducer, &draft);
}

static void lower_list_entries(Reducer *reducer, size_t index, size_t position,
                               Attribute attribute) {
    for (size_t i = 0; i < LESSER(attribute.integers.count, MAX_RANK); i++) {
        for (int64_t plain = 0; plain < LESSER(attribute.integers.items[i], 3); plain++) {
            int64_t *entries = arena_copy(reducer->arena, attribute.integers.items,
                                          attribute.integers.count * sizeof *entries);
            entries[i] = plain;
            Attribute lowered = attribute;
            lowered.integers.items = entries;
            if (try_attribute(reducer, index, position, &lowered))
                attribute = lowered;
        }
    }
}

void default_attributes(Reducer *reducer) {
    for (size_t i = 0; i < reducer->best.model.graph.nodes.count && !reducer->stopped; i++) {
        const Node *node = &reducer->best.model.graph.nodes.items[i];
        for (size_t position = node->attributes.count; position-- > 0;) {
            Attribute attribute = node->attributes.items[position];
            if (attribute.kind == ATTRIBUTE_GRAPH ||
                (attribute.kind == ATTRIBUTE_TENSOR && !node_is_ml(node)) ||
                try_attribute(reducer, i, position, NULL))
                continue;
            if (attribute.kind == ATTRIBUTE_INTS && !node_is_ml(node))
                lower_list_entries(reducer, i, position, attribute);
            if (attribute.kind == ATTRIBUTE_FLOAT && attribute.real != 1 &&
                !try_attribute(reducer, i, position,
                               &(Attribute){attribute.name, ATTRIBUTE_FLOAT, .real = 1}))
                try_attribute(reducer, i, position,
                              &(Attribute){attribute.name, ATTRIBUTE_FLOAT, .real = 2});
        }
    }
}

static void name_in_turn(NameMap *names, const char *name, const char *stem, size_t *used) {
    if (!*name || name_map_get(names, name))
        return;
    name_map_set(names, name, *used ? arena_format(names->arena, "%s%zu", stem, *used) : stem);
    ++*used;
}

// Names inside subgraphs are renamed too, so that none collides with a new one.
static void name_computed(NameMap *names, const Graph *graph, size_t *used) {
    FOR_EACH (input, graph->inputs)
        name_in_turn(names, input->name, "t", used);
    FOR_EACH (initializer, graph->initializers)
        name_in_turn(names, initializer->name, "t", used);
    FOR_EACH (node, graph->nodes) {
        FOR_EACH (attribute, node->attributes)
            if (attribute->kind == ATTRIBUTE_GRAPH && !attribute->reference)
                name_computed(names, attribute->graph, used);
        FOR_EACH (name, node->outputs)
            name_in_turn(names, *name, "t", used);
    }
}

void short_names(Reducer *reducer) {
    Draft draft = reducer_draft(reducer);
    Graph *graph = &draft.model.graph;
    NameMap names = {.arena = draft.arena};
    size_t inputs = 0, constants = 0, outputs = 0, others = 0;
    FOR_EACH (input, graph->inputs)
        name_in_turn(&names, input->name, "x", &inputs);
    FOR_EACH (initializer, graph->initializers)
        name_in_turn(&names, initializer->name, "c", &constants);
    FOR_EACH (output, graph->outputs)
        name_in_turn(&names, output->name, "y", &outputs);
    name_computed(&names, graph, &others);
    graph_rename(draft.arena, graph, &names);
    FOR_EACH (feed, draft.feeds)
        feed->name = name_map_get(&names, feed->name);
    reducer_try(reducer, &draft);
}
