#include "campaign/shrink.h"

#include "model/editing.h"
#include "model/onnx_file.h"

Case case_with_set(Arena *arena, const Case *test_case, size_t set) {
    Case single = {test_case->model};
    LIST_PUSH(arena, single.sets, (DataSet){test_case->sets.items[set].inputs});
    return single;
}

bool observe_values(Arena *arena, const Target *target, const Case *test_case, size_t set,
                    NameMap *values, Error *error) {
    Arena *scratch = arena_create(MAX_CASE_BYTES);
    Model model = test_case->model;
    graph_return_all(scratch, &model.graph);
    Request request = {model_serialize(scratch, &model), LEVEL_NONE};
    LIST_PUSH(scratch, request.runs, test_case->sets.items[set].inputs);
    Reply reply;
    bool ran = backend_run(target->backend, scratch, &request, &reply, error);
    Values outputs = ran && reply.status == STATUS_OK ? reply.runs.items->outputs : (Values){0};
    for (size_t i = 0; outputs.count == model.graph.outputs.count && i < outputs.count; i++) {
        Value kept = value_clone(arena, &outputs.items[i]);
        name_map_set(values, model.graph.outputs.items[i].name, CLONE(arena, &kept));
    }
    arena_destroy(scratch);
    return ran;
}

static bool still_fails(void *context, Arena *arena, const Case *candidate,
                        const Evaluation *evaluation, bool *fails, Error *error) {
    const Shrinking *shrinking = context;
    Trial trial = trial_begin(arena, candidate);
    LIST_PUSH(arena, trial.judgements, (Judgement){evaluation->profile, 0, evaluation});
    return fault_persists(shrinking->fault, &trial, shrinking->same_culprit, fails, error);
}

static bool observe(void *context, Arena *arena, const Case *test_case, NameMap *values,
                    Error *error) {
    const Shrinking *shrinking = context;
    return observe_values(arena, shrinking->fault->setting.target, test_case, 0, values, error);
}

static void pass_on_progress(void *context, const Case *best, size_t tries) {
    const Shrinking *shrinking = context;
    if (shrinking->progress)
        shrinking->progress(shrinking->context, best, tries);
}

bool shrink(Arena *arena, const Case *test_case, size_t set, const Shrinking *shrinking,
            Case *result, Error *error) {
    Case single = case_with_set(arena, test_case, set);
    Problem problem = {still_fails,
                       observe,
                       pass_on_progress,
                       (void *)shrinking,
                       shrinking->fault->setting.target->profile,
                       shrinking->deadline,
                       shrinking->nodes_only || shrinking->cuts_only,
                       shrinking->cuts_only};
    return minimize(arena, &single, &problem, result, error);
}
