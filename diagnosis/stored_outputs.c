#include "diagnosis/stored_outputs.h"
#include "model/novelty.h"

#include "support/process.h"
#include "trial/conform.h"

static Mismatch first_mismatch(Trial *trial, Outcome *outcome) {
    const Profile *profile = outcome->setting.target->profile;
    const Evaluation *evaluation = trial_evaluation(trial, profile, outcome->set);
    Values stored = trial->test_case->sets.items[outcome->set].outputs;
    Values actual = reply_run(&outcome->reply, outcome->set).outputs;
    for (size_t i = 0; i < stored.count; i++) {
        const Allowed *allowed = evaluation->outputs.items[i];
        bool known = allowed->kind != VALUE_OTHER;
        Mismatch mismatch = compare_values(&stored.items[i], &actual.items[i],
                                           known ? RUNNER_TOLERANCE : profile->tolerance, allowed,
                                           DEFINED_ELEMENTS);
        // No two runtimes agree on a real model's smallest elements at the runner's tolerance.
        if (mismatch.symptom && known) {
            NoiseVerdict verdict = noise_compare(trial_noise(trial, profile, outcome->set), i, NULL,
                                                 0, &stored.items[i], &actual.items[i]);
            mismatch.symptom =
                verdict.mismatch.symptom || verdict.blurred ? mismatch.symptom : SYMPTOM_NONE;
        }
        outcome->output = i;
        if (mismatch.symptom)
            return mismatch;
    }
    return (Mismatch){0};
}

Agreement compare_stored_outputs(Examination *examination, Diagnosis *diagnosis,
                                 const char **summary) {
    Trial *trial = &examination->trial;
    const Case *test_case = trial->test_case;
    Outcome differing = {0};
    size_t compared = 0, runs = 0;
    FOR_EACH (each, examination->outcomes) {
        for (size_t set = 0;
             each->setting.target == diagnosis->target && set < test_case->sets.count; set++) {
            Outcome outcome = {each->setting, VERDICT_DIVERGENCE, .set = set, .reply = each->reply};
            Run run = reply_run(&each->reply, set);
            size_t count = test_case->sets.items[set].outputs.count;
            runs++;
            // No tolerance suits a narrower type.
            if (!count || diagnosis->target->capabilities->narrowing.type ||
                run.status != STATUS_OK || run.outputs.count != count || interrupted() ||
                (trial_evaluation(trial, diagnosis->target->profile, set)->random &&
                 trial_evaluation(trial, diagnosis->target->profile, set)->status != NODE_DONE))
                continue;
            compared++;
            outcome.mismatch = differing.symptom ? (Mismatch){0} : first_mismatch(trial, &outcome);
            outcome.symptom = outcome.mismatch.symptom;
            differing = outcome.symptom ? outcome : differing;
        }
    }
    if (!compared || interrupted())
        return STORED_UNKNOWN;
    *summary = differing.symptom ? outcome_summary(trial->arena, test_case, &differing) : NULL;
    const Evaluation *evaluation =
        trial_evaluation(trial, diagnosis->target->profile, differing.set);
    if (diagnosis->outcome.verdict == VERDICT_INCONCLUSIVE && evaluation->status == NODE_BEYOND &&
        (differing.symptom ||
         (compared == runs && !model_novelty(trial->arena, &test_case->model)))) {
        Outcome agreeing = {diagnosis->outcome.setting, VERDICT_PASS,
                            .message = "the oracle cannot judge, but the stored outputs agree"};
        diagnosis->trial = trial;
        diagnosis->outcome = differing.symptom ? differing : agreeing;
        diagnosis->fault = fault_of(trial->arena, &diagnosis->outcome);
        diagnosis->rate = 1;
        examination_revise(examination, diagnosis);
    }
    return differing.symptom ? STORED_DIFFER : STORED_AGREE;
}
