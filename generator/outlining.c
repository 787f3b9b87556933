#include "generator/outlining.h"
#include "model/schema.h"
#include "support/checked.h"

static const char DOMAIN[] = "local";

// One attribute of each node may come from the caller or, from IR version 9, from a default.
static void pass_attribute(Arena *arena, Choices *choices, const Model *model, Node *inner,
                           Function *function, Node *call) {
    if (!inner->attributes.count || choose_percent(choices, 50))
        return;
    Attribute *attribute = &inner->attributes.items[choose_below(choices, inner->attributes.count)];
    Attribute passed = *attribute;
    passed.name = arena_format(
        arena, "a%zu", function->attributes_without_default.count + function->defaults.count);
    if (model->ir_version >= 9 && choose_percent(choices, 30)) {
        LIST_PUSH(arena, function->defaults, passed);
    } else {
        LIST_PUSH(arena, function->attributes_without_default, passed.name);
        LIST_PUSH(arena, call->attributes, passed);
    }
    *attribute = (Attribute){attribute->name, attribute->kind, passed.name};
}

static bool is_needed_later(Arena *arena, const Graph *graph, size_t from, const char *name) {
    for (size_t i = from; i < graph->nodes.count; i++)
        if (names_contain(node_reads(arena, &graph->nodes.items[i]), name))
            return true;
    return value_infos_find(graph->outputs, name);
}

// Another function of the same name, which nothing calls.
static void add_overload(Arena *arena, Choices *choices, Model *model, Node *call) {
    Function *called = &model->functions.items[model->functions.count - 1];
    Node zero = {"Constant",
                 .schema = schema_find("Constant", opsets_default_version(called->opsets))};
    LIST_PUSH(arena, zero.outputs, "zero");
    LIST_PUSH(arena, zero.attributes,
              (Attribute){"value", ATTRIBUTE_TENSOR,
                          .tensor = tensor_create(arena, TYPE_FLOAT32, &SCALAR)});
    Function other = {called->name, DOMAIN, choose_percent(choices, 50) ? "other" : NULL,
                      called->opsets};
    LIST_PUSH(arena, other.body.nodes, zero);
    LIST_PUSH(arena, other.body.outputs, (ValueInfo){"zero"});
    call->overload = called->overload = "called";
    LIST_PUSH(arena, model->functions, other);
    choose_shuffle(choices, model->functions.items, model->functions.count, sizeof other);
}

void outline_function(Arena *arena, Choices *choices, Model *model) {
    Graph graph = graph_copy(arena, &model->graph);
    size_t from = choose_below(choices, graph.nodes.count),
           length = (size_t)choose_between(choices, 1, 4);
    size_t to = LESSER(from + length, graph.nodes.count);
    Function function = {"Part", DOMAIN, .opsets = model->opsets};
    Node call = {function.name, DOMAIN};
    Names made = {0};
    for (size_t i = from; i < to; i++) {
        Node node = graph.nodes.items[i];
        FOR_EACH (attribute, node.attributes)
            if (attribute->kind == ATTRIBUTE_GRAPH)
                return;
        FOR_EACH (name, node.inputs)
            if (**name && !names_contain(made, *name))
                names_add_once(arena, &call.inputs, *name);
        FOR_EACH (name, node.outputs) {
            LIST_PUSH(arena, made, *name);
            if (**name && is_needed_later(arena, &graph, to, *name))
                LIST_PUSH(arena, call.outputs, *name);
        }
        pass_attribute(arena, choices, model, &node, &function, &call);
        LIST_PUSH(arena, function.body.nodes, node);
    }
    FOR_EACH (name, call.inputs)
        LIST_PUSH(arena, function.body.inputs, (ValueInfo){*name});
    FOR_EACH (name, call.outputs)
        LIST_PUSH(arena, function.body.outputs, (ValueInfo){*name});
    graph.nodes.items[from] = call;
    for (size_t i = from + 1; i < to; i++)
        LIST_ERASE(graph.nodes, from + 1);
    model->graph = graph;
    LIST_DETACH(arena, model->opsets);
    LIST_PUSH(arena, model->opsets, (Opset){DOMAIN, 1});
    LIST_PUSH(arena, model->functions, function);
    if (model->ir_version >= 10 && choose_percent(choices, 40))
        add_overload(arena, choices, model, &model->graph.nodes.items[from]);
}
