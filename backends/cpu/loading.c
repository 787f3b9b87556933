#include "backends/cpu/loading.h"

#include "backends/cpu/operators/operators.h"
#include "model/novelty.h"
#include "model/onnx_file.h"

enum { MAX_NESTING = 100 };

typedef struct {
    Arena *arena;
    const Model *model;
    const char *stem;
    size_t names_made, nodes_seen;
    int depth;
    Status status;
    Error *error;
} Loader;

// The names of one graph or function body, and the call that it serves, if any.
typedef struct Frame {
    const struct Frame *outer;
    NameMap names;
    const Node *call;
    const Function *function;
} Frame;

#define DECLINE(loader, ...) \
    ((loader)->status = STATUS_UNSUPPORTED, FAIL((loader)->error, __VA_ARGS__))

static size_t longer_run(size_t longest, const char *name, char mark) {
    size_t run = strspn(name, (char[]){mark, 0});
    return GREATER(longest, run);
}

static size_t longest_run(const Graph *graph, char mark) {
    size_t longest = 0;
    FOR_EACH (input, graph->inputs)
        longest = longer_run(longest, input->name, mark);
    FOR_EACH (initializer, graph->initializers)
        longest = longer_run(longest, initializer->name, mark);
    FOR_EACH (node, graph->nodes) {
        FOR_EACH (name, node->outputs)
            longest = longer_run(longest, *name, mark);
        FOR_EACH (attribute, node->attributes) {
            bool nested = attribute->kind == ATTRIBUTE_GRAPH && !attribute->reference;
            size_t inner = nested ? longest_run(attribute->graph, mark) : 0;
            longest = GREATER(longest, inner);
        }
    }
    return longest;
}

const char *cpu_unused_stem(Arena *arena, const Graph *graph, char mark) {
    size_t length = longest_run(graph, mark) + 1;
    return memset(arena_allocate(arena, length + 1, 1), mark, length);
}

// Outside functions, names stay as they are.
static const char *define(Loader *loader, Frame *frame, const char *name) {
    if (!frame->call || !*name)
        return name;
    const char *fresh = arena_format(loader->arena, "%s%zu", loader->stem, loader->names_made++);
    name_map_set(&frame->names, name, fresh);
    return fresh;
}

static const char *resolve(const Frame *frame, const char *name) {
    const char *renamed = *name ? name_map_get(&frame->names, name) : NULL;
    if (renamed)
        return renamed;
    return frame->outer ? resolve(frame->outer, name) : name;
}

static bool load_graph(Loader *loader, const Frame *outer, const Graph *graph, Graph *loaded);
static bool load_nodes(Loader *loader, Frame *frame, Nodes nodes, Nodes *loaded);

static bool load_attribute(Loader *loader, const Frame *frame, Attribute attribute, Node *node) {
    if (attribute.reference) {
        if (!frame->call)
            return FAIL(loader->error, "'%s' refers to no function's attribute", attribute.name);
        const Attribute *given = attributes_find(frame->call->attributes, attribute.reference);
        given = given ? given : attributes_find(frame->function->defaults, attribute.reference);
        if (!given)
            return true;
        if (given->kind == ATTRIBUTE_GRAPH || given->reference)
            return DECLINE(loader, "a graph as a function's attribute is not supported");
        const char *name = attribute.name;
        attribute = *given;
        attribute.name = name;
    } else if (attribute.kind == ATTRIBUTE_GRAPH) {
        Graph *body = NEW(loader->arena, Graph);
        if (!load_graph(loader, frame, attribute.graph, body))
            return false;
        attribute.graph = body;
    }
    LIST_PUSH(loader->arena, node->attributes, attribute);
    return true;
}

static bool check_node(Loader *loader, const Node *node) {
    if (cpu_node_is_own(node) || !node->schema || !cpu_operator_of(node))
        return DECLINE(loader, "operator %s is not supported", node->op);
    if (node->schema->version > CPU_NEWEST_OPSET)
        return DECLINE(loader, "%s after opset %d is not supported", node->op, CPU_NEWEST_OPSET);
    const Schema *oldest = schema_find(node->op, OLDEST_OPSET);
    if (oldest && !node->schema->owner && node->schema->version < oldest->version)
        return DECLINE(loader, "%s before opset %d is not supported", node->op, OLDEST_OPSET);
    return schema_check_node(node, loader->error) || FAIL_IN(loader->error, "%s", node->op);
}

static bool inline_call(Loader *loader, const Node *call, const Function *function, Nodes *loaded) {
    Arena *arena = loader->arena;
    const Graph *body = &function->body;
    if (call->inputs.count > body->inputs.count || call->outputs.count > body->outputs.count)
        return FAIL(loader->error, "%s is called with too many inputs or outputs", call->op);
    Frame frame = {NULL, {arena}, call, function};
    for (size_t i = 0; i < body->inputs.count; i++)
        name_map_set(&frame.names, body->inputs.items[i].name, node_input(call, i));
    if (!load_nodes(loader, &frame, body->nodes, loaded))
        return false;
    for (size_t i = 0; i < call->outputs.count; i++) {
        Node copy = {"Identity", .schema = schema_find("Identity", NEWEST_OPSET)};
        LIST_PUSH(arena, copy.inputs, resolve(&frame, body->outputs.items[i].name));
        LIST_PUSH(arena, copy.outputs, call->outputs.items[i]);
        if (!*call->outputs.items[i])
            continue;
        if (!check_node(loader, &copy))
            return false;
        LIST_PUSH(arena, *loaded, copy);
    }
    return true;
}

static bool load_node(Loader *loader, Frame *frame, const Node *given, Nodes *loaded) {
    if (++loader->nodes_seen > MAX_NODES)
        return DECLINE(loader, "its functions expand to more than %d nodes", MAX_NODES);
    Node node = {given->op, given->domain, given->name, given->overload, given->schema};
    FOR_EACH (name, given->inputs)
        LIST_PUSH(loader->arena, node.inputs, resolve(frame, *name));
    FOR_EACH (attribute, given->attributes)
        if (!load_attribute(loader, frame, *attribute, &node))
            return false;
    FOR_EACH (name, given->outputs)
        LIST_PUSH(loader->arena, node.outputs, define(loader, frame, *name));
    const Function *function = model_function(loader->model, &node);
    if (function)
        return inline_call(loader, &node, function, loaded);
    LIST_PUSH(loader->arena, *loaded, node);
    return check_node(loader, &node);
}

static bool load_nodes(Loader *loader, Frame *frame, Nodes nodes, Nodes *loaded) {
    if (++loader->depth > MAX_NESTING)
        return DECLINE(loader, "its functions and subgraphs nest too deeply");
    FOR_EACH (node, nodes)
        if (!load_node(loader, frame, node, loaded))
            return false;
    loader->depth--;
    return true;
}

static bool load_graph(Loader *loader, const Frame *outer, const Graph *graph, Graph *loaded) {
    Arena *arena = loader->arena;
    Frame frame = {outer, {arena}, outer->call, outer->function};
    *loaded = (Graph){graph->name};
    FOR_EACH (initializer, graph->initializers)
        LIST_PUSH(arena, loaded->initializers,
                  (Initializer){define(loader, &frame, initializer->name), initializer->tensor});
    FOR_EACH (input, graph->inputs)
        LIST_PUSH(arena, loaded->inputs,
                  (ValueInfo){define(loader, &frame, input->name), input->type});
    if (!load_nodes(loader, &frame, graph->nodes, &loaded->nodes))
        return false;
    FOR_EACH (output, graph->outputs) {
        const char *name = resolve(&frame, output->name);
        if (!*name)
            return FAIL(loader->error, "a graph returns a value that was omitted");
        LIST_PUSH(arena, loaded->outputs, (ValueInfo){name, output->type});
    }
    return true;
}

Status cpu_load(Arena *arena, const Model *model, Graph *graph, Error *error) {
    const char *novelty = model_novelty(arena, model);
    if (novelty) {
        error_set(error, "%s", novelty);
        return STATUS_UNSUPPORTED;
    }
    Loader loader = {arena, model, cpu_unused_stem(arena, &model->graph, '@'),
                     .status = STATUS_ERROR, .error = error};
    return load_graph(&loader, &(Frame){0}, &model->graph, graph) ? STATUS_OK : loader.status;
}
