#include "diagnosis/diagnosis.h"

static bool diagnose(Diagnosis *diagnosis, Error *error) {
    Trial *trial = diagnosis->trial;
    Fault *fault = &diagnosis->fault;
    *fault = fault_of(trial->arena, &diagnosis->outcome);
    if (!fault_confirm(fault, trial, &diagnosis->rate, error))
        return false;
    // Each further run of a hang would cost the whole timeout.
    if (diagnosis->rate == 0 ||
        (fault->symptom == SYMPTOM_HANG && fault->setting.level == LEVEL_NONE))
        return true;
    if (!fault_blame(fault, trial, error))
        return false;
    return fault->symptom == SYMPTOM_HANG ||
           (fault_locate(fault, trial, diagnosis->outcome.set, &diagnosis->node, error) &&
            (!fault->culprit ||
             models_round_culprit(fault, trial, &diagnosis->before, &diagnosis->after, error)));
}

static void revise(Outcomes outcomes, const Diagnosis *diagnosis) {
    const Outcome *found = &diagnosis->outcome;
    FOR_EACH (outcome, outcomes) {
        if (outcome->setting.target != diagnosis->target || outcome->verdict == VERDICT_UNSUPPORTED)
            continue;
        if (found->verdict != VERDICT_BUG || outcome->setting.level >= found->setting.level)
            *outcome = (Outcome){outcome->setting, found->verdict, found->symptom, found->message};
    }
}

// A pass that rests on sets too wide to fail is no pass, so the case is judged piece by piece.
static bool look_closer(Examination *examination, Diagnosis *diagnosis, Error *error) {
    Trial *trial = &examination->trial;
    Outcome *outcome = &diagnosis->outcome;
    Windows *windows = &diagnosis->windows;
    bool ran = outcome->reply.status == STATUS_OK && outcome->reply.runs.items->status == STATUS_OK;
    if (!ran || verdict_is_finding(outcome->verdict) ||
        !needs_windows(trial_evaluation(trial, diagnosis->target->profile, 0)))
        return true;
    if (!judge_in_windows(trial->arena, trial->test_case, 0, diagnosis->target, windows, error))
        return false;
    if (windows->trial) {
        diagnosis->trial = windows->trial;
        *outcome = windows->outcome;
    } else if (windows->checked < windows->nodes && outcome->verdict == VERDICT_PASS) {
        outcome->verdict = VERDICT_INCONCLUSIVE;
        outcome->message = "the allowed sets of some nodes are too wide to show a fault";
    } else
        return true;
    revise(examination->outcomes, diagnosis);
    return true;
}

bool examine_case(Arena *arena, const Case *test_case, Targets targets, Examination *examination,
                  Error *error) {
    *examination = (Examination){trial_begin(arena, test_case)};
    for (size_t set = 0; set < test_case->sets.count; set++) {
        const Evaluation *evaluation =
            trial_evaluation(&examination->trial, targets.items->profile, set);
        if (evaluation->past_limit)
            return FAIL(error, "%s", evaluation->problem.message);
    }
    if (!trial_run_all(&examination->trial, targets, false, &examination->outcomes, error))
        return false;
    FOR_EACH (target, targets) {
        Diagnosis diagnosis = {target, &examination->trial,
                               *outcomes_worst(examination->outcomes, target)};
        if (!look_closer(examination, &diagnosis, error) ||
            (verdict_is_finding(diagnosis.outcome.verdict) && !diagnose(&diagnosis, error)))
            return false;
        LIST_PUSH(arena, examination->diagnoses, diagnosis);
    }
    FOR_EACH (diagnosis, examination->diagnoses)
        if (!examination->worst || diagnosis->outcome.verdict > examination->worst->outcome.verdict)
            examination->worst = diagnosis;
    return true;
}
