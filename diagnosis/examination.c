#include "diagnosis/examination.h"

#include "diagnosis/blame.h"
#include "model/describe.h"
#include "oracle/plain.h"
#include "support/process.h"
#include "trial/fixed_draws.h"

// A proof by allowed sets is worth this much.
static const Budget PROOF_BUDGET = {5, 768 << 20};
enum { MOST_PROVED_NODES = 24 };

// Outputs with less noise than this share of their size show whatever a window would.
#define SHARP_NOISE 1e-3

static bool check_limits(Examination *examination, Error *error) {
    Trial *trial = &examination->trial;
    for (size_t set = 0; set < trial->test_case->sets.count; set++) {
        const Evaluation *evaluation =
            trial_evaluation(trial, examination->targets.items->profile, set);
        if (evaluation->past_limit)
            return FAIL(error, "%s", evaluation->problem.message);
    }
    return true;
}

bool examination_begin(Arena *arena, const Case *test_case, Targets targets, const Watcher *watcher,
                       Examination *examination, Error *error) {
    *examination = (Examination){trial_begin(arena, test_case), targets};
    Trial *trial = &examination->trial;
    trial->watcher = watcher;
    bool large = case_is_large(&test_case->model, test_case->sets.items->inputs);
    if (!large && !check_limits(examination, error))
        return false;
    FOR_EACH (target, targets) {
        for (size_t i = target->level_count; i-- > 0;) {
            Answer answer = {{target, target->levels[i]}};
            trial_tell_stage(trial, arena_format(arena, "running the model on %s at opt=%s",
                                                 target_label(arena, target),
                                                 level_name(answer.setting.level)));
            // A second run of a large model is dear, and one level's will do.
            trial->once = large && i + 1 < target->level_count;
            bool asked = trial_ask(trial, answer.setting, &answer.reply, error);
            trial->once = false;
            if (!asked)
                return interrupted();
            LIST_PUSH(arena, trial->answers, answer);
            if (watcher && large && reply_run(&answer.reply, 0).status >= STATUS_ERROR)
                watcher->failure(watcher->context, &answer);
        }
    }
    return true;
}

// Allowed sets, with more time and memory than usual, may prove what the noise has shown.
static void prove(Diagnosis *diagnosis) {
    const Outcome *outcome = &diagnosis->outcome;
    const Case *test_case = diagnosis->trial->test_case;
    const Profile *profile = diagnosis->target->profile;
    if (outcome->rule != &RULE_NOISE || !outcome->plain ||
        (diagnosis->windows.nodes > MOST_PROVED_NODES && !diagnosis->windows.trial))
        return;
    trial_tell_stage(diagnosis->trial, "trying to prove the failure by allowed sets");
    Arena *arena = diagnosis->trial->arena;
    ArenaMark mark = arena_mark(arena);
    Evaluation *evaluation = evaluation_create(arena, profile, &test_case->model);
    evaluation_limit(evaluation, (Budget){LESSER(profile->budget.seconds, PROOF_BUDGET.seconds),
                                          LESSER(profile->budget.bytes, PROOF_BUDGET.bytes)});
    evaluation_run(evaluation, test_case->sets.items[outcome->set].inputs);
    Outcome proof = {outcome->setting, .set = outcome->set, .reply = outcome->reply};
    verdict_on_run(arena, evaluation, &proof);
    if (proof.verdict == VERDICT_BUG)
        diagnosis->outcome = proof;
    else
        arena_rewind(arena, mark);
}

static bool blame_and_locate(Diagnosis *diagnosis, Error *error) {
    Trial *trial = diagnosis->trial;
    Fault *fault = &diagnosis->fault;
    const Watcher *watcher = trial->watcher;
    trial_tell_stage(trial, "confirming the failure, and finding its culprit");
    trial->watcher = NULL;
    if (!fault_confirm(fault, trial, &diagnosis->rate, error))
        return false;
    // Each further run of a hang would cost the whole timeout.
    diagnosis->blamed = fault->symptom == SYMPTOM_HANG && fault->setting.level == LEVEL_NONE;
    if (diagnosis->rate == 0 || diagnosis->blamed)
        return true;
    if (!(diagnosis->blamed = fault_blame(fault, trial, error)))
        return false;
    trial->watcher = watcher;
    trial_tell_stage(trial, "looking for the first node that goes wrong");
    size_t set = diagnosis->outcome.set;
    if (fault->symptom == SYMPTOM_HANG || trial->test_case->earlier.count)
        return true;
    return fault_locate(fault, trial, set, &diagnosis->node, error) &&
           (!fault->culprit ||
            (models_round_culprit(fault, trial, &diagnosis->before, &diagnosis->after, error) &&
             judge_rewrite(fault, trial, set, diagnosis->node, diagnosis->before, diagnosis->after,
                           &diagnosis->rewrite, error)));
}

void examination_revise(Examination *examination, const Diagnosis *diagnosis) {
    const Outcome *found = &diagnosis->outcome;
    FOR_EACH (outcome, examination->outcomes) {
        if (outcome->setting.target != diagnosis->target ||
            outcome->verdict == VERDICT_UNSUPPORTED ||
            (verdict_fails(outcome->verdict) && outcome->verdict >= found->verdict))
            continue;
        if (!verdict_fails(found->verdict) || outcome->setting.level >= found->setting.level)
            *outcome = (Outcome){.setting = outcome->setting,
                                 .verdict = found->verdict,
                                 .symptom = found->symptom,
                                 .message = found->message,
                                 .reply = outcome->reply};
    }
    examination->worst = NULL;
    FOR_EACH (each, examination->diagnoses)
        if (!examination->worst || each->outcome.verdict > examination->worst->outcome.verdict)
            examination->worst = each;
}

// The outputs of a large model with random nodes are judged again, with fed values in their place.
static bool judge_without_chance(Examination *examination, Diagnosis *diagnosis, Error *error) {
    Trial *whole = &examination->trial;
    const Evaluation *evaluation = trial_evaluation(whole, diagnosis->target->profile, 0);
    if (!evaluation->plain || !evaluation->random || evaluation->status != NODE_DONE)
        return true;
    Case *fixed = NEW(whole->arena, Case);
    if (!case_fix_draws(whole->arena, whole->test_case, 0, evaluation, fixed))
        fixed = NULL;
    Trial trial = trial_begin(whole->arena, fixed);
    trial.watcher = whole->watcher;
    if (!fixed || trial_evaluation(&trial, diagnosis->target->profile, 0)->random) {
        diagnosis->outcome.blurred = true;
        return true;
    }
    Outcomes outcomes;
    if (!trial_run_all(&trial, (Targets){(Target *)diagnosis->target, 1}, false, &outcomes, error))
        return false;
    diagnosis->trial = CLONE(whole->arena, &trial);
    diagnosis->outcome = *outcomes_worst(outcomes, NULL);
    FOR_EACH (outcome, outcomes)
        diagnosis->outcome.blurred |= outcome->blurred;
    return true;
}

static bool outputs_are_sharp(const Diagnosis *diagnosis) {
    const Profile *profile = diagnosis->target->profile;
    const Evaluation *evaluation = trial_evaluation(diagnosis->trial, profile, 0);
    bool sharp = evaluation->plain && diagnosis->outcome.verdict == VERDICT_PASS &&
                 !diagnosis->outcome.blurred;
    for (size_t i = 0; sharp && i < evaluation->outputs.count; i++)
        sharp = noise_is_below(trial_noise(diagnosis->trial, profile, 0), i, SHARP_NOISE);
    return sharp;
}

static void doubt(Outcome *outcome, const char *reason) {
    if (outcome->verdict == VERDICT_PASS)
        *outcome = (Outcome){outcome->setting, VERDICT_INCONCLUSIVE, .message = reason,
                             .reply = outcome->reply};
}

// A pass that rests on outputs that tell too little is no pass, and a wrong output of a deep model
// names no node, so such a case is judged piece by piece.
static bool look_closer(Examination *examination, Diagnosis *diagnosis, Error *error) {
    Trial *trial = &examination->trial;
    Outcome *outcome = &diagnosis->outcome;
    Windows *windows = &diagnosis->windows;
    bool by_noise = outcome->rule == &RULE_NOISE;
    // A quantizer would give a part other scales than it has in the whole.
    if (reply_run(&outcome->reply, outcome->set).status != STATUS_OK ||
        trial_narrow_noise(trial, diagnosis->target, outcome->set) ||
        (verdict_is_finding(outcome->verdict) && !by_noise)) {
        diagnosis->checked_share =
            outcome->verdict == VERDICT_PASS || verdict_is_finding(outcome->verdict);
        return true;
    }
    size_t set = outcome->set;
    FOR_EACH (each, examination->outcomes)
        outcome->blurred |= each->setting.target == diagnosis->target && each->blurred;
    if (!by_noise && !outcome->blurred &&
        !needs_windows(trial_evaluation(trial, diagnosis->target->profile, set))) {
        diagnosis->checked_share = outcome->verdict == VERDICT_PASS;
        return true;
    }
    if (!by_noise && !judge_without_chance(examination, diagnosis, error))
        return false;
    bool judged = judge_in_windows(trial, set, diagnosis->target, outputs_are_sharp(diagnosis),
                                   windows, error);
    diagnosis->checked_share =
        windows->nodes ? (double)windows->checked / (double)windows->nodes : 1;
    if (windows->trial) {
        diagnosis->trial = windows->trial;
        *outcome = windows->outcome;
    } else if (judged && windows->checked < windows->nodes) {
        doubt(outcome, windows->problem ? windows->problem : "some nodes cannot be judged");
    } else if (judged && outcome->blurred) {
        doubt(outcome, "each node is right, but rounding or open values could have moved the "
                       "outputs anywhere");
    }
    return judged;
}

// Gives an outcome to each setting that an interrupt left without one.
static void close_outcomes(Examination *examination, Trial asked) {
    Arena *arena = asked.arena;
    size_t index = 0;
    FOR_EACH (target, examination->targets) {
        for (size_t i = 0; i < target->level_count; i++) {
            if (index++ < examination->outcomes.count)
                continue;
            Outcome outcome = {
                {target, target->levels[i]}, VERDICT_INCONCLUSIVE, .reply.status = STATUS_HANG};
            FOR_EACH (answer, asked.answers)
                if (answer->setting.target == target && answer->setting.level == target->levels[i])
                    outcome.reply = answer->reply;
            const char *message = reply_run(&outcome.reply, 0).message;
            outcome.message = message ? message : "it was stopped before its outputs were judged";
            if (!verdict_needs_oracle(&outcome.reply, 0))
                verdict_on_run(arena, NULL, &outcome);
            LIST_PUSH(arena, examination->outcomes, outcome);
        }
    }
}

static bool examine_target(Examination *examination, Diagnosis *diagnosis, Error *error) {
    bool going = !examination->stopped && look_closer(examination, diagnosis, error);
    if (!going)
        doubt(&diagnosis->outcome, "it was stopped before all was judged");
    if (!verdict_is_finding(diagnosis->outcome.verdict))
        return going;
    diagnosis->fault = fault_of(diagnosis->trial->arena, &diagnosis->outcome);
    diagnosis->rate = 1;
    if (!going || !blame_and_locate(diagnosis, error))
        return false;
    prove(diagnosis);
    return true;
}

bool examination_finish(Examination *examination, Error *error) {
    Trial *trial = &examination->trial, asked = *trial;
    LIST_DETACH(trial->arena, asked.answers);
    size_t settings = 0;
    FOR_EACH (target, examination->targets)
        settings += target->level_count;
    if (!interrupted() && !check_limits(examination, error))
        return false;
    examination->stopped =
        asked.answers.count < settings ||
        !trial_run_all(trial, examination->targets, false, &examination->outcomes, error);
    if (examination->stopped && !interrupted())
        return false;
    close_outcomes(examination, asked);
    FOR_EACH (target, examination->targets) {
        Diagnosis diagnosis = {target, trial, *outcomes_worst(examination->outcomes, target)};
        Outcome before = diagnosis.outcome;
        examination->stopped = !examine_target(examination, &diagnosis, error);
        if (examination->stopped && !interrupted())
            return false;
        LIST_PUSH(trial->arena, examination->diagnoses, diagnosis);
        bool changed = diagnosis.outcome.verdict != before.verdict || diagnosis.windows.trial;
        examination_revise(examination, changed ? &diagnosis : &(Diagnosis){0});
    }
    return true;
}

Fault diagnosis_fault(const Diagnosis *diagnosis) {
    Fault fault = diagnosis->fault;
    if (fault.setting.level != LEVEL_NONE)
        fault.setting.level = diagnosis->outcome.setting.level;
    return fault;
}

const char *diagnosis_node(Arena *arena, const Diagnosis *diagnosis) {
    if (diagnosis->rewrite.fused)
        return diagnosis->rewrite.fused;
    return diagnosis->node ? describe_node(arena, diagnosis->node) : NULL;
}
