#include "guidance/coverage.h"
#include "generator/generator.h"
#include "model/onnx_file.h"
#include "support/json.h"
#include "trial/rewrites.h"

static void keep_names(Arena *arena, Names *kept, Names names) {
    FOR_EACH (name, names)
        if (!names_contain(*kept, *name))
            LIST_PUSH(arena, *kept, arena_string(arena, *name));
}

void coverage_note_target(Arena *arena, Coverage *coverage, const Target *target) {
    FOR_EACH (pass, target->capabilities->passes) {
        keep_names(arena, &coverage->offered, (Names){(const char **)&pass->name, 1});
        keep_names(arena, &coverage->offered, pass->rules);
    }
}

static bool operators_left(Trial *trial, Setting setting, const char **operators, Error *error) {
    Bytes model;
    if (!optimized_model(trial, setting, &model, error))
        return false;
    const Graph *graph = model_peek(trial->arena, model);
    Names names = graph ? graph_operators(trial->arena, graph) : (Names){0};
    names_sort(names);
    *operators = names_join(trial->arena, names, " ");
    return true;
}

// The passes that `setting` switches off stay off.
static bool find_fired_rules(Arena *arena, Coverage *coverage, Trial *trial, Setting setting,
                             Names rules, const char *usual, Error *error) {
    const char *without = NULL;
    Setting lacking = setting;
    LIST_DETACH(trial->arena, lacking.disabled);
    FOR_EACH (rule, rules)
        LIST_PUSH(trial->arena, lacking.disabled, *rule);
    if (!operators_left(trial, lacking, &without, error))
        return false;
    if (string_equal(usual, without))
        return true;
    if (rules.count == 1) {
        keep_names(arena, &coverage->fired, rules);
        return true;
    }
    size_t half = rules.count / 2;
    return find_fired_rules(arena, coverage, trial, setting, (Names){rules.items, half}, usual,
                            error) &&
           find_fired_rules(arena, coverage, trial, setting,
                            (Names){rules.items + half, rules.count - half}, usual, error);
}

bool coverage_note_passes(Arena *arena, Coverage *coverage, Trial *trial, const Outcome *outcome,
                          bool probes_rules, Error *error) {
    Setting setting = outcome->setting;
    Names unseen = {0};
    keep_names(arena, &coverage->fired, outcome->reply.fired);
    FOR_EACH (pass, setting.target->capabilities->passes) {
        // Another pass may do a rule's work when the rule is off, as constant folding does.
        if (!pass->rules.count && probes_rules)
            LIST_PUSH(trial->arena, setting.disabled, pass->name);
        FOR_EACH (rule, pass->rules)
            if (probes_rules && names_contain(outcome->reply.fired, pass->name) &&
                !names_contain(coverage->fired, *rule))
                LIST_PUSH(trial->arena, unseen, *rule);
    }
    const char *usual = NULL;
    return !unseen.count || outcome->verdict != VERDICT_PASS ||
           (operators_left(trial, setting, &usual, error) &&
            find_fired_rules(arena, coverage, trial, setting, unseen, usual, error));
}

void coverage_note_culprit(Arena *arena, Coverage *coverage, const Target *target,
                           const char *culprit) {
    FOR_EACH (pass, target->capabilities->passes)
        if (string_equal(pass->name, culprit) || names_contain(pass->rules, culprit))
            keep_names(arena, &coverage->fired, (Names){(const char *[]){pass->name, culprit}, 2});
}

void coverage_add(Arena *arena, Coverage *total, const Coverage *part) {
    for (size_t i = 0; i < MAX_OPERATORS; i++)
        total->nodes[i] += part->nodes[i];
    keep_names(arena, &total->offered, part->offered);
    keep_names(arena, &total->fired, part->fired);
    FOR_EACH (gap, part->gaps.list)
        gaps_add(arena, &total->gaps, **gap);
}

json_t *coverage_json(const Coverage *coverage) {
    json_t *operators = json_object(), *passes = json_object();
    for (size_t i = 0; i < schema_count; i++)
        if (!SCHEMAS[i].owner || generator_has_operator(SCHEMAS[i].op))
            json_object_set_new(operators, SCHEMAS[i].op,
                                json_integer((json_int_t)coverage->nodes[SCHEMAS[i].op_index]));
    FOR_EACH (name, coverage->offered)
        json_object_set_new(passes, *name, json_integer(names_contain(coverage->fired, *name)));
    return json_pack("{so so so}", "operators", operators, "passes", passes, "gaps",
                     gaps_json(&coverage->gaps));
}
