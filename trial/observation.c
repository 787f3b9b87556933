#include "trial/observation.h"

#include "model/editing.h"
#include "model/onnx_file.h"

bool observe_values(Arena *arena, const Target *target, const Case *test_case, size_t set,
                    NameMap *values, Error *error) {
    Arena *scratch = arena_create(MAX_CASE_BYTES);
    Model model = test_case->model;
    graph_return_all(scratch, &model.graph);
    Request request = {model_serialize(scratch, &model), LEVEL_NONE};
    LIST_PUSH(scratch, request.runs, test_case->sets.items[set].inputs);
    Reply reply;
    bool ran = target_run(target, scratch, &request, &reply, error);
    Values outputs = ran && reply.status == STATUS_OK ? reply.runs.items->outputs : (Values){0};
    for (size_t i = 0; outputs.count == model.graph.outputs.count && i < outputs.count; i++) {
        Value kept = value_clone(arena, &outputs.items[i]);
        name_map_set(values, model.graph.outputs.items[i].name, CLONE(arena, &kept));
    }
    arena_destroy(scratch);
    return ran;
}
