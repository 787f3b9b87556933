#include "model/graph.h"

#include <string.h>

ValueType *type_of_tensor(Arena *arena, ElementType element, const Shape *shape) {
    ValueType *type = NEW(arena, ValueType);
    type->element = element;
    type->has_shape = shape != NULL;
    if (shape)
        type->shape = *shape;
    return type;
}

ValueType *type_of_map(Arena *arena, ElementType keys, ElementType values) {
    ValueType type = {
        .kind = VALUE_MAP, .element = keys, .item = type_of_tensor(arena, values, NULL)};
    return CLONE(arena, &type);
}

int opsets_version(Opsets opsets, const char *domain) {
    FOR_EACH (opset, opsets)
        if (string_equal(opset->domain, domain))
            return opset->version > 0 && opset->version < INT16_MAX ? (int)opset->version : 0;
    return 0;
}

int opsets_default_version(Opsets opsets) { return opsets_version(opsets, NULL); }

const char *node_type(const Node *node) {
    const char *dot = node->schema ? strrchr(node->op, '.') : NULL;
    return dot ? dot + 1 : node->op;
}

const Function *model_function(const Model *model, const Node *node) {
    FOR_EACH (function, model->functions)
        if (string_equal(function->name, node_type(node)) &&
            string_equal(function->domain, node->domain) &&
            string_equal(function->overload, node->overload))
            return function;
    return NULL;
}

const Attribute *attributes_find(Attributes attributes, const char *name) {
    FOR_EACH (attribute, attributes)
        if (string_equal(attribute->name, name))
            return attribute;
    return NULL;
}

bool attribute_names_type(const Attribute *attribute) {
    const char *name = attribute->name;
    return attribute->kind == ATTRIBUTE_INT && type_is_valid(attribute->integer) &&
           (string_equal(name, "to") || string_equal(name, "dtype") ||
            string_equal(name, "output_dtype") || string_equal(name, "output_type"));
}

void node_set_attribute(Arena *arena, Node *node, Attribute attribute) {
    Attribute *existing = (Attribute *)attributes_find(node->attributes, attribute.name);
    if (existing)
        *existing = attribute;
    else
        LIST_PUSH(arena, node->attributes, attribute);
}

bool node_is(const Node *node, const char *op) {
    return !node->domain && string_equal(node->op, op);
}

bool node_is_one_of(const Node *node, const char *const *operators) {
    while (*operators && !node_is(node, *operators))
        operators++;
    return *operators;
}

const char *node_input(const Node *node, size_t index) {
    return index < node->inputs.count ? node->inputs.items[index] : "";
}

const char *node_output(const Node *node, size_t index) {
    return index < node->outputs.count ? node->outputs.items[index] : "";
}

static const Graph *subgraph_of(const Attribute *attribute) {
    return attribute->kind == ATTRIBUTE_GRAPH && !attribute->reference ? attribute->graph : NULL;
}

static void add_captures(Arena *arena, const Graph *graph, Names *captures) {
    NameMap own = {.arena = arena};
    FOR_EACH (input, graph->inputs)
        name_map_add(&own, input->name);
    FOR_EACH (initializer, graph->initializers)
        name_map_add(&own, initializer->name);
    FOR_EACH (node, graph->nodes) {
        Names reads = node_reads(arena, node);
        FOR_EACH (name, reads)
            if (!name_map_get(&own, *name))
                LIST_PUSH(arena, *captures, *name);
        FOR_EACH (name, node->outputs)
            name_map_add(&own, *name);
    }
    FOR_EACH (output, graph->outputs)
        if (!name_map_get(&own, output->name))
            LIST_PUSH(arena, *captures, output->name);
}

Names node_reads(Arena *arena, const Node *node) {
    Names reads = {0};
    FOR_EACH (name, node->inputs)
        if (**name)
            LIST_PUSH(arena, reads, *name);
    FOR_EACH (attribute, node->attributes)
        if (subgraph_of(attribute))
            add_captures(arena, attribute->graph, &reads);
    return reads;
}

Graph graph_copy(Arena *arena, const Graph *graph) {
    Graph copy = *graph;
    LIST_DETACH(arena, copy.nodes);
    LIST_DETACH(arena, copy.inputs);
    LIST_DETACH(arena, copy.outputs);
    LIST_DETACH(arena, copy.annotations);
    LIST_DETACH(arena, copy.initializers);
    FOR_EACH (node, copy.nodes) {
        LIST_DETACH(arena, node->inputs);
        LIST_DETACH(arena, node->outputs);
        LIST_DETACH(arena, node->attributes);
    }
    return copy;
}

const Node *graph_producer(const Graph *graph, const char *name) {
    FOR_EACH (node, graph->nodes)
        if (names_contain(node->outputs, name))
            return node;
    return NULL;
}

const Tensor *graph_initializer(const Graph *graph, const char *name) {
    FOR_EACH (initializer, graph->initializers)
        if (string_equal(initializer->name, name))
            return initializer->tensor;
    return NULL;
}

NameMap value_infos_index(Arena *arena, ValueInfos infos) {
    NameMap index = {.arena = arena};
    for (size_t i = infos.count; i-- > 0;)
        name_map_set(&index, infos.items[i].name, &infos.items[i]);
    return index;
}

const ValueInfo *value_infos_find(ValueInfos infos, const char *name) {
    FOR_EACH (info, infos)
        if (string_equal(info->name, name))
            return info;
    return NULL;
}

static void add_operators(Arena *arena, const Graph *graph, Names *operators) {
    FOR_EACH (node, graph->nodes) {
        if (!node_is(node, "Constant"))
            LIST_PUSH(arena, *operators, node->op);
        FOR_EACH (attribute, node->attributes)
            if (subgraph_of(attribute))
                add_operators(arena, attribute->graph, operators);
    }
}

Names graph_operators(Arena *arena, const Graph *graph) {
    Names operators = {0};
    add_operators(arena, graph, &operators);
    return operators;
}
