#include "trial/rewritten.h"

#include "model/onnx_file.h"
#include "oracle/plain.h"
#include "trial/flaws.h"

static bool has_same_outputs(const Graph *original, const Graph *rewritten) {
    bool same = original->outputs.count == rewritten->outputs.count;
    for (size_t i = 0; same && i < original->outputs.count; i++)
        same = string_equal(original->outputs.items[i].name, rewritten->outputs.items[i].name);
    return same;
}

// The official checker takes a call of a function that is gone for some vendor's operator.
static const char *lost_function(const Model *original, const Model *model, const Graph *graph) {
    FOR_EACH (node, graph->nodes) {
        bool unknown = !node->schema && !model_function(model, node);
        FOR_EACH (function, original->functions)
            if (unknown && string_equal(function->domain, node->domain) &&
                string_equal(function->name, node_type(node)))
                return function->name;
        FOR_EACH (attribute, node->attributes) {
            const char *lost = attribute->kind == ATTRIBUTE_GRAPH && !attribute->reference
                                   ? lost_function(original, model, attribute->graph)
                                   : NULL;
            if (lost)
                return lost;
        }
    }
    return NULL;
}

static const char *blamed_on_rewrite(Arena *arena, const char *flaw) {
    return flaw ? arena_format(arena, "after the rewrite, %s", flaw) : NULL;
}

// With no values at hand, the only flaw that shows is a name that two nodes have.
static const char *name_clash(Arena *arena, const Profile *profile, const Model *model) {
    return any_flaw(arena, model, evaluation_create(arena, profile, model));
}

static const char *complaint_about(Arena *arena, const Profile *profile, const Model *original,
                                   const Model *model) {
    if (!has_same_outputs(&original->graph, &model->graph))
        return "the rewritten model has other outputs";
    const char *lost = lost_function(original, model, &model->graph);
    FOR_EACH (function, model->functions)
        lost = lost ? lost : lost_function(original, model, &function->body);
    if (lost)
        return arena_format(arena, "the rewritten model lacks the function '%s'", lost);
    return name_clash(arena, profile, original)
               ? NULL
               : blamed_on_rewrite(arena, name_clash(arena, profile, model));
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
    const Evaluation *evaluation = evaluate_any(arena, profile, model, kept, false);
    if (evaluation->status != NODE_DONE)
        return (Run){
            .status = evaluation->status == NODE_BEYOND ? STATUS_UNSUPPORTED : STATUS_ERROR,
            .message =
                arena_format(arena, "in the rewritten model, %s", evaluation->problem.message),
            .unjudged = evaluation->status == NODE_BEYOND};
    Run run = {.flaw = blamed_on_rewrite(arena, any_flaw(arena, model, evaluation))};
    FOR_EACH (output, evaluation->outputs)
        LIST_PUSH(arena, run.outputs, allowed_nominal(arena, *output));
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
        read ? complaint_about(arena, profile, &original, model)
             : arena_format(arena, "the rewritten model is not valid: %s", error.message);
    reply->status = reply->message ? STATUS_ERROR : STATUS_OK;
    Reply own = *reply;
    LIST_DETACH(arena, own.runs);
    reply->runs.count = 0;
    for (size_t i = 0; read && !reply->message && i < request->runs.count; i++) {
        // The oracle would only repeat itself.
        size_t same = 0;
        while (request->runs.items[same].items != request->runs.items[i].items)
            same++;
        Run run = same < i ? reply->runs.items[same]
                           : run_rewritten(arena, profile, &original.graph, model,
                                           request->runs.items[i]);
        run.calibration = i < own.runs.count ? own.runs.items[i].outputs : (Values){0};
        LIST_PUSH(arena, reply->runs, run);
    }
}
