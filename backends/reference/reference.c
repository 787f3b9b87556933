// The `reference` backend, which answers with the oracle's nominal values.
#include "backends/reference/rewritten.h"
#include "backends/spec.h"
#include "model/onnx_file.h"
#include "model/schema.h"
#include "oracle/interpreter.h"

static bool open_reference(Arena *arena, Options options, void **state, Capabilities *capabilities,
                           Error *error) {
    capabilities->newest_opset = NEWEST_OPSET;
    return profile_load(arena, "default", (const Profile **)state, error);
}

static Run run_once(Arena *arena, const Profile *profile, const Model *model, Feeds feeds) {
    const Evaluation *evaluation = evaluate(arena, profile, model, feeds);
    if (evaluation->status != NODE_DONE)
        return (Run){evaluation->status == NODE_BEYOND ? STATUS_UNSUPPORTED : STATUS_ERROR,
                     evaluation->problem.message};
    Run run = {STATUS_OK};
    FOR_EACH (output, evaluation->outputs)
        LIST_PUSH(arena, run.outputs, allowed_nominal(arena, *output));
    return run;
}

static void serve_reference(void *profile, Arena *arena, const Request *request, Reply *reply) {
    Model *model = NEW(arena, Model);
    Error error;
    if (!model_parse(arena, request->model, NULL, model, &error)) {
        *reply = (Reply){STATUS_ERROR, arena_string(arena, error.message)};
        return;
    }
    FOR_EACH (feeds, request->runs)
        LIST_PUSH(arena, reply->runs, run_once(arena, profile, model, *feeds));
}

static const char *interface_change(Arena *arena, const Graph *original, const Graph *rewritten) {
    bool same = original->outputs.count == rewritten->outputs.count;
    for (size_t i = 0; same && i < original->outputs.count; i++)
        same = string_equal(original->outputs.items[i].name, rewritten->outputs.items[i].name);
    return same ? NULL : "the rewritten model has other outputs";
}

static Run run_rewritten(Arena *arena, const Profile *profile, const Graph *original,
                         const Model *model, Feeds feeds) {
    Feeds kept = {0};
    FOR_EACH (feed, feeds) {
        if (value_infos_find(model->graph.inputs, feed->name))
            LIST_PUSH(arena, kept, *feed);
        else if (graph_initializer(original, feed->name))
            return (Run){STATUS_UNSUPPORTED,
                         "it takes an input with an initializer for a constant"};
    }
    Error error;
    if (!feeds_check(arena, &model->graph, kept, &error))
        return (Run){STATUS_ERROR, arena_format(arena, "the rewritten model refuses the inputs: %s",
                                                error.message)};
    Run run = run_once(arena, profile, model, kept);
    run.message =
        run.status ? arena_format(arena, "in the rewritten model, %s", run.message) : NULL;
    return run;
}

void reference_run_rewritten(Arena *arena, const Request *request, Reply *reply) {
    const Profile *profile = NULL;
    Model original, *model = NEW(arena, Model);
    Error error;
    bool read = profile_load(arena, "default", &profile, &error) &&
                model_parse(arena, request->model, NULL, &original, &error) &&
                model_parse(arena, reply->optimized, NULL, model, &error);
    reply->message =
        read ? interface_change(arena, &original.graph, &model->graph)
             : arena_format(arena, "the rewritten model is not valid: %s", error.message);
    reply->status = reply->message ? STATUS_ERROR : STATUS_OK;
    reply->runs.count = 0;
    for (size_t i = 0; read && !reply->message && i < request->runs.count; i++)
        LIST_PUSH(arena, reply->runs,
                  run_rewritten(arena, profile, &original.graph, model, request->runs.items[i]));
}

const Engine REFERENCE_ENGINE = {"reference", "", open_reference, serve_reference};
