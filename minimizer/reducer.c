#include "minimizer/reducer.h"

#include "minimizer/declarations.h"
#include "minimizer/survey.h"
#include "model/onnx_file.h"
#include "model/structure.h"
#include "oracle/plain.h"
#include "support/clock.h"
#include "support/process.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_ROUNDS = 12, COMPACT_BYTES = 32 << 20 };

Draft reducer_draft(Reducer *reducer) {
    reducer->draft_mark = arena_mark(reducer->arena);
    return draft_of(reducer->arena, &reducer->best, 0);
}

bool reducer_value(const Reducer *reducer, const char *name, Value *value) {
    const Allowed *allowed = evaluation_value(reducer->evaluation, name);
    const Value *observed = name_map_get(&reducer->observed, name);
    *value = allowed->kind == VALUE_OTHER && observed ? *observed
                                                      : allowed_nominal(reducer->arena, allowed);
    return value->kind != VALUE_OTHER;
}

const Shape *reducer_shape(const Reducer *reducer, const char *name) {
    const Allowed *allowed = evaluation_value(reducer->evaluation, name);
    return allowed->kind == VALUE_TENSOR ? &allowed->shape : NULL;
}

static bool is_new(Reducer *reducer, const Case *candidate) {
    Arena *arena = reducer->arena;
    ArenaMark mark = arena_mark(arena);
    Bytes bytes = model_serialize_beside(arena, &candidate->model, "/");
    uint64_t hash = XXH3_64bits(bytes.data, bytes.data ? bytes.size : 0);
    FOR_EACH (feed, candidate->sets.items->inputs) {
        bytes = value_serialize(arena, &feed->value, feed->name);
        hash = XXH3_64bits_withSeed(bytes.data, bytes.size, hash);
    }
    const DataSet *first = candidate->model.first_run;
    for (size_t i = 0; first && i < first->inputs.count; i++) {
        bytes = value_serialize(arena, &first->inputs.items[i].value, NULL);
        hash = XXH3_64bits_withSeed(bytes.data, bytes.size, hash);
    }
    FOR_EACH (option, candidate->model.options)
        hash = XXH3_64bits_withSeed(*option, strlen(*option), hash);
    arena_rewind(arena, mark);
    const char *key = arena_format(reducer->tried.arena, "%" PRIx64, hash);
    bool unseen = !name_map_get(&reducer->tried, key);
    name_map_add(&reducer->tried, key);
    return unseen;
}

// With a new oddity a case might show another bug, and would seem to need what it does not.
static bool is_odder(Reducer *reducer, const Case *candidate, const Evaluation *evaluation) {
    static const NeedKind GUARDED[] = {NEED_EMPTY_TENSOR,   NEED_EMPTY_RESULT,
                                       NEED_NEGATIVE_SCALE, NEED_EXPONENT,
                                       NEED_VECTOR,         NEED_EXPANDING_OPERAND};
    Needs now = case_needs(reducer->arena, candidate, evaluation);
    for (size_t i = 0; i < COUNT_OF(GUARDED); i++) {
        if (!needs_have(now, GUARDED[i]))
            continue;
        Needs before = case_needs(reducer->arena, &reducer->best, reducer->evaluation);
        if (!needs_have(before, GUARDED[i]) &&
            !(GUARDED[i] == NEED_EMPTY_RESULT && needs_have(before, NEED_EMPTY_TENSOR)))
            return true;
    }
    return false;
}

// A candidate may be no less valid than the best case, nor leave more to a runtime's discretion.
static const Evaluation *validate(Reducer *reducer, Case *candidate) {
    Arena *arena = reducer->arena;
    Graph *graph = &candidate->model.graph;
    Feeds feeds = candidate->sets.items->inputs;
    Error ignored;
    if (!graph->outputs.count || !graph_sort(arena, graph, &ignored) ||
        !graph_check_closed(arena, graph, &ignored) || !feeds_check(arena, graph, feeds, &ignored))
        return NULL;
    const Evaluation *best = reducer->evaluation,
                     *evaluation = evaluate_any(arena, reducer->problem->profile, &candidate->model,
                                                feeds, true);
    if ((evaluation->status != NODE_DONE && evaluation->status != best->status) ||
        (evaluation->excuse && !best->excuse && best->status == NODE_DONE) ||
        (reducer->keeps_ordinary && is_odder(reducer, candidate, evaluation)))
        return NULL;
    declarations_correct(arena, graph, evaluation, &reducer->observed);
    FOR_EACH (output, graph->outputs)
        if (!output->type)
            return NULL;
    return evaluation;
}

static bool may_go_on(Reducer *reducer) {
    double deadline = reducer->problem->deadline;
    reducer->stopped |= interrupted() || (deadline > 0 && wall_seconds() > deadline);
    return !reducer->stopped;
}

static bool calls_function(const Model *model, const Graph *graph) {
    FOR_EACH (node, graph->nodes) {
        if (model_function(model, node))
            return true;
        FOR_EACH (attribute, node->attributes)
            if (attribute->kind == ATTRIBUTE_GRAPH && !attribute->reference &&
                calls_function(model, attribute->graph))
                return true;
    }
    return false;
}

bool reducer_try(Reducer *reducer, Draft *draft) {
    const Problem *problem = reducer->problem;
    Case finished = draft_finish(draft), *candidate = CLONE(reducer->arena, &finished);
    // A function that fails to load would otherwise outlive its last call, and hide in the case.
    const Model *best = &reducer->best.model;
    if (best->functions.count && calls_function(best, &best->graph) &&
        !calls_function(&candidate->model, &candidate->model.graph))
        candidate->model.functions.count = 0;
    const Evaluation *evaluation =
        may_go_on(reducer) && is_new(reducer, candidate) ? validate(reducer, candidate) : NULL;
    bool fails = false;
    if (evaluation) {
        if (problem->progress)
            problem->progress(problem->context, &reducer->best, reducer->tries);
        reducer->tries++;
        ArenaMark mark = arena_mark(reducer->arena);
        if (!problem->fails(problem->context, reducer->arena, candidate, evaluation, &fails,
                            reducer->error)) {
            reducer->stopped = true;
            reducer->failed = !interrupted();
            fails = false;
        }
        arena_rewind(reducer->arena, mark);
    }
    if (!fails) {
        arena_rewind(reducer->arena, reducer->draft_mark);
        return false;
    }
    is_new(reducer, candidate);
    reducer->best = *candidate;
    reducer->evaluation = evaluation;
    reducer->successes++;
    return true;
}

static void study_best(Reducer *reducer) {
    const Problem *problem = reducer->problem;
    const Model *model = CLONE(reducer->arena, &reducer->best.model);
    reducer->evaluation = evaluate_any(reducer->arena, problem->profile, model,
                                       reducer->best.sets.items->inputs, true);
    reducer->observed = (NameMap){.arena = reducer->arena};
    if (reducer->evaluation->status == NODE_BEYOND && problem->observe &&
        !problem->observe(problem->context, reducer->arena, &reducer->best, &reducer->observed,
                          reducer->error)) {
        reducer->stopped = true;
        reducer->failed = !interrupted();
    }
}

// Frees the cases that were once the best, and renews what was observed of them.
static void compact(Reducer *reducer) {
    Arena *old = reducer->arena;
    Bytes bytes = case_serialize(old, &reducer->best);
    if (!bytes.data)
        return;
    reducer->arena = arena_create(MAX_CASE_BYTES);
    reducer->failed |= !case_parse(reducer->arena, bytes, &reducer->best, reducer->error);
    reducer->stopped |= reducer->failed;
    arena_destroy(old);
    if (!reducer->failed)
        study_best(reducer);
}

typedef void Reduction(Reducer *reducer);

// True if any pass got further.
static bool run_tier(Reducer *reducer, Reduction *const *passes) {
    size_t at_start = reducer->successes;
    for (; *passes && may_go_on(reducer); passes++) {
        size_t before = reducer->successes;
        (*passes)(reducer);
        if (reducer->successes > before && may_go_on(reducer) &&
            (reducer->evaluation->status == NODE_BEYOND ||
             arena_mark(reducer->arena).used > COMPACT_BYTES))
            compact(reducer);
    }
    return reducer->successes > at_start;
}

static void run_tiers(Reducer *reducer) {
    static Reduction *const NODES[] = {
        plain_session,    drop_outputs,      cut_nodes,     bypass_nodes,
        inline_subgraphs, narrow_interfaces, drop_operands, NULL};
    static Reduction *const KINDS[] = {plain_forms, plain_operators, NULL};
    static Reduction *const DETAILS[] = {drop_oddities,
                                         shrink_sequences,
                                         shrink_tied_extents,
                                         shrink_packed,
                                         shrink_packed_inputs,
                                         shrink_dims,
                                         default_attributes,
                                         lower_ranks,
                                         count_axes_forward,
                                         shrink_tables,
                                         plain_types,
                                         round_values,
                                         NULL};
    static Reduction *const LAST[] = {undo_shortcuts, short_names, NULL};
    static Reduction *const CUTS[] = {drop_outputs, cut_nodes, inline_subgraphs, plain_ending,
                                      NULL};
    while (reducer->problem->cuts_only && run_tier(reducer, CUTS)) {
    }
    bool nodes_only = reducer->problem->nodes_only, further = !reducer->problem->cuts_only;
    for (int round = 0; further && round < MOST_ROUNDS; round++) {
        while (run_tier(reducer, NODES)) {
        }
        further = run_tier(reducer, KINDS);
        reducer->keeps_ordinary = true;
        further |= !nodes_only && run_tier(reducer, DETAILS);
        reducer->keeps_ordinary = false;
    }
    if (!nodes_only)
        run_tier(reducer, LAST);
}

bool minimize(Arena *arena, const Case *test_case, const Problem *problem, Case *result,
              Error *error) {
    Reducer reducer = {problem, arena_create(MAX_CASE_BYTES), *test_case,
                       .tried.arena = arena_create(UNLIMITED), .error = error};
    study_best(&reducer);
    is_new(&reducer, test_case);
    run_tiers(&reducer);
    bool done = !reducer.failed &&
                case_parse(arena, case_serialize(reducer.arena, &reducer.best), result, error);
    arena_destroy(reducer.arena);
    arena_destroy(reducer.tried.arena);
    return done;
}
