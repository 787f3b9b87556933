#include "trial/observation.h"

#include "model/editing.h"
#include "model/onnx_file.h"
#include "trial/verdict.h"

enum { SEGMENT_BYTES = 64 << 20, SEGMENT_NODES = 4096 };

bool observe_values(Arena *arena, const Target *target, const Case *test_case, size_t set,
                    NameMap *values, Error *error) {
    Arena *scratch = arena_create(MAX_CASE_BYTES);
    Model model = test_case->model;
    graph_return_all(scratch, &model.graph);
    Request request = target_request(target, scratch, &model);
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

Observation observation_begin(Arena *arena, const Target *target, const Case *test_case, size_t set,
                              const Evaluation *evaluation) {
    return (Observation){.target = target,
                         .evaluation = evaluation,
                         .excerpts = excerpts_of(arena, target->profile, test_case, set),
                         .held = arena_create(MAX_CASE_BYTES),
                         .spare = arena_create(MAX_CASE_BYTES)};
}

void observation_end(Observation *observation) {
    arena_destroy(observation->held);
    arena_destroy(observation->spare);
}

// A value that the oracle does not know counts as large as the last one that it knew.
static size_t segment_end(const Observation *observation) {
    Nodes nodes = observation->excerpts.nodes;
    size_t to = observation->from, total = 0, bytes = SEGMENT_BYTES / 256;
    for (; to < nodes.count && to - observation->from < SEGMENT_NODES; to++) {
        FOR_EACH (name, nodes.items[to].outputs) {
            const Allowed *value = evaluation_value(observation->evaluation, *name);
            bytes = value->kind == VALUE_TENSOR ? value->count * type_size(value->type)
                                                : GREATER(bytes, SEGMENT_BYTES / 256);
            total += bytes;
        }
        if (total > SEGMENT_BYTES && to > observation->from)
            break;
    }
    return to;
}

// Frees the segment in hand, but for what later ones read.
static void carry_over(Observation *observation) {
    NameMap *values = &observation->excerpts.values;
    for (size_t i = observation->from; i < observation->to; i++)
        FOR_EACH (name, observation->excerpts.endings[i])
            name_map_set(values, *name, NULL);
    Arena *arena = observation->spare;
    Names live = {0};
    FOR_EACH (name, observation->live) {
        const Value *value = name_map_get(values, *name);
        if (!value)
            continue;
        Value kept = value_clone(arena, value);
        name_map_set(values, *name, CLONE(arena, &kept));
        LIST_PUSH(arena, live, *name);
    }
    observation->live = live;
    observation->spare = observation->held;
    observation->held = arena;
    arena_reset(observation->spare);
}

bool observation_next(Observation *observation, bool *more, Error *error) {
    *more = false;
    if (observation->to == observation->excerpts.nodes.count)
        return true;
    carry_over(observation);
    observation->from = observation->to;
    observation->to = segment_end(observation);
    const Target *target = observation->target;
    Arena *arena = observation->held;
    Case segment;
    if (!excerpt_case(arena, &observation->excerpts, observation->from, observation->to, true,
                      observation->evaluation, &segment))
        return true;
    Request request = target_request(target, observation->spare, &segment.model);
    LIST_PUSH(arena, request.runs, segment.sets.items->inputs);
    Reply reply;
    bool ran = target_run(target, arena, &request, &reply, error);
    arena_reset(observation->spare);
    if (!ran)
        return false;
    Run run = reply_run(&reply, 0);
    ValueInfos outputs = segment.model.graph.outputs;
    observation->problem =
        run.message ? arena_string(observation->excerpts.values.arena, run.message) : NULL;
    *more = run.status == STATUS_OK && run.outputs.count == outputs.count;
    for (size_t i = 0; *more && i < outputs.count; i++) {
        name_map_set(&observation->excerpts.values, outputs.items[i].name, &run.outputs.items[i]);
        LIST_PUSH(arena, observation->live, outputs.items[i].name);
    }
    return true;
}
