#include "campaign/regress.h"
#include "campaign/refresh.h"
#include "corpus/shipped.h"
#include "diagnosis/fault.h"
#include "model/onnx_file.h"
#include "support/processor.h"
#include "triage/archive.h"
#include "triage/identity.h"
#include "trial/baseline.h"

enum { FLAKY_RUNS = 12 };

static bool can_load(const Target *target, const Case *test_case) {
    int newest = target->capabilities->newest_opset;
    return !newest || opsets_default_version(test_case->model.opsets) <= newest;
}

static bool run_once(Trial *trial, const Target *target, const Target *other, bool hasty,
                     Outcomes *outcomes, Error *error) {
    Targets both = {0};
    LIST_PUSH(trial->arena, both, *target);
    if (other)
        LIST_PUSH(trial->arena, both, *other);
    return trial_run_all(trial, both, hasty, outcomes, error);
}

static bool shows_again(const Failure *failure, const Outcome *outcome) {
    return (failure->verdict == VERDICT_PORTABILITY ? outcome->verdict == VERDICT_PORTABILITY
                                                    : verdict_fails(outcome->verdict)) &&
           (string_equal(symptom_class(outcome->symptom), symptom_class(failure->symptom)) ||
            outcome->symptom == SYMPTOM_CRASH || failure->symptom == SYMPTOM_CRASH);
}

// A case that gets further and is wrong there says that this fault is gone. One that does not get
// as far says nothing, unless it may lawfully be refused.
static bool tells(const Failure *failure, const Outcome *outcome) {
    bool of_form =
        outcome->symptom == SYMPTOM_WRONG_SHAPE || outcome->symptom == SYMPTOM_WRONG_TYPE;
    if (of_form && !string_equal(symptom_class(failure->symptom), "error"))
        return false;
    return outcome->verdict == VERDICT_PASS || !reply_run(&outcome->reply, outcome->set).status;
}

static bool symptom_is_of_result(Symptom symptom) {
    return symptom == SYMPTOM_WRONG_VALUE || symptom == SYMPTOM_WRONG_SHAPE ||
           symptom == SYMPTOM_WRONG_TYPE;
}

static bool check_variant(Arena *arena, const Failure *failure, const Target *target,
                          const Target *other, FindingCheck *check, Error *error) {
    Case test_case;
    Level level = LEVEL_NONE;
    Error damage = {"it has no inputs"};
    if (!case_parse(arena, failure->model, &test_case, &damage) || !test_case.sets.count ||
        (failure->evidence.level &&
         !level_parse(arena, failure->evidence.level, &level, &damage))) {
        error_set(&check->obstacle, "its stored case is damaged: %s", damage.message);
        return true;
    }
    if (!can_load(target, &test_case) || target->levels[target->level_count - 1] < level)
        return true;
    Trial trial = trial_begin(arena, &test_case);
    int runs = failure->evidence.rate < 1 ? FLAKY_RUNS : 1, shown = 0;
    for (int run = 0; run < runs; run++) {
        Outcomes outcomes;
        // A known hang need not be waited out again.
        if (!run_once(&trial, target, other, failure->symptom == SYMPTOM_HANG, &outcomes, error))
            return false;
        bool shows = false;
        FOR_EACH (outcome, outcomes)
            shows |= shows_again(failure, outcome);
        shown += shows;
        FOR_EACH (outcome, outcomes) {
            const Target *own = outcome->setting.target;
            bool decisive = !level || outcome->setting.level == own->levels[own->level_count - 1];
            if (!shows && decisive && !tells(failure, outcome))
                error_set(&check->obstacle, "the backend could not run it: %s",
                          outcome_summary(arena, &test_case, outcome));
        }
    }
    // A wrong result that was proved is not gone because a domain file is missing.
    if (!shown && failure->verdict == VERDICT_BUG && symptom_is_of_result(failure->symptom) &&
        trial_evaluation(&trial, target->profile, 0)->status == NODE_BEYOND)
        error_set(&check->obstacle, "it could not be judged: %s",
                  trial_evaluation(&trial, target->profile, 0)->problem.message);
    bool shared = true;
    if (shown == runs && target->baseline &&
        !baseline_shares(&trial, (Setting){target, .hasty = failure->symptom == SYMPTOM_HANG},
                         other, (Ailment){failure->verdict, failure->symptom}, BASELINE_RUNS,
                         &shared, error))
        return false;
    check->worse |= !shared;
    check->applies = true;
    check->result = GREATER(check->result, shown == runs             ? CHECK_FAILS
                                           : shown || failure->flaky ? CHECK_FLAKY
                                                                     : CHECK_PASSES);
    return true;
}

// Another processor takes other kernels. A pass there shows a fix only if the build is a new one,
// and never that of a trade which that processor does not make.
static void doubt_other_processor(Arena *arena, const Finding *finding, const Target *target,
                                  const char *build, FindingCheck *check) {
    const char *here = processor_describe(arena), *there = NULL;
    bool saturation = finding_top(finding)->title_kind == TITLE_SATURATION;
    FOR_EACH (earlier, finding->checks) {
        if (earlier->result == CHECK_PASSES)
            continue;
        if (processors_are_alike(here, earlier->run->processor))
            return;
        if (string_equal(earlier->build, build) || (saturation && !target->capabilities->saturates))
            there = earlier->run->processor;
    }
    if (there)
        error_set(&check->obstacle, "it has failed only on another processor, %s", there);
}

bool finding_check(const Finding *finding, const Target *target, const Target *other,
                   const char *build, FindingCheck *check, Error *error) {
    Arena *arena = arena_create(MAX_CASE_BYTES);
    bool checked = true;
    *check = (FindingCheck){.result = CHECK_PASSES};
    for (size_t i = 0; checked && i < finding->variants.count &&
                       (target->baseline ? !check->worse : check->result != CHECK_FAILS);
         i++) {
        arena_reset(arena);
        checked =
            check_variant(arena, &finding->variants.items[i].failure, target, other, check, error);
    }
    if (check->result != CHECK_PASSES)
        *check->obstacle.message = 0;
    else if (check->applies)
        doubt_other_processor(arena, finding, target, build, check);
    check->applies &= !*check->obstacle.message;
    arena_destroy(arena);
    return checked || FAIL_IN(error, "finding %s", finding->id);
}

typedef struct {
    Arena *arena, *scratch;
    Findings findings;
    Checks checks;
    Regression result;
} Replay;

static bool check_findings(Replay *replay, const Target *target, const Target *other,
                           Error *error) {
    Arena *arena = replay->scratch;
    const char *backend = fault_backend(arena, &(Fault){{target}, {other}});
    const char *build = other ? targets_builds(arena, (Targets){(Target[]){*target, *other}, 2})
                              : target_build(arena, target);
    FOR_EACH (finding, replay->findings) {
        FindingCheck check;
        if (!string_equal(finding_top(finding)->backend, backend))
            continue;
        if (!finding_check(finding, target, other, build, &check, error))
            return false;
        if (check.worse)
            LIST_PUSH(replay->arena, replay->result.worse,
                      arena_string(replay->arena, finding->id));
        if (check.applies)
            LIST_PUSH(arena, replay->checks, (Check){finding->id, build, check.result});
        else if (*check.obstacle.message && finding->standing.state < STATE_FIXED)
            LIST_PUSH(replay->arena, replay->result.unchecked,
                      arena_format(replay->arena, "%s: %s", finding->id, check.obstacle.message));
    }
    return true;
}

static bool check_corpus(Replay *replay, const Target *target, Error *error) {
    Arena *arena = replay->scratch;
    const char *build = target_build(arena, target);
    for (const EmbeddedFile *file = SHIPPED_CASES; file->name; file++) {
        ArenaMark mark = arena_mark(arena);
        Case test_case;
        Outcomes outcomes;
        if (!case_parse(arena, file->content, &test_case, error))
            return false;
        Trial trial = trial_begin(arena, &test_case);
        if (!run_once(&trial, target, NULL, false, &outcomes, error))
            return false;
        const Outcome *worst = outcomes_worst(outcomes, NULL);
        Verdict verdict = worst->verdict;
        bool shared = true;
        if (verdict_fails(verdict) && target->baseline &&
            !baseline_shares(&trial, (Setting){target}, NULL, (Ailment){verdict, worst->symptom},
                             BASELINE_RUNS, &shared, error))
            return false;
        arena_rewind(arena, mark);
        if (!shared)
            LIST_PUSH(replay->arena, replay->result.worse_cases, file->name);
        if (verdict != VERDICT_UNSUPPORTED)
            LIST_PUSH(arena, replay->checks,
                      (Check){arena_format(arena, CORPUS_PREFIX "%s:%s", target->capabilities->name,
                                           file->name),
                              build, verdict_fails(verdict) ? CHECK_FAILS : CHECK_PASSES});
    }
    return true;
}

bool regress(Arena *arena, Store *store, Targets targets, RegressScope scope, Regression *result,
             Error *error) {
    Replay replay = {.arena = arena, .scratch = arena_create(MAX_CASE_BYTES)};
    Archive archive = {0};
    bool going = refresh_variants(store, targets, &replay.result.refreshed, error) &&
                 (scope == REGRESS_NOTHING ||
                  archive_read(store, replay.scratch, WITH_CASES, &archive, error));
    replay.findings = archive.findings;
    FOR_EACH (target, targets) {
        going = going && check_findings(&replay, target, NULL, error) &&
                (scope != REGRESS_ALL || check_corpus(&replay, target, error));
        for (const Target *other = targets.items; going && other < target; other++)
            going = check_findings(&replay, target, other, error);
    }
    *result = replay.result;
    result->checked = replay.checks.count;
    going = going && store_add_checks(store, replay.checks, error);
    arena_destroy(replay.scratch);
    return going;
}
