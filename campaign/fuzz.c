#include "campaign/fuzz.h"

#include "campaign/hangs.h"
#include "campaign/unfinished.h"
#include "support/clock.h"
#include "support/process.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { FLUSH_SECONDS = 10, WATCH_MICROSECONDS = 50000 };

typedef struct {
    Arena *arena;
    const Settings *settings;
    const Observer *observer;
    Ledger *ledger;
    Reach *reach; // NULL if coverage is off
    Hangs *hangs;
    double start, deadline; // the latter is 0 if there is none
    atomic_uint_fast64_t next_case;
    atomic_size_t running;
    atomic_bool failed;
    pthread_mutex_t lock; // guards the rest, the arena, and calls of the observer
    Statistics *by_job;
    Coverage coverage;
    RunRecord run;
    Regression regression;
    Error *error;
} Campaign;

typedef struct {
    Campaign *campaign;
    size_t index;
    pthread_t thread;
} Runner;

static void note_failure(Campaign *campaign, const Error *error) {
    if (!interrupted() && !atomic_exchange(&campaign->failed, true))
        *campaign->error = *error;
}

// They get up to half of the budget.
static bool run_kept_cases(Campaign *campaign, Job *job, Error *error) {
    const Settings *settings = campaign->settings;
    uint64_t most = settings->cases ? settings->cases / settings->jobs : UINT64_MAX;
    for (uint64_t done = 0; job->reach && done < most && !interrupted() && !campaign->failed;
         done++) {
        bool late =
            settings->seconds > 0 && wall_seconds() > campaign->start + settings->seconds / 2;
        const KeptCase *kept = late ? NULL : reach_take_stored(campaign->reach);
        if (!kept)
            break;
        if (!job_run_kept(job, kept, error))
            return false;
    }
    return true;
}

static bool run_cases(Campaign *campaign, Job *job, Statistics *published, Error *error) {
    const Settings *settings = campaign->settings;
    double deadline = job->investigation.deadline = campaign->deadline;
    // libFuzzer keeps the bytes of a failing case, and only their own job has them.
    job->investigation.hand_over = job->mutator ? NULL : hangs_take;
    job->investigation.context = campaign->hangs;
    if (!run_kept_cases(campaign, job, error))
        return false;
    while (!interrupted() && !campaign->failed && (deadline == 0 || wall_seconds() < deadline)) {
        uint64_t turn = campaign->next_case++;
        if (settings->cases && turn >= settings->cases)
            break;
        Choices choices =
            choices_from_seed(settings->seed, turn * settings->shard_count + settings->shard);
        if (!job_run_case(job, choices, error))
            return false;
        pthread_mutex_lock(&campaign->lock);
        *published = job->statistics;
        pthread_mutex_unlock(&campaign->lock);
    }
    return true;
}

static void *run_job(void *argument) {
    Runner *runner = argument;
    Campaign *campaign = runner->campaign;
    Job job;
    Error error;
    bool opened = job_open(&job, campaign->settings, campaign->ledger, campaign->reach, &error);
    if (!opened || !run_cases(campaign, &job, &campaign->by_job[runner->index], &error))
        note_failure(campaign, &error);
    pthread_mutex_lock(&campaign->lock);
    coverage_add(campaign->arena, &campaign->coverage, &job.coverage);
    pthread_mutex_unlock(&campaign->lock);
    job_close(&job);
    campaign->running--;
    return NULL;
}

static void announce(void *context, const char *id, State state, const Failure *failure) {
    Campaign *campaign = context;
    pthread_mutex_lock(&campaign->lock);
    campaign->observer->announce(campaign->observer->context, id, state, failure);
    pthread_mutex_unlock(&campaign->lock);
}

static Statistics report_progress(Campaign *campaign) {
    Statistics total = {.seconds = wall_seconds() - campaign->start,
                        .cpu_seconds = cpu_seconds(),
                        .blocks = campaign->reach ? reach_blocks(campaign->reach) : 0,
                        .findings = ledger_tally(campaign->ledger)};
    pthread_mutex_lock(&campaign->lock);
    for (size_t job = 0; job < campaign->settings->jobs; job++) {
        const Statistics *part = &campaign->by_job[job];
        total.cases += part->cases;
        total.inconclusive += part->inconclusive;
        total.shared += part->shared;
        total.replayed += part->replayed;
        total.unsupported += part->unsupported;
        total.cpu_seconds += part->cpu_seconds;
        total.backend_cpu_seconds += part->backend_cpu_seconds;
        for (size_t type = 0; type < TYPE_COUNT; type++)
            tightness_add(&total.tightness[type], part->tightness[type]);
    }
    if (campaign->running)
        campaign->observer->progress(campaign->observer->context, &total);
    pthread_mutex_unlock(&campaign->lock);
    return total;
}

static bool flush(Campaign *campaign, const Statistics *statistics, Error *error) {
    campaign->run.cases = statistics->cases;
    campaign->run.cpu_seconds = statistics->cpu_seconds;
    campaign->run.tight_share = statistics_tight_share(statistics);
    KeptCases added = {0}, spent = {0};
    if (campaign->reach)
        reach_changes(campaign->reach, &added, &spent);
    return ledger_flush(campaign->ledger, &campaign->run, error) &&
           ledger_change_kept(campaign->ledger, added, spent, error);
}

static void run_jobs(Campaign *campaign, Runner *runners) {
    size_t count = 0;
    Error error = {"cannot start a thread for each job"};
    campaign->hangs = hangs_create(campaign->settings, campaign->ledger, campaign->deadline);
    for (; count < campaign->settings->jobs && !campaign->failed; count++) {
        runners[count] = (Runner){campaign, count};
        campaign->running++;
        if (pthread_create(&runners[count].thread, NULL, run_job, &runners[count]) != 0) {
            campaign->running--;
            note_failure(campaign, &error);
            break;
        }
    }
    for (double flushed = wall_seconds(); campaign->running; usleep(WATCH_MICROSECONDS)) {
        Statistics statistics = report_progress(campaign);
        if (wall_seconds() < flushed + FLUSH_SECONDS)
            continue;
        flushed = wall_seconds();
        if (!flush(campaign, &statistics, &error))
            note_failure(campaign, &error);
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(runners[i].thread, NULL);
    if (!hangs_finish(campaign->hangs, campaign->by_job, &error))
        note_failure(campaign, &error);
}

static bool is_aimed(const Settings *settings) {
    return settings->ops.count || settings->passes.count || settings->domains.count ||
           settings->motif_names.count || settings->types != REAL_TYPES ||
           settings->oldest_opset != OLDEST_OPSET ||
           settings->newest_opset != (uint64_t)NEWEST_OPSET;
}

// An aimed run is asked for certain cases, so it does not replay those of earlier runs.
static bool begin_reach(Campaign *campaign, Store *store, Targets targets, Error *error) {
    Names backends = {0};
    KeptCases stored = {0};
    FOR_EACH (target, targets)
        names_add_once(campaign->arena, &backends, target->capabilities->name);
    FOR_EACH (backend, backends)
        if (!is_aimed(campaign->settings) &&
            !store_read_kept(store, campaign->arena, *backend, &stored, error))
            return false;
    campaign->reach = reach_create(targets.count, stored);
    return true;
}

static bool begin_run(Campaign *campaign, Store **store, Error *error) {
    const Settings *settings = campaign->settings;
    Arena *arena = campaign->arena;
    Targets targets;
    if (!targets_open(arena, &settings->targets, &targets, error))
        return false;
    campaign->run = (RunRecord){"fuzz", targets_builds(arena, targets),
                                arena_format(arena, "%" PRIu64, settings->seed), settings->shard,
                                settings->shard_count};
    bool begun = store_open(settings->store, STORE_CREATE, store, error) &&
                 store_begin_run(*store, &campaign->run, error);
    if (begun)
        campaign->observer->started(campaign->observer->context, targets);
    begun =
        begun && regress(arena, *store, targets, settings->regress, &campaign->regression, error);
    if (begun && settings_coverage(settings) != COVERAGE_OFF)
        begun = begin_reach(campaign, *store, targets, error);
    targets_close(&targets);
    return begun;
}

static bool may_fail_run(const Settings *settings, const Finding *finding) {
    return settings->failing <= VERDICT_PORTABILITY ||
           finding_top(finding)->verdict != VERDICT_PORTABILITY;
}

// Against a baseline it does not matter whether the store knew of a finding.
static bool is_worse(const Settings *settings, const FuzzResult *result) {
    FOR_EACH (finding, result->findings)
        if (finding_is_open(finding) && finding->standing.state != STATE_FLAKY &&
            may_fail_run(settings, finding))
            return true;
    return result->regression.worse_cases.count;
}

static bool run_campaign(Campaign *campaign, Store *store, FuzzResult *result, Error *error) {
    Arena *arena = campaign->arena;
    const Settings *settings = campaign->settings;
    Archive archive;
    if (!archive_read(store, arena, WITHOUT_CASES, &archive, error))
        return false;
    campaign->ledger = ledger_create(store, &archive, announce, campaign);
    Names finished = {0};
    if (settings->regress != REGRESS_NOTHING &&
        !finish_earlier_failures(arena, settings, campaign->ledger, archive.runs, &finished, error))
        return false;
    // The budget is for fuzzing, however long the stored findings took to replay.
    campaign->start = wall_seconds();
    if (settings->seconds > 0) {
        campaign->deadline = campaign->start + settings->seconds;
        interrupt_after(settings->seconds + INTERRUPT_GRACE);
    }
    run_jobs(campaign, NEW_ARRAY(arena, Runner, settings->jobs));
    *result = (FuzzResult){report_progress(campaign), campaign->coverage.fired};
    names_sort(result->fired);
    bool left_novel = false;
    UnfinishedCases unfinished = ledger_unfinished(campaign->ledger, &left_novel);
    result->unfinished = unfinished.count;
    result->gaps = campaign->coverage.gaps.list.count;
    FOR_EACH (gap, campaign->coverage.gaps.list)
        if ((*gap)->is_new)
            LIST_PUSH(arena, result->declined, (*gap)->example);
    result->regression = campaign->regression;
    result->kept = campaign->reach ? reach_cases(campaign->reach, arena) : (KeptCases){0};
    json_t *details = coverage_json(&campaign->coverage);
    if (result->statistics.blocks)
        json_object_set_new(details, "blocks", json_integer((json_int_t)result->statistics.blocks));
    if (unfinished.count || finished.count)
        json_object_update_new(details,
                               json_pack("{so so}", "unfinished", unfinished_json(unfinished),
                                         "finished", json_texts(finished)));
    campaign->run.details = json_finish(arena, details);
    Error unwritten;
    if (!flush(campaign, &result->statistics, campaign->failed ? &unwritten : error) ||
        campaign->failed || !run_conclude(arena, store, settings, &archive, &result->failed, error))
        return false;
    result->failed = (result->failed && !settings->targets.baseline) || left_novel;
    result->failed |= settings->failing <= VERDICT_INCONCLUSIVE && result->statistics.inconclusive;
    FOR_EACH (finding, archive.findings)
        if (ledger_has_seen(campaign->ledger, finding->id) ||
            (settings->targets.baseline ? names_contain(campaign->regression.worse, finding->id)
                                        : finding_changed_in(finding, store)))
            LIST_PUSH(arena, result->findings, *finding);
    result->failed |= settings->targets.baseline && is_worse(settings, result);
    return true;
}

bool fuzz(Arena *arena, const Settings *settings, const Observer *observer, FuzzResult *result,
          Error *error) {
    Campaign campaign = {arena,
                         settings,
                         observer,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .by_job = NEW_ARRAY(arena, Statistics, settings->jobs),
                         .error = error};
    Store *store = NULL;
    bool done =
        begin_run(&campaign, &store, error) && run_campaign(&campaign, store, result, error);
    ledger_destroy(campaign.ledger);
    reach_destroy(campaign.reach);
    store_close(store);
    return done;
}

bool run_conclude(Arena *arena, Store *store, const Settings *settings, Archive *archive,
                  bool *failed, Error *error) {
    if (!archive_read(store, arena, WITHOUT_CASES, archive, error) ||
        (settings->has_file &&
         !suppressions_apply(settings->suppressions, store, archive->findings, error)))
        return false;
    *failed = false;
    FOR_EACH (finding, archive->findings)
        *failed |= finding_needs_attention(finding) && finding_changed_in(finding, store) &&
                   may_fail_run(settings, finding);
    FOR_EACH (corpus_case, archive->corpus_cases)
        *failed |= corpus_case->standing.state == STATE_REGRESSED &&
                   finding_changed_in(corpus_case, store);
    return true;
}
