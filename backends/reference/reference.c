#include "backends/reference/reference.h"

#include "backends/spec.h"
#include "model/onnx_file.h"
#include "model/schema.h"
#include "oracle/interpreter.h"

static bool open_reference(Arena *arena, Options options, void **state, Capabilities *capabilities,
                           Error *error) {
    capabilities->newest_opset = NEWEST_OPSET;
    return profile_load(arena, "default", (const Profile **)state, error);
}

Run reference_run(Arena *arena, const Profile *profile, const Model *model, Feeds feeds) {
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
        LIST_PUSH(arena, reply->runs, reference_run(arena, profile, model, *feeds));
}

const Engine REFERENCE_ENGINE = {"reference", "", open_reference, serve_reference};
