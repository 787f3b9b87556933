#include "guidance/kernel_probe.h"

#include "model/onnx_file.h"

#include <limits.h>

enum { MOST_TYPED = 24, MOST_REFUSALS = 3 };

static void declare(Arena *arena, Names names, const Scope *values, ValueInfos *infos) {
    FOR_EACH (name, names)
        if (**name && !value_infos_find(*infos, *name))
            LIST_PUSH(arena, *infos,
                      (ValueInfo){*name, allowed_type(arena, scope_find(values, *name))});
}

typedef struct {
    bool loaded, lacks_kernel;
    bool declined; // for whatever reason
} Probed;

// What is known of an operator with certain types.
typedef struct {
    bool present, absent;
    bool ran; // and was not only loaded
    int refusals;
} Kernel;

// Many runtimes take axes, shapes and weights only as constants, and have the kernel all the same.
static void fix_operands(Arena *arena, const Scope *values, Graph *graph) {
    for (size_t i = graph->inputs.count; i-- > 1;) {
        const char *name = graph->inputs.items[i].name;
        if (scope_find(values, name)->kind != VALUE_TENSOR)
            continue;
        LIST_PUSH(arena, graph->initializers,
                  (Initializer){name, allowed_nominal(arena, scope_find(values, name)).tensor});
        LIST_ERASE(graph->inputs, i);
    }
}

static Feeds nominal_feeds(Arena *arena, const Scope *values, const Graph *graph) {
    Feeds feeds = {0};
    FOR_EACH (input, graph->inputs)
        LIST_PUSH(
            arena, feeds,
            (NamedValue){input->name, allowed_nominal(arena, scope_find(values, input->name))});
    return feeds;
}

static Probed probe(const Target *target, const Node *node, const Scope *values, int opset,
                    bool runs) {
    Arena *arena = arena_create(UNLIMITED);
    Model model = {GREATER(ir_version_for_opset(opset), 4), .graph.nodes = {(Node *)node, 1}};
    LIST_PUSH(arena, model.opsets, (Opset){NULL, opset});
    opsets_import(arena, &model.opsets, &model.graph);
    declare(arena, node_reads(arena, node), values, &model.graph.inputs);
    declare(arena, node->outputs, values, &model.graph.outputs);
    Request request = {.level = LEVEL_NONE};
    // A worker has the protocol to say which kernels it lacks. Python has only its exceptions.
    bool thorough = runs || (target->lacks && spec_is_python(&target->spec));
    if (thorough)
        fix_operands(arena, values, &model.graph);
    if (runs) {
        request.hasty = request.lenient = true;
        LIST_PUSH(arena, request.runs, nominal_feeds(arena, values, &model.graph));
    }
    request.model = model_serialize(arena, &model);
    Reply reply;
    Error error;
    Probed probed = {0};
    if (target_run(target, arena, &request, &reply, &error)) {
        Status status = reply.runs.count ? reply.runs.items[0].status : reply.status;
        probed = (Probed){status == STATUS_OK, reply.lacks_kernel,
                          reply.lacks_kernel || (thorough && status == STATUS_UNSUPPORTED)};
    }
    arena_destroy(arena);
    return probed;
}

static size_t append_types(char *key, size_t length, Names names, const Scope *values) {
    for (size_t i = 0; i < LESSER(names.count, MOST_TYPED); i++) {
        const Allowed *value = scope_find(values, names.items[i]);
        key[length++] = (char)(value ? 1 + value->type + TYPE_COUNT * value->kind : 1);
    }
    key[length++] = CHAR_MAX;
    return length;
}

static void note_gap(const KernelProbe *kernels, const Node *node, const Scope *values, int opset) {
    const Target *baseline = kernels->target->baseline;
    Arena *arena = kernels->answers.arena;
    const Allowed *first =
        scope_find(values, *node_input(node, 0) ? node_input(node, 0) : node_output(node, 0));
    const char *type = type_name(first ? first->type : TYPE_UNDEFINED);
    gaps_add(
        arena, kernels->gaps,
        (Gap){.backend = target_label(arena, kernels->target),
              .title = arena_format(arena, "%s has no kernel for some types or versions", node->op),
              .example = arena_format(arena, "%s-%d on %s", node->op, node->schema->version, type),
              .is_new = baseline && probe(baseline, node, values, opset, false).loaded});
}

static bool lacks_kernel(void *context, const Node *node, const Scope *values, int opset) {
    KernelProbe *kernels = context;
    size_t row = (size_t)(node->schema - SCHEMAS);
    char key[2 * MOST_TYPED + 8] = {(char)(1 + row % 100), (char)(1 + row / 100)};
    append_types(key, append_types(key, 2, node->inputs, values), node->outputs, values);
    Kernel *kernel = name_map_get(&kernels->answers, key);
    if (!kernel) {
        kernel = NEW(kernels->answers.arena, Kernel);
        name_map_set(&kernels->answers, arena_string(kernels->answers.arena, key), kernel);
    }
    const Target *target = kernels->target;
    bool runs = kernels->remembers && target->lacks && lacks_show_late(target->lacks);
    bool settled = kernel->absent || (kernel->present && kernel->ran == runs);
    if (settled && kernels->remembers)
        return kernel->absent;
    Probed probed = probe(target, node, values, opset, runs);
    if (settled)
        return probed.declined;
    // A refusal in other words may be of one attribute, so it takes a few to give up.
    kernel->ran = runs;
    kernel->present = !probed.declined;
    kernel->absent =
        probed.lacks_kernel || (probed.declined && ++kernel->refusals == MOST_REFUSALS);
    if (kernel->absent)
        note_gap(kernels, node, values, opset);
    return probed.declined;
}

void kernel_probe_attach(Arena *arena, const Target *target, bool remembers, Gaps *gaps, Aim *aim) {
    const Capabilities *capabilities = target->capabilities;
    aim_narrow(aim, capabilities->operators);
    aim->types &= capabilities->types;
    aim->variations = capabilities->variations;
    if (capabilities->newest_opset >= aim->oldest_opset)
        aim->newest_opset = LESSER(aim->newest_opset, capabilities->newest_opset);
    if (target->knowledge.oldest_opset <= aim->newest_opset)
        aim->oldest_opset = GREATER(aim->oldest_opset, target->knowledge.oldest_opset);
    FOR_EACH (op, target->knowledge.missing_operators)
        aim->weights[schema_find(*op, NEWEST_OPSET)->op_index] = 0;
    // Others than these do not say what they have.
    if (target->spec.engine == &REFERENCE_ENGINE || capabilities->operators.count ||
        capabilities->rewrites)
        return;
    aim->lacks_kernel = lacks_kernel;
    aim->context =
        CLONE(arena,
              (&(KernelProbe){
                  .target = target, .answers.arena = arena, .remembers = remembers, .gaps = gaps}));
}
