#include "campaign/job.h"
#include "guidance/kernel_probe.h"
#include "guidance/motif_survey.h"
#include "support/clock.h"

#define CASE_BYTES ((size_t)1 << 30)
#define REEXAMINING_SHARE 0.04

enum { RULE_SAMPLING = 2 * FIRED_SAMPLING };
// Only 3 in 100 failing cases fail without the optimizer alone, and their kernels fail in other
// cases too.
enum { EVERY_LEVEL_PERCENT = 15 };

bool job_open(Job *job, const Settings *settings, Ledger *ledger, Reach *reach, Error *error) {
    *job = (Job){arena_create(UNLIMITED), arena_create(CASE_BYTES), .investigation = {ledger},
                 .start = wall_seconds()};
    TargetChoice choice = settings->targets;
    choice.limits.watches_blocks = reach;
    if (!targets_open(job->arena, &choice, &job->targets, error))
        return false;
    job->leads = NEW_ARRAY(job->arena, Lead, job->targets.count);
    for (size_t i = 0; i < job->targets.count; i++) {
        const Target *target = &job->targets.items[i];
        Lead *lead = &job->leads[i];
        if (!settings_aim(job->arena, settings, target->profile, target->capabilities->domains,
                          &lead->aim, error))
            return false;
        kernel_probe_attach(job->arena, target, settings->feedback, &job->coverage.gaps,
                            &lead->aim);
        coverage_note_target(job->arena, &job->coverage, target);
        if (settings->passes.count &&
            !aim_at_passes(job->arena, target, settings->passes, &lead->aim, error))
            return false;
        job->reach = target->capabilities->blocks ? reach : job->reach;
        if (settings_coverage(settings) == COVERAGE_ON && !settings->libfuzzer &&
            !lead->aim.motifs_first)
            mutation_begin(&lead->mutation, &lead->aim);
        // libFuzzer needs the same bytes to give the same case, so it does all the steering.
        if (settings->feedback && !settings->libfuzzer) {
            lead->feedback = feedback_create(job->arena, &lead->aim);
            lead->avoidance = avoidance_attach(job->arena, &lead->aim);
        }
    }
    return !settings->libfuzzer || mutator_start(job->arena, settings->store, settings->seed,
                                                 settings->shard, &job->mutator, error);
}

void job_close(Job *job) {
    mutator_stop(job->mutator);
    for (size_t i = 0; job->leads && i < job->targets.count; i++)
        mutation_end(&job->leads[i].mutation);
    targets_close(&job->targets);
    arena_destroy(job->scratch);
    arena_destroy(job->arena);
}

void job_count_time(Job *job) {
    Statistics *statistics = &job->statistics;
    statistics->cpu_seconds = statistics->backend_cpu_seconds = 0;
    FOR_EACH (target, job->targets) {
        Usage usage = backend_usage(target->backend);
        statistics->cpu_seconds += usage.worker_seconds;
        statistics->backend_cpu_seconds += usage.runtime_seconds;
    }
}

static void count_case(Job *job, const Generated *generated, const Outcome *worst) {
    bool supported = worst->verdict != VERDICT_UNSUPPORTED;
    Statistics *statistics = &job->statistics;
    statistics->cases++;
    statistics->unsupported += !supported;
    statistics->inconclusive += worst->verdict == VERDICT_INCONCLUSIVE ||
                                (worst->verdict == VERDICT_PASS && worst->blurred);
    FOR_EACH (node, generated->nodes)
        job->coverage.nodes[node->schema->op_index] += supported;
    job_count_time(job);
    FOR_EACH (evaluation, generated->evaluations) {
        FOR_EACH (output, (*evaluation)->outputs)
            tightness_add(&statistics->tightness[(*output)->type], allowed_tightness(*output));
    }
}

static bool follow_up(Job *job, const Generated *generated, Trial *trial, const Outcome *outcome,
                      bool leads, Error *error) {
    Investigation *investigation = &job->investigation;
    investigation->met = NULL;
    investigation->recorded = NULL;
    investigation->shared = false;
    investigation->may_reexamine =
        investigation->reexamined_seconds < REEXAMINING_SHARE * (wall_seconds() - job->start);
    if (verdict_is_finding(outcome->verdict) && !investigate(investigation, trial, outcome, error))
        return false;
    const Lead *lead = &job->leads[outcome->setting.target - job->targets.items];
    const Likeness *met = investigation->met;
    job->statistics.shared += investigation->shared;
    if (met && met->culprit)
        coverage_note_culprit(job->arena, &job->coverage, outcome->setting.target, met->culprit);
    if (lead->feedback && met)
        avoidance_note_hit(lead->avoidance, met);
    if (lead->feedback && leads &&
        (outcome->verdict == VERDICT_UNSUPPORTED || investigation->shared ||
         (met && !met->lone_node)))
        feedback_note_waste(lead->feedback, generated);
    return !job->mutator || !investigation->recorded ||
           mutator_keep_crash(job->mutator, job->scratch, investigation->recorded, trial->test_case,
                              error);
}

// The code that logs the passes is none that a kept case would reach, so it runs unwatched.
static bool ask_fired(Trial *trial, Outcomes outcomes, Error *error) {
    trial->wants_fired = true;
    FOR_EACH (outcome, outcomes) {
        if (outcome->reply.status >= STATUS_CRASH ||
            !outcome->setting.target->capabilities->passes.count)
            continue;
        Request request = trial_request(trial, outcome->setting);
        request.wants_fired = true;
        Reply reply;
        if (!target_run(outcome->setting.target, trial->arena, &request, &reply, error))
            return false;
        outcome->reply.fired = reply.fired;
    }
    return true;
}

static bool note_reach(Job *job, size_t leader, const Generated *generated, Trial *trial,
                       Outcomes outcomes, Error *error) {
    Names fired = {0};
    FOR_EACH (outcome, outcomes) {
        fired =
            outcome->setting.target == &job->targets.items[leader] ? outcome->reply.fired : fired;
        if (!coverage_note_passes(job->arena, &job->coverage, trial, outcome,
                                  job->statistics.cases % RULE_SAMPLING == 0, error))
            return false;
    }
    size_t blocks = job->reach ? reach_note(job->reach, trial, job->targets, outcomes, NULL) : 0;
    Lead *lead = &job->leads[leader];
    if (blocks && lead->mutation.aim && lead->feedback)
        feedback_note_blocks(lead->feedback, generated, blocks);
    // A known failure would only be met again.
    if (blocks && lead->mutation.aim && outcomes_worst(outcomes, NULL)->verdict == VERDICT_PASS)
        mutation_add(&lead->mutation, job->scratch, &trial->test_case->model.graph,
                     generated->evaluations.items[0]);
    if (job->leads[leader].feedback)
        feedback_note_case(job->leads[leader].feedback, generated,
                           trial->wants_fired ? &fired : NULL);
    return !job->mutator || mutator_report(job->mutator, generated, outcomes, error);
}

static bool note_refusal(Job *job, Trial *trial, const Outcome *outcome, Error *error) {
    const Target *baseline = outcome->setting.target->baseline;
    Outcomes before;
    if (baseline && !trial_run_all(trial, (Targets){(Target *)baseline, 1}, true, &before, error))
        return false;
    gaps_note_refusal(job->arena, job->scratch, &job->coverage.gaps, outcome,
                      baseline && outcomes_worst(before, NULL)->verdict == VERDICT_PASS);
    return true;
}

bool job_run_case(Job *job, Choices choices, Error *error) {
    arena_reset(job->scratch);
    if (job->mutator && !mutator_next(job->mutator, job->scratch, &choices, error))
        return false;
    size_t leader = choose_below(&choices, job->targets.count);
    const Aim *aim = &job->leads[leader].aim;
    Generated generated;
    double start = wall_seconds();
    if (!generate(job->scratch, aim, &choices, &generated))
        return FAIL(error, "no case can be made for '%s' from these operators, types and opsets",
                    job->targets.items[leader].spec.text);
    Trial trial = trial_begin(job->scratch, &generated.test_case);
    for (size_t set = 0; set < generated.evaluations.count; set++)
        LIST_PUSH(job->scratch, trial.judgements,
                  (Judgement){aim->profile, set, generated.evaluations.items[set]});
    trial.work_seconds = wall_seconds() - start;
    trial.sparing = !job->mutator && !choose_percent(&choices, EVERY_LEVEL_PERCENT);
    trial.wants_edges = job->mutator;
    bool samples_passes = job->mutator || job->statistics.cases % FIRED_SAMPLING == 0;
    trial.wants_fired = samples_passes && (job->mutator || !job->reach);
    Outcomes outcomes;
    trial.wants_blocks = job->reach;
    if (!trial_run_all(&trial, job->targets, true, &outcomes, error))
        return false;
    trial.wants_blocks = trial.sparing = false;
    if (samples_passes && !trial.wants_fired && !ask_fired(&trial, outcomes, error))
        return false;
    if (!note_reach(job, leader, &generated, &trial, outcomes, error))
        return false;
    trial.wants_fired = trial.wants_edges = false;
    count_case(job, &generated, outcomes_worst(outcomes, NULL));
    FOR_EACH (target, job->targets) {
        const Outcome *worst = outcomes_worst(outcomes, target);
        if (worst->verdict == VERDICT_UNSUPPORTED && !generated.evaluations.items[0]->excuse &&
            !note_refusal(job, &trial, worst, error))
            return false;
    }
    for (size_t i = 0; i < job->targets.count; i++)
        if (!follow_up(job, &generated, &trial, outcomes_worst(outcomes, &job->targets.items[i]),
                       i == leader, error))
            return false;
    return true;
}

static bool investigate_all(Job *job, Trial *trial, Outcomes outcomes, Error *error) {
    FOR_EACH (target, job->targets) {
        const Outcome *worst = outcomes_worst(outcomes, target);
        job->investigation.may_reexamine = false;
        if (verdict_is_finding(worst->verdict) &&
            !investigate(&job->investigation, trial, worst, error))
            return false;
    }
    return true;
}

bool job_run_kept(Job *job, const KeptCase *kept, Error *error) {
    arena_reset(job->scratch);
    Case test_case;
    Outcomes outcomes;
    Error damage;
    if (!case_parse(job->scratch, kept->model, &test_case, &damage) || !test_case.sets.count)
        return true;
    Trial trial = trial_begin(job->scratch, &test_case);
    trial.wants_blocks = true;
    if (!trial_run_all(&trial, job->targets, true, &outcomes, error))
        return false;
    trial.wants_blocks = false;
    if (reach_note(job->reach, &trial, job->targets, outcomes, kept) && job->leads->mutation.aim &&
        outcomes_worst(outcomes, NULL)->verdict == VERDICT_PASS)
        mutation_add(&job->leads->mutation, job->scratch, &test_case.model.graph,
                     trial_evaluation(&trial, job->leads->aim.profile, 0));
    job->statistics.replayed++;
    return investigate_all(job, &trial, outcomes, error);
}

bool job_take_up(Job *job, Unfinished failure, bool hasty, bool *ran, Error *error) {
    arena_reset(job->scratch);
    Case test_case;
    Outcomes outcomes;
    Error damage;
    *ran = false;
    FOR_EACH (target, job->targets)
        *ran |= string_equal(target->capabilities->name, failure.backend);
    if (!*ran || !case_parse(job->scratch, failure.model, &test_case, &damage) ||
        !test_case.sets.count)
        return true;
    Trial trial = trial_begin(job->scratch, &test_case);
    return trial_run_all(&trial, job->targets, hasty, &outcomes, error) &&
           investigate_all(job, &trial, outcomes, error);
}
