#include "campaign/job.h"

#include "campaign/kernel_probe.h"
#include "support/clock.h"

#define CASE_BYTES ((size_t)1 << 30)
#define REEXAMINING_SHARE 0.08

bool job_open(Job *job, const Settings *settings, Ledger *ledger, Error *error) {
    *job = (Job){arena_create(UNLIMITED), arena_create(CASE_BYTES), .investigation = {ledger},
                 .start = wall_seconds()};
    if (!targets_open(job->arena, &settings->targets, &job->targets, error))
        return false;
    job->leads = NEW_ARRAY(job->arena, Lead, job->targets.count);
    for (size_t i = 0; i < job->targets.count; i++) {
        const Target *target = &job->targets.items[i];
        Lead *lead = &job->leads[i];
        if (!settings_aim(job->arena, settings, target->profile, &lead->aim, error))
            return false;
        kernel_probe_attach(job->arena, target, &lead->aim);
        lead->feedback = settings->feedback ? feedback_create(job->arena, &lead->aim) : NULL;
    }
    return true;
}

void job_close(Job *job) {
    targets_close(&job->targets);
    arena_destroy(job->scratch);
    arena_destroy(job->arena);
}

static void count_case(Job *job, const Generated *generated, bool supported) {
    Statistics *statistics = &job->statistics;
    statistics->cases++;
    statistics->unsupported += !supported;
    FOR_EACH (node, generated->test_case.model.graph.nodes)
        if (supported && node->schema)
            job->operator_counts[node->schema->op_index]++;
    statistics->cpu_seconds = statistics->backend_cpu_seconds = 0;
    FOR_EACH (target, job->targets) {
        Usage usage = backend_usage(target->backend);
        statistics->cpu_seconds += usage.worker_seconds;
        statistics->backend_cpu_seconds += usage.runtime_seconds;
    }
    FOR_EACH (evaluation, generated->evaluations) {
        FOR_EACH (output, (*evaluation)->outputs)
            tightness_add(&statistics->tightness[(*output)->type], allowed_tightness(*output));
    }
}

static bool follow_up(Job *job, Lead *lead, const Generated *generated, Trial *trial,
                      const Outcome *outcome, Error *error) {
    Investigation *investigation = &job->investigation;
    investigation->familiar_ops = (Names){0};
    investigation->may_reexamine =
        investigation->reexamined_seconds < REEXAMINING_SHARE * (wall_seconds() - job->start);
    if (verdict_is_finding(outcome->verdict) && !investigate(investigation, trial, outcome, error))
        return false;
    bool refused_by_lead = outcome->verdict == VERDICT_UNSUPPORTED &&
                           lead == &job->leads[outcome->setting.target - job->targets.items];
    if (lead->feedback && (refused_by_lead || investigation->familiar_ops.count))
        feedback_note_waste(lead->feedback, generated, investigation->familiar_ops);
    return true;
}

bool job_run_case(Job *job, Choices *choices, Error *error) {
    arena_reset(job->scratch);
    size_t leader = choose_below(choices, job->targets.count);
    Lead *lead = &job->leads[leader];
    Generated generated;
    if (!generate(job->scratch, &lead->aim, choices, &generated))
        return FAIL(error, "no case can be made for '%s' from these operators, types and opsets",
                    job->targets.items[leader].spec.text);
    Trial trial = trial_begin(job->scratch, &generated.test_case);
    for (size_t set = 0; set < generated.evaluations.count; set++)
        LIST_PUSH(job->scratch, trial.judgements,
                  (Judgement){lead->aim.profile, set, generated.evaluations.items[set]});
    bool sampled = trial.wants_fired = job->statistics.cases % FIRED_SAMPLING == 0;
    Outcomes outcomes;
    if (!trial_run_all(&trial, job->targets, &outcomes, error))
        return false;
    trial.wants_fired = false;
    count_case(job, &generated, outcomes_worst(outcomes, NULL)->verdict != VERDICT_UNSUPPORTED);
    Names fired = {0};
    FOR_EACH (outcome, outcomes) {
        fired =
            outcome->setting.target == &job->targets.items[leader] ? outcome->reply.fired : fired;
        FOR_EACH (name, outcome->reply.fired)
            if (!names_contain(job->fired, *name))
                LIST_PUSH(job->arena, job->fired, arena_string(job->arena, *name));
    }
    if (lead->feedback)
        feedback_note_case(lead->feedback, &generated, sampled ? &fired : NULL);
    FOR_EACH (target, job->targets)
        if (!follow_up(job, lead, &generated, &trial, outcomes_worst(outcomes, target), error))
            return false;
    return true;
}
