#include "trial/rewrites.h"

#include "model/describe.h"
#include "model/onnx_file.h"

bool optimized_model(Trial *trial, Setting setting, Bytes *model, Error *error) {
    Request request = trial_request(trial, setting);
    request.wants_optimized = true;
    FOR_EACH (set, trial->test_case->sets)
        if (setting.target->capabilities->narrowing.calibrates)
            LIST_PUSH(trial->arena, request.runs, set->inputs);
    Reply reply = {0};
    bool ran = target_run(setting.target, trial->arena, &request, &reply, error);
    *model = reply.optimized;
    return ran;
}

static bool same_scalar(const Evaluation *constants, const char *first, const char *second) {
    const Allowed *a = evaluation_value(constants, first), *b = evaluation_value(constants, second);
    if (!*first || !*second)
        return !*first && !*second;
    return a->kind == VALUE_TENSOR && b->kind == VALUE_TENSOR && a->type == b->type &&
           a->count == 1 && b->count == 1 && allowed_get(a, 0).nominal == allowed_get(b, 0).nominal;
}

Names missed_optimizations(Arena *arena, const Profile *profile, const Graph *graph) {
    Names layouts = names_split(arena, "Reshape Flatten Squeeze Unsqueeze Transpose", " "),
          missed = {0};
    Graph sources = {.initializers = graph->initializers};
    NameMap producers = {.arena = arena};
    FOR_EACH (node, graph->nodes) {
        name_map_set(&producers, node_output(node, 0), node);
        if (node_is(node, "Constant"))
            LIST_PUSH(arena, sources.nodes, *node);
    }
    Evaluation *constants = evaluation_create(arena, profile, NULL);
    evaluate_graph(constants, &constants->scope, &sources);
    FOR_EACH (node, graph->nodes) {
        const Node *layout =
            node_is(node, "QuantizeLinear") ? name_map_get(&producers, node_input(node, 0)) : NULL;
        const Node *first = layout && !layout->domain && names_contain(layouts, layout->op)
                                ? name_map_get(&producers, node_input(layout, 0))
                                : NULL;
        if (first && node_is(first, "DequantizeLinear") &&
            same_scalar(constants, node_input(first, 1), node_input(node, 1)) &&
            same_scalar(constants, node_input(first, 2), node_input(node, 2)))
            LIST_PUSH(arena, missed,
                      arena_format(arena,
                                   "the DequantizeLinear and QuantizeLinear round %s cancel out",
                                   describe_node(arena, layout)));
    }
    return missed;
}
