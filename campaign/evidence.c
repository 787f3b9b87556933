#include "campaign/evidence.h"

#include "campaign/rewrites.h"
#include "model/describe.h"

#include <sys/utsname.h>

Sighting sighting_of(Arena *arena, const Fault *fault, const Case *test_case) {
    const char *backend = fault->setting.target->capabilities->name;
    const Target *other = fault->other.target;
    if (other && other != fault->setting.target) {
        Names pair = {(const char *[]){backend, other->capabilities->name}, 2};
        names_sort(pair);
        backend = names_join(arena, pair, "+");
    }
    return (Sighting){backend,
                      verdict_name(fault->verdict),
                      symptom_name(fault->symptom),
                      fault->culprit,
                      fault->rule    ? fault->rule->id
                      : fault->trade ? fault->trade
                                     : fault->title,
                      graph_operators(arena, &test_case->model.graph)};
}

const char *describe_rule(Arena *arena, const Rule *rule) {
    return rule ? arena_format(arena, "%s (%s)", rule->text, basis_name(rule->basis)) : NULL;
}

static const char *platform(Arena *arena) {
    struct utsname system;
    return uname(&system) == 0 ? arena_format(arena, "%s %s", system.sysname, system.machine)
                               : NULL;
}

static bool add_level_results(Evidence *evidence, const Fault *fault, Trial *trial, Error *error) {
    for (Level level = LEVEL_NONE; level < LEVEL_COUNT; level++) {
        Fault at_level = *fault;
        at_level.setting.level = level;
        Outcome outcome;
        bool shows = false;
        if (!fault_run(&at_level, trial, &outcome, &shows, error))
            return false;
        const char *result =
            outcome.symptom ? symptom_name(outcome.symptom) : verdict_name(outcome.verdict);
        LIST_PUSH(trial->arena, evidence->level_results,
                  arena_format(trial->arena, "%s: %s", level_name(level), result));
        if (level != fault->setting.level)
            continue;
        evidence->summary = outcome_summary(trial->arena, trial->test_case, &outcome);
        evidence->rule = describe_rule(trial->arena, outcome.rule);
        evidence->log = outcome.reply.log;
        evidence->output = outcome.output;
        evidence->element = outcome.mismatch.wrong[0];
        if (outcome.symptom == SYMPTOM_HANG)
            break;
    }
    return true;
}

static const char *graph_text(Arena *arena, const Graph *graph) {
    enum { MOST_LINES = 40 };
    return graph ? names_join(arena, describe_graph(arena, graph, (Feeds){0}, MOST_LINES), "\n")
                 : NULL;
}

bool sighting_add_evidence(Sighting *sighting, const Fault *fault, Trial *trial, double rate,
                           Error *error) {
    Arena *arena = trial->arena;
    const Target *target = fault->setting.target, *other = fault->other.target;
    sighting->model = case_serialize(arena, trial->test_case);
    sighting->evidence = (Evidence){target->spec.text,
                                    other && other != target ? other->spec.text : NULL,
                                    target->capabilities->version,
                                    platform(arena),
                                    target->profile->name,
                                    level_name(fault->setting.level),
                                    .rate = rate};
    const Node *node = NULL;
    bool worth_locating = rate > 0 && fault->symptom != SYMPTOM_HANG;
    if (!add_level_results(&sighting->evidence, fault, trial, error) ||
        (worth_locating && !fault_locate(fault, trial, 0, &node, error)))
        return false;
    sighting->evidence.node = node ? describe_node(arena, node) : NULL;
    const Graph *before = NULL, *after = NULL;
    if (worth_locating && fault->culprit &&
        !graphs_round_culprit(fault, trial, &before, &after, error))
        return false;
    sighting->evidence.before = graph_text(arena, before);
    sighting->evidence.after = graph_text(arena, after);
    return true;
}
