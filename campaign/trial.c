#include "campaign/trial.h"

#include "model/describe.h"
#include "model/editing.h"
#include "model/onnx_file.h"
#include "support/text.h"
#include "triage/title.h"

#include <glib.h>

Trial trial_begin(Arena *arena, const Case *test_case) {
    return (Trial){arena, test_case, model_serialize(arena, &test_case->model)};
}

const Evaluation *trial_evaluation(Trial *trial, const Profile *profile, size_t set) {
    FOR_EACH (judgement, trial->judgements)
        if (judgement->profile == profile && judgement->set == set)
            return judgement->evaluation;
    const Case *test_case = trial->test_case;
    const Evaluation *evaluation =
        evaluate(trial->arena, profile, &test_case->model, test_case->sets.items[set].inputs);
    LIST_PUSH(trial->arena, trial->judgements, (Judgement){profile, set, evaluation});
    return evaluation;
}

static void conclude(Outcome *outcome, Verdict verdict, Symptom symptom, const char *message) {
    outcome->verdict = verdict;
    outcome->symptom = symptom;
    outcome->message = message;
}

static void judge_error(Outcome *outcome, const Evaluation *evaluation, Symptom symptom,
                        const char *message) {
    message = message ? message : "no message";
    if (evaluation->status != NODE_DONE) {
        conclude(outcome, VERDICT_INCONCLUSIVE, symptom, message);
    } else if (evaluation->excuse) {
        conclude(outcome, VERDICT_PASS, SYMPTOM_NONE, message);
        outcome->rule = evaluation->excuse;
    } else {
        conclude(outcome, VERDICT_BUG, symptom, message);
    }
}

static void judge_outputs(Outcome *outcome, const Evaluation *evaluation, Values outputs) {
    if (outputs.count != evaluation->outputs.count) {
        conclude(outcome, VERDICT_BUG, SYMPTOM_WRONG_SHAPE, "the number of outputs is wrong");
        return;
    }
    conclude(outcome, VERDICT_PASS, SYMPTOM_NONE, NULL);
    for (size_t i = 0; i < outputs.count; i++) {
        Mismatch mismatch = judge_value(evaluation->outputs.items[i], &outputs.items[i]);
        if (mismatch.symptom) {
            conclude(outcome, VERDICT_BUG, mismatch.symptom, NULL);
            outcome->output = i;
            outcome->mismatch = mismatch;
            outcome->rule = mismatch_rule(&mismatch);
            return;
        }
        if (evaluation->outputs.items[i]->kind == VALUE_OTHER)
            conclude(outcome, VERDICT_INCONCLUSIVE, SYMPTOM_NONE, evaluation->problem.message);
    }
}

static Run run_of(const Reply *reply, size_t set) {
    return reply->status == STATUS_OK ? reply->runs.items[set]
                                      : (Run){reply->status, reply->message};
}

static void judge_set(Trial *trial, Outcome *outcome) {
    Run run = run_of(&outcome->reply, outcome->set);
    if (run.status == STATUS_UNSUPPORTED) {
        conclude(outcome, VERDICT_UNSUPPORTED, SYMPTOM_NONE, run.message);
    } else if (run.status == STATUS_HANG &&
               trial_evaluation(trial, outcome->setting.target->profile, outcome->set)->exhausted) {
        conclude(outcome, VERDICT_INCONCLUSIVE, SYMPTOM_NONE,
                 arena_format(trial->arena, "%s, and the oracle gave up too", run.message));
    } else if (run.status >= STATUS_CRASH) {
        conclude(outcome, VERDICT_BUG, run.status == STATUS_CRASH ? SYMPTOM_CRASH : SYMPTOM_HANG,
                 run.message);
    } else {
        const Evaluation *evaluation =
            trial_evaluation(trial, outcome->setting.target->profile, outcome->set);
        if (run.status == STATUS_OK)
            judge_outputs(outcome, evaluation, run.outputs);
        else
            judge_error(outcome, evaluation,
                        outcome->reply.status ? SYMPTOM_LOAD_ERROR : SYMPTOM_RUN_ERROR,
                        run.message);
    }
}

// The last run repeats the first.
static void judge_repeat(Trial *trial, Outcome *outcome) {
    Run first = run_of(&outcome->reply, 0),
        again = run_of(&outcome->reply, trial->test_case->sets.count);
    if (verdict_fails(outcome->verdict) || first.status != STATUS_OK)
        return;
    const Evaluation *evaluation = trial_evaluation(trial, outcome->setting.target->profile, 0);
    if (evaluation->random || evaluation->excuse || evaluation->status != NODE_DONE)
        return;
    if (again.outputs.count != first.outputs.count) {
        conclude(outcome, VERDICT_BUG, SYMPTOM_NONDETERMINISTIC,
                 again.message ? again.message : "the number of outputs changed");
        return;
    }
    for (size_t i = 0; i < first.outputs.count && !verdict_fails(outcome->verdict); i++) {
        Mismatch mismatch =
            compare_values(&first.outputs.items[i], &again.outputs.items[i], (Allowance){0},
                           evaluation->outputs.items[i], DEFINED_ELEMENTS);
        if (mismatch.symptom)
            *outcome = (Outcome){outcome->setting, VERDICT_BUG,          SYMPTOM_NONDETERMINISTIC,
                                 .output = i,      .mismatch = mismatch, .reply = outcome->reply};
    }
}

static bool run_alone(Trial *trial, Setting setting, Outcome *worst, Error *error) {
    const Case *test_case = trial->test_case;
    Request request = {trial->model,
                       setting.level,
                       setting.disabled,
                       trial->wants_fired,
                       .wants_edges = trial->wants_edges,
                       .hasty = setting.hasty};
    for (size_t set = 0; set <= test_case->sets.count; set++)
        LIST_PUSH(trial->arena, request.runs,
                  test_case->sets.items[set < test_case->sets.count ? set : 0].inputs);
    *worst = (Outcome){setting};
    if (!backend_run(setting.target->backend, trial->arena, &request, &worst->reply, error))
        return false;
    for (size_t set = 0; set < test_case->sets.count; set++) {
        Outcome outcome = {setting, .set = set, .reply = worst->reply};
        judge_set(trial, &outcome);
        if (!set || outcome.verdict > worst->verdict)
            *worst = outcome;
    }
    judge_repeat(trial, worst);
    return true;
}

// Even at LEVEL_NONE a runtime may drop a node that it would decline, such as a needless Cast.
static bool declines_as_written(Trial *trial, const Outcome *refusal, bool *declines,
                                Error *error) {
    Arena *arena = trial->arena;
    Model model = trial->test_case->model;
    graph_return_all(arena, &model.graph);
    Request request = {model_serialize(arena, &model), LEVEL_NONE, .hasty = refusal->setting.hasty};
    LIST_PUSH(arena, request.runs, trial->test_case->sets.items[refusal->set].inputs);
    Reply reply;
    if (!backend_run(refusal->setting.target->backend, arena, &request, &reply, error))
        return false;
    Run run = run_of(&reply, 0);
    *declines = run.status == STATUS_UNSUPPORTED && run.message && refusal->message &&
                string_equal(title_of(arena, run.message), title_of(arena, refusal->message));
    return true;
}

// `unoptimized` is the outcome at LEVEL_NONE, if that is known already.
static bool run_setting(Trial *trial, Setting setting, const Outcome *unoptimized, Outcome *outcome,
                        Error *error) {
    if (!run_alone(trial, setting, outcome, error))
        return false;
    if (outcome->verdict != VERDICT_UNSUPPORTED || setting.level == LEVEL_NONE ||
        setting.target->capabilities->one_level)
        return true;
    Outcome plain;
    if (!unoptimized &&
        !run_alone(trial, (Setting){setting.target, LEVEL_NONE, .hasty = setting.hasty}, &plain,
                   error))
        return false;
    if (run_of(unoptimized ? &unoptimized->reply : &plain.reply, outcome->set).status != STATUS_OK)
        return true;
    bool declines = false;
    if (!declines_as_written(trial, outcome, &declines, error))
        return false;
    // To decline only what its own optimizer made is no deliberate limit.
    if (!declines)
        conclude(outcome, VERDICT_BUG,
                 outcome->reply.status ? SYMPTOM_LOAD_ERROR : SYMPTOM_RUN_ERROR, outcome->message);
    return true;
}

bool trial_run(Trial *trial, Setting setting, Outcome *outcome, Error *error) {
    return run_setting(trial, setting, NULL, outcome, error);
}

static void compare_set(Trial *trial, size_t set, Outcome *outcome, const Outcome *other) {
    const Target *target = outcome->setting.target, *other_target = other->setting.target;
    const Evaluation *evaluation = trial_evaluation(trial, target->profile, set);
    Run run = run_of(&outcome->reply, set), other_run = run_of(&other->reply, set);
    if (run.status == STATUS_ERROR && other_run.status == STATUS_OK &&
        evaluation->status == NODE_BEYOND && !evaluation->excuse) {
        outcome->verdict = VERDICT_DIVERGENCE;
        outcome->other = other->setting;
    }
    if (run.status != STATUS_OK || other_run.status != STATUS_OK)
        return;
    bool two_runtimes = target != other_target && target->spec.engine != &REFERENCE_ENGINE &&
                        other_target->spec.engine != &REFERENCE_ENGINE;
    for (size_t i = 0; i < run.outputs.count; i++) {
        const Allowed *allowed = evaluation->outputs.items[i];
        bool unjudged = allowed->kind == VALUE_OTHER;
        Verdict verdict = unjudged ? VERDICT_DIVERGENCE : VERDICT_PORTABILITY;
        bool comparable =
            unjudged ? evaluation->status == NODE_BEYOND && !evaluation->random : two_runtimes;
        if (!comparable || verdict <= outcome->verdict)
            continue;
        Mismatch mismatch = compare_values(&other_run.outputs.items[i], &run.outputs.items[i],
                                           target->profile->tolerance, allowed,
                                           unjudged ? ALL_ELEMENTS : OPEN_ELEMENTS);
        if (mismatch.symptom)
            *outcome = (Outcome){outcome->setting,
                                 verdict,
                                 mismatch.symptom,
                                 unjudged ? evaluation->problem.message : NULL,
                                 set,
                                 i,
                                 mismatch,
                                 unjudged ? NULL : mismatch_rule(&mismatch),
                                 other->setting,
                                 outcome->reply};
    }
}

void trial_compare(Trial *trial, Outcome *outcome, const Outcome *other) {
    if (outcome->verdict == VERDICT_UNSUPPORTED || other->verdict == VERDICT_BUG)
        return;
    for (size_t set = 0; set < trial->test_case->sets.count && !verdict_fails(outcome->verdict);
         set++)
        compare_set(trial, set, outcome, other);
}

bool trial_run_all(Trial *trial, Targets targets, bool hasty, Outcomes *outcomes, Error *error) {
    *outcomes = (Outcomes){0};
    FOR_EACH (target, targets) {
        for (size_t i = 0; i < target->level_count; i++) {
            Outcome outcome;
            const Outcome *unoptimized = i ? &outcomes->items[outcomes->count - 1] : NULL;
            if (!run_setting(trial, (Setting){target, target->levels[i], .hasty = hasty},
                             unoptimized, &outcome, error))
                return false;
            FOR_EACH (earlier, *outcomes)
                trial_compare(trial, &outcome, earlier);
            LIST_PUSH(trial->arena, *outcomes, outcome);
        }
    }
    return true;
}

const Outcome *outcomes_worst(Outcomes outcomes, const Target *target) {
    const Outcome *worst = NULL;
    FOR_EACH (outcome, outcomes)
        if ((!target || outcome->setting.target == target) &&
            (!worst || outcome->verdict > worst->verdict))
            worst = outcome;
    return worst;
}

const char *outcome_summary(Arena *arena, const Case *test_case, const Outcome *outcome) {
    const Mismatch *mismatch = &outcome->mismatch;
    if (!mismatch->symptom)
        return text_printable(
            arena,
            g_strdelimit(arena_string(arena, outcome->message ? outcome->message : ""), "\n", ' '));
    const char *name =
        text_printable(arena, test_case->model.graph.outputs.items[outcome->output].name);
    const Value *expected = mismatch->expected;
    if (mismatch->symptom != SYMPTOM_WRONG_VALUE) {
        Value nominal = expected ? *expected : allowed_nominal(arena, mismatch->allowed);
        return arena_format(arena, "'%s' is %s, not %s", name,
                            describe_type_of(arena, mismatch->actual),
                            describe_type_of(arena, &nominal));
    }
    const Tensor *actual = mismatch->actual->tensor;
    size_t first = mismatch->wrong[0];
    return arena_format(
        arena, "%s%s is %s, not %s (%zu of %zu elements)", name,
        describe_position(arena, &actual->shape, first), describe_element(arena, actual, first),
        expected ? describe_element(arena, expected->tensor, first)
                 : describe_cell(arena, actual->type, allowed_get(mismatch->allowed, first)),
        mismatch->wrong_count, actual->count);
}
