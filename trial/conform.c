#include "trial/conform.h"
#include "corpus/case_folder.h"
#include "generator/inputs.h"

const Allowance RUNNER_TOLERANCE = {1e-3, 1e-7};

static void compare_with_stored(Trial *trial, Outcome *outcome, Values actual,
                                Allowance tolerance) {
    Values stored = trial->test_case->sets.items[outcome->set].outputs;
    outcome->symptom = actual.count == stored.count ? SYMPTOM_NONE : SYMPTOM_WRONG_SHAPE;
    outcome->message = outcome->symptom ? "the number of outputs is wrong" : NULL;
    for (size_t i = 0; i < stored.count && !outcome->symptom; i++) {
        // The oracle is asked only about what differs.
        if (!compare_values(&stored.items[i], &actual.items[i], tolerance, NULL, ALL_ELEMENTS)
                 .symptom)
            continue;
        const Evaluation *evaluation =
            trial_evaluation(trial, outcome->setting.target->profile, outcome->set);
        outcome->mismatch = compare_values(&stored.items[i], &actual.items[i], tolerance,
                                           evaluation->outputs.items[i], DEFINED_ELEMENTS);
        outcome->symptom = outcome->mismatch.symptom;
        outcome->output = i;
    }
    outcome->verdict = outcome->symptom ? VERDICT_BUG : VERDICT_PASS;
}

static bool run_against_stored(Trial *trial, Setting setting, Allowance tolerance, Outcome *outcome,
                               Error *error) {
    static const Symptom SYMPTOMS[] = {[STATUS_ERROR] = SYMPTOM_LOAD_ERROR,
                                       [STATUS_CRASH] = SYMPTOM_CRASH,
                                       [STATUS_HANG] = SYMPTOM_HANG};
    Request request = trial_request(trial, setting);
    FOR_EACH (set, trial->test_case->sets)
        LIST_PUSH(trial->arena, request.runs, set->inputs);
    *outcome = (Outcome){setting, VERDICT_PASS};
    const Reply *reply = &outcome->reply;
    if (!target_run(setting.target, trial->arena, &request, &outcome->reply, error))
        return false;
    for (size_t set = 0; set < request.runs.count && outcome->verdict == VERDICT_PASS; set++) {
        Run run = reply->status ? (Run){reply->status, reply->message} : reply->runs.items[set];
        outcome->set = set;
        outcome->message = run.message;
        outcome->verdict = run.status == STATUS_UNSUPPORTED ? VERDICT_UNSUPPORTED : VERDICT_BUG;
        outcome->symptom =
            !reply->status && run.status == STATUS_ERROR ? SYMPTOM_RUN_ERROR : SYMPTOMS[run.status];
        if (run.status == STATUS_OK)
            compare_with_stored(trial, outcome, run.outputs, tolerance);
    }
    return true;
}

bool conform_case(Arena *arena, const Case *test_case, const Target *target, bool by_allowed_sets,
                  Allowance tolerance, Outcome *worst, Error *error) {
    // No tolerance suits a narrower type.
    by_allowed_sets |= target->capabilities->narrowing.type != TYPE_UNDEFINED;
    FOR_EACH (set, test_case->sets)
        by_allowed_sets |= !set->outputs.count;
    Trial trial = trial_begin(arena, test_case);
    for (size_t i = 0; i < target->level_count; i++) {
        Setting setting = {target, target->levels[i]};
        Outcome outcome;
        if (by_allowed_sets ? !trial_run(&trial, setting, &outcome, error)
                            : !run_against_stored(&trial, setting, tolerance, &outcome, error))
            return false;
        if (i && outcome.verdict == VERDICT_UNSUPPORTED && worst->verdict == VERDICT_PASS)
            outcome.verdict = VERDICT_BUG;
        if (!i || outcome.verdict > worst->verdict)
            *worst = outcome;
    }
    return true;
}

bool case_read_with_inputs(Arena *arena, const char *path, Case *test_case, Error *error) {
    if (!case_read(arena, path, test_case, error))
        return false;
    if (test_case->sets.count)
        return true;
    LIST_PUSH(arena, test_case->sets, (DataSet){0});
    return generate_inputs(arena, &(InputOrder){&test_case->model}, &test_case->sets.items->inputs,
                           error) ||
           FAIL_IN(error, "%s", path);
}
