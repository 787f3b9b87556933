#include "trial/verdict.h"

#include "oracle/domains/definition.h"
#include "oracle/plain.h"
#include "trial/flaws.h"

// An interpreter or an emulator may take no more steps than this in a second.
#define SLOWEST_PACE 1e7

static void conclude(Outcome *outcome, Verdict verdict, Symptom symptom, const char *message) {
    outcome->verdict = verdict;
    outcome->symptom = symptom;
    outcome->message = message;
}

void verdict_on_error(Outcome *outcome, const char *message) {
    conclude(outcome, VERDICT_BUG, outcome->reply.status ? SYMPTOM_LOAD_ERROR : SYMPTOM_RUN_ERROR,
             message ? message : "no message");
}

// A backend that does not claim a domain may refuse its operators in any words.
static bool is_foreign(const Outcome *outcome, const char *domain) {
    const Target *target = outcome->setting.target;
    return domain && target && !names_contain(target->capabilities->domains, domain) &&
           !names_contain(domains_from_files(), domain);
}

static void judge_error(Outcome *outcome, const Evaluation *evaluation, const char *message) {
    verdict_on_error(outcome, message);
    // A plain run does not follow open values to where they might be refused.
    bool open = false;
    FOR_EACH (output, evaluation->outputs)
        open |= (*output)->opened && !(*output)->opened->random;
    if (evaluation->status != NODE_DONE || is_foreign(outcome, evaluation->owner) ||
        (open && outcome->symptom == SYMPTOM_RUN_ERROR)) {
        outcome->verdict = VERDICT_INCONCLUSIVE;
    } else if (evaluation->excuse) {
        conclude(outcome, VERDICT_PASS, SYMPTOM_NONE, outcome->message);
        outcome->rule = evaluation->excuse;
    }
}

static void judge_outputs(Outcome *outcome, const Evaluation *evaluation, Values outputs) {
    if (outputs.count != evaluation->outputs.count) {
        conclude(outcome, VERDICT_BUG, SYMPTOM_WRONG_SHAPE, "the number of outputs is wrong");
        return;
    }
    conclude(outcome, VERDICT_PASS, SYMPTOM_NONE, NULL);
    for (size_t i = 0; i < outputs.count; i++) {
        Allowed allowed = *evaluation->outputs.items[i];
        if (allowed.key_type && outputs.items[i].kind == VALUE_OTHER) {
            conclude(outcome, VERDICT_INCONCLUSIVE, SYMPTOM_NONE,
                     "the backend does not show its maps");
            continue;
        }
        // Nominal values prove nothing but their type.
        allowed.doubt = evaluation->plain ? &RULE_ROUNDING : allowed.doubt;
        Mismatch mismatch = judge_value(&allowed, &outputs.items[i]);
        if (mismatch.allowed == &allowed)
            mismatch.allowed = evaluation->outputs.items[i];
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

Run reply_run(const Reply *reply, size_t set) {
    return reply->status == STATUS_OK ? reply->runs.items[set]
                                      : (Run){reply->status, reply->message};
}

bool verdict_needs_oracle(const Reply *reply, size_t set) {
    Status status = reply_run(reply, set).status;
    return status != STATUS_UNSUPPORTED && (status != STATUS_CRASH || reply->bloated);
}

void verdict_on_run(Arena *arena, const Evaluation *evaluation, Outcome *outcome) {
    Run run = reply_run(&outcome->reply, outcome->set);
    if (!verdict_needs_oracle(&outcome->reply, outcome->set)) {
        bool crashed = run.status == STATUS_CRASH;
        conclude(outcome,
                 crashed        ? VERDICT_BUG
                 : run.unjudged ? VERDICT_INCONCLUSIVE
                                : VERDICT_UNSUPPORTED,
                 crashed ? SYMPTOM_CRASH : SYMPTOM_NONE, run.message);
        return;
    }
    outcome->plain = evaluation->plain;
    if ((run.status == STATUS_HANG || outcome->reply.bloated) && evaluation->exhausted)
        conclude(outcome, VERDICT_INCONCLUSIVE, SYMPTOM_NONE,
                 arena_format(arena, "%s, and the oracle gave up too", run.message));
    else if (outcome->plain &&
             (outcome->reply.bloated ||
              (run.status == STATUS_HANG &&
               plain_work(evaluation) > SLOWEST_PACE * outcome->reply.wall_seconds)))
        conclude(outcome, VERDICT_INCONCLUSIVE, SYMPTOM_NONE,
                 arena_format(arena, "%s, but the model is large; raise --%s", run.message,
                              outcome->reply.bloated ? "memory" : "timeout"));
    else if (run.status == STATUS_CRASH)
        conclude(outcome, VERDICT_BUG, SYMPTOM_CRASH, run.message);
    else if (run.status == STATUS_HANG)
        conclude(outcome, VERDICT_BUG, SYMPTOM_HANG, run.message);
    else if (run.status == STATUS_ERROR)
        judge_error(outcome, evaluation, run.message);
    else
        judge_outputs(outcome, evaluation, run.outputs);
}

void verdict_on_noise(Noise *noise, Outcome *outcome) {
    Values outputs = reply_run(&outcome->reply, outcome->set).outputs;
    for (size_t i = 0; i < outputs.count && !verdict_fails(outcome->verdict); i++) {
        if (outputs.items[i].kind == VALUE_OTHER)
            continue;
        NoiseVerdict verdict = noise_judge(noise, i, &outputs.items[i]);
        outcome->blurred |= verdict.blurred;
        if (!verdict.mismatch.symptom)
            continue;
        conclude(outcome, VERDICT_DIVERGENCE, verdict.mismatch.symptom, NULL);
        outcome->output = i;
        outcome->mismatch = verdict.mismatch;
        outcome->rule = &RULE_NOISE;
        outcome->excess = verdict.excess;
    }
}

static void start_over(Outcome *outcome, Verdict verdict, const char *message) {
    *outcome = (Outcome){.setting = outcome->setting,
                         .verdict = verdict,
                         .message = message,
                         .set = outcome->set,
                         .reply = outcome->reply,
                         .plain = outcome->plain};
}

static void judge_narrowed_outputs(Arena *arena, const Graph *graph, NarrowNoise *noise,
                                   Values outputs, Outcome *outcome) {
    start_over(outcome, VERDICT_PASS, NULL);
    for (size_t i = 0; i < outputs.count && !verdict_fails(outcome->verdict); i++) {
        NarrowVerdict verdict = narrow_noise_judge(noise, i, &outputs.items[i]);
        Symptom symptom = verdict.mismatch.symptom;
        if (verdict.doubt)
            conclude(outcome, VERDICT_INCONCLUSIVE, SYMPTOM_NONE,
                     arena_format(arena, "'%s' %s", graph->outputs.items[i].name, verdict.doubt));
        if (!symptom)
            continue;
        bool by_noise = symptom == SYMPTOM_WRONG_VALUE;
        conclude(outcome, by_noise ? VERDICT_DIVERGENCE : VERDICT_BUG, symptom, NULL);
        outcome->output = i;
        outcome->mismatch = verdict.mismatch;
        outcome->rule = by_noise ? &RULE_NARROW_NOISE : &RULE_DEFINITION;
        outcome->excess = verdict.excess;
        outcome->reach = verdict.reach;
    }
}

static bool is_miscalibrated(const Evaluation *evaluation, Values calibration) {
    for (size_t i = 0;
         !evaluation->plain && i < LESSER(calibration.count, evaluation->outputs.count); i++)
        if (calibration.items[i].tensor &&
            judge_value(evaluation->outputs.items[i], &calibration.items[i]).symptom)
            return true;
    return false;
}

void verdict_on_narrowed(Arena *arena, const Graph *graph, const Evaluation *evaluation,
                         NarrowNoise *noise, Outcome *outcome) {
    Run run = reply_run(&outcome->reply, outcome->set);
    if (run.status == STATUS_OK && run.outputs.count == graph->outputs.count)
        judge_narrowed_outputs(arena, graph, noise, run.outputs, outcome);
    if (outcome->verdict == VERDICT_DIVERGENCE && is_miscalibrated(evaluation, run.calibration))
        start_over(outcome, VERDICT_INCONCLUSIVE,
                   "the runtime that calibrates it gives a wrong result for the original");
    bool fails = outcome->verdict == VERDICT_BUG && outcome->symptom == SYMPTOM_RUN_ERROR;
    if ((fails || (run.flaw && !verdict_fails(outcome->verdict))) &&
        narrow_noise_breaks_model(noise)) {
        conclude(outcome, VERDICT_INCONCLUSIVE, SYMPTOM_NONE,
                 arena_format(arena, "%s, but rounding to the narrower type can change its shapes",
                              fails ? run.message : run.flaw));
        outcome->reply.runs.items[outcome->set].flaw = NULL;
    }
}

void verdict_on_declarations(Arena *arena, const Model *model, const Evaluation *evaluation,
                             Outcome *outcome) {
    const char *flaw = reply_run(&outcome->reply, outcome->set).flaw;
    // Under an excuse, the shapes may be other than the oracle's.
    if (!flaw || verdict_fails(outcome->verdict) || evaluation->excuse ||
        any_flaw(arena, model, evaluation))
        return;
    conclude(outcome, VERDICT_BUG, SYMPTOM_WRONG_SHAPE, flaw);
    outcome->rule = &RULE_DEFINITION;
}

void verdict_on_repeat(const Evaluation *evaluation, Run first, Run again, Outcome *outcome) {
    if (again.outputs.count != first.outputs.count) {
        if (!evaluation->excuse && evaluation->status == NODE_DONE)
            conclude(outcome, VERDICT_BUG, SYMPTOM_NONDETERMINISTIC,
                     again.message ? again.message : "the number of outputs changed");
        return;
    }
    for (size_t i = 0; i < first.outputs.count && outcome->verdict != VERDICT_BUG; i++) {
        if (evaluation->outputs.items[i]->unsteady ||
            evaluation->outputs.items[i]->kind == VALUE_OTHER)
            continue;
        Mismatch mismatch =
            compare_values(&first.outputs.items[i], &again.outputs.items[i], (Allowance){0},
                           evaluation->outputs.items[i], DEFINED_ELEMENTS);
        if (mismatch.symptom)
            *outcome = (Outcome){.setting = outcome->setting,
                                 .verdict = VERDICT_BUG,
                                 .symptom = SYMPTOM_NONDETERMINISTIC,
                                 .output = i,
                                 .mismatch = mismatch,
                                 .reply = outcome->reply};
    }
}

void verdict_on_pair(const Evaluation *evaluation, size_t set, const Outcome *other,
                     Outcome *outcome) {
    const Target *target = outcome->setting.target, *other_target = other->setting.target;
    // No tolerance suits a narrower type.
    if (target->capabilities->narrowing.type || other_target->capabilities->narrowing.type)
        return;
    Run run = reply_run(&outcome->reply, set), other_run = reply_run(&other->reply, set);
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
        bool comparable = unjudged ? evaluation->status == NODE_BEYOND && !evaluation->random &&
                                         !evaluation->exhausted
                                   : two_runtimes && !evaluation->plain;
        if (!comparable || verdict <= outcome->verdict)
            continue;
        Mismatch mismatch = compare_values(&other_run.outputs.items[i], &run.outputs.items[i],
                                           target->profile->tolerance, allowed,
                                           unjudged ? ALL_ELEMENTS : OPEN_ELEMENTS);
        if (mismatch.symptom)
            *outcome = (Outcome){.setting = outcome->setting,
                                 .verdict = verdict,
                                 .symptom = mismatch.symptom,
                                 .message = unjudged ? evaluation->problem.message : NULL,
                                 .set = set,
                                 .output = i,
                                 .mismatch = mismatch,
                                 .rule = unjudged ? NULL : mismatch_rule(&mismatch),
                                 .other = other->setting,
                                 .reply = outcome->reply};
    }
}
