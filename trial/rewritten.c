#include "trial/rewritten.h"

#include "backends/reference/reference.h"
#include "model/onnx_file.h"

static const char *interface_change(Arena *arena, const Graph *original, const Graph *rewritten) {
    bool same = original->outputs.count == rewritten->outputs.count;
    for (size_t i = 0; same && i < original->outputs.count; i++)
        same = string_equal(original->outputs.items[i].name, rewritten->outputs.items[i].name);
    return same ? NULL : "the rewritten model has other outputs";
}

static Run run_rewritten(Arena *arena, const Profile *profile, const Graph *original,
                         const Model *model, Feeds feeds) {
    Feeds kept = {0};
    NameMap inputs = value_infos_index(arena, model->graph.inputs);
    FOR_EACH (feed, feeds) {
        if (name_map_get(&inputs, feed->name))
            LIST_PUSH(arena, kept, *feed);
        else if (graph_initializer(original, feed->name))
            return (Run){STATUS_UNSUPPORTED,
                         "it takes an input with an initializer for a constant"};
    }
    Error error;
    if (!feeds_check(arena, &model->graph, kept, &error))
        return (Run){STATUS_ERROR, arena_format(arena, "the rewritten model refuses the inputs: %s",
                                                error.message)};
    Run run = reference_run(arena, profile, model, kept);
    run.message =
        run.status ? arena_format(arena, "in the rewritten model, %s", run.message) : NULL;
    return run;
}

void run_rewritten_model(Arena *arena, const Request *request, Reply *reply) {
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
