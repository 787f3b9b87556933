#include "campaign/diagnosis.h"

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
    return fault_blame(fault, trial, error) &&
           (fault->symptom == SYMPTOM_HANG ||
            fault_locate(fault, trial, diagnosis->outcome.set, &diagnosis->node, error));
}

bool examine_case(Arena *arena, const Case *test_case, Targets targets, Examination *examination,
                  Error *error) {
    *examination = (Examination){trial_begin(arena, test_case)};
    if (!trial_run_all(&examination->trial, targets, &examination->outcomes, error))
        return false;
    FOR_EACH (target, targets) {
        Diagnosis diagnosis = {target, &examination->trial,
                               *outcomes_worst(examination->outcomes, target)};
        if (verdict_is_finding(diagnosis.outcome.verdict) && !diagnose(&diagnosis, error))
            return false;
        LIST_PUSH(arena, examination->diagnoses, diagnosis);
    }
    FOR_EACH (diagnosis, examination->diagnoses)
        if (!examination->worst || diagnosis->outcome.verdict > examination->worst->outcome.verdict)
            examination->worst = diagnosis;
    return true;
}
