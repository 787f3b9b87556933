// The `reference` backend, which answers with the oracle's nominal values.
#include "backends/engine.h"
#include "backends/spec.h"
#include "model/onnx_file.h"
#include "model/schema.h"
#include "oracle/plain.h"
#include "support/text.h"

typedef struct {
    const Profile *profile;
    bool bulk; // the kernels for large tensors are used at any size, so that they can be fuzzed
} Reference;

static bool open_reference(Arena *arena, Options options, void **state, Capabilities *capabilities,
                           Error *error) {
    Reference *reference = *state = NEW(arena, Reference);
    const char *bulk = options_find(options, "bulk");
    capabilities->reads_files = true;
    capabilities->domains = schema_owners(arena);
    capabilities->newest_opset = NEWEST_OPSET;
    capabilities->takes_maps = true;
    return (!bulk || parse_switch(bulk, &reference->bulk, error) || FAIL_IN(error, "bulk")) &&
           profile_load(arena, "default", &reference->profile, error);
}

static Run run_of(Arena *arena, const Evaluation *evaluation) {
    if (evaluation->status != NODE_DONE)
        return (Run){evaluation->status == NODE_BEYOND ? STATUS_UNSUPPORTED : STATUS_ERROR,
                     evaluation->problem.message};
    Run run = {STATUS_OK};
    FOR_EACH (output, evaluation->outputs)
        LIST_PUSH(arena, run.outputs, allowed_nominal(arena, *output));
    return run;
}

static void serve_reference(void *state, Arena *arena, const Request *request, Reply *reply) {
    const Reference *reference = state;
    const Profile *profile = reference->profile;
    Model *model = NEW(arena, Model);
    Error error;
    if (!model_parse(arena, request->model, request->folder, model, &error)) {
        *reply = (Reply){STATUS_ERROR, arena_string(arena, error.message)};
        return;
    }
    FOR_EACH (feeds, request->runs)
        LIST_PUSH(arena, reply->runs,
                  reference->bulk
                      ? run_of(arena, evaluate_plainly(arena, profile, model, *feeds, (Manner){0}))
                      : run_of(arena, evaluate_any(arena, profile, model, *feeds, false)));
}

const Engine REFERENCE_ENGINE = {"reference", "bulk", open_reference, serve_reference};
