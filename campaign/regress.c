#include "campaign/regress.h"
#include "corpus/shipped.h"
#include "diagnosis/fault.h"
#include "model/onnx_file.h"

enum { FLAKY_RUNS = 12 };

static bool can_load(const Target *target, const Case *test_case) {
    int newest = target->capabilities->newest_opset;
    return !newest || opsets_default_version(test_case->model.opsets) <= newest;
}

static bool worst_of_one_run(Trial *trial, const Target *target, const Target *other, bool hasty,
                             Outcome *worst, Error *error) {
    Target both[] = {*target, *(other ? other : target)};
    Outcomes outcomes;
    if (!trial_run_all(trial, (Targets){both, other ? 2 : 1}, hasty, &outcomes, error))
        return false;
    *worst = *outcomes_worst(outcomes, NULL);
    return true;
}

static bool check_variant(Arena *arena, const Sighting *sighting, const Target *target,
                          const Target *other, bool *applies, CheckResult *result, Error *error) {
    Case test_case;
    Level level = LEVEL_NONE;
    if (!case_parse(arena, sighting->model, &test_case, error) ||
        (sighting->evidence.level && !level_parse(arena, sighting->evidence.level, &level, error)))
        return false;
    if (!test_case.sets.count || !can_load(target, &test_case) ||
        target->levels[target->level_count - 1] < level)
        return true;
    Trial trial = trial_begin(arena, &test_case);
    int runs = sighting->evidence.rate < 1 ? FLAKY_RUNS : 1, shown = 0;
    for (int run = 0; run < runs; run++) {
        Outcome outcome;
        // A known hang need not be waited out again.
        if (!worst_of_one_run(&trial, target, other, string_equal(sighting->symptom, "hang"),
                              &outcome, error))
            return false;
        // A case that now meets another fault says that this one is gone.
        shown +=
            (sighting->flaky ? verdict_fails(outcome.verdict)
                             : string_equal(verdict_name(outcome.verdict), sighting->verdict)) &&
            (string_equal(symptom_class(symptom_name(outcome.symptom)),
                          symptom_class(sighting->symptom)) ||
             outcome.symptom == SYMPTOM_CRASH || string_equal(sighting->symptom, "crash"));
    }
    *applies = true;
    *result = GREATER(*result, shown == runs              ? CHECK_FAILS
                               : shown || sighting->flaky ? CHECK_FLAKY
                                                          : CHECK_PASSES);
    return true;
}

bool finding_check(const Finding *finding, const Target *target, const Target *other, bool *applies,
                   CheckResult *result, Error *error) {
    Arena *arena = arena_create(MAX_CASE_BYTES);
    bool checked = true;
    *applies = false;
    *result = CHECK_PASSES;
    for (size_t i = 0; checked && i < finding->variants.count && *result != CHECK_FAILS; i++) {
        arena_reset(arena);
        checked = check_variant(arena, &finding->variants.items[i].sighting, target, other, applies,
                                result, error);
    }
    arena_destroy(arena);
    return checked || FAIL_IN(error, "finding %s", finding->id);
}

static bool check_findings(Arena *arena, Findings findings, const Target *target,
                           const Target *other, Checks *checks, Error *error) {
    const char *backend = fault_backend(arena, &(Fault){{target}, {other}});
    const char *build = other ? targets_builds(arena, (Targets){(Target[]){*target, *other}, 2})
                              : target_build(arena, target);
    FOR_EACH (finding, findings) {
        bool applies = false;
        CheckResult result = CHECK_PASSES;
        if (string_equal(finding_smallest(finding)->backend, backend) &&
            !finding_check(finding, target, other, &applies, &result, error))
            return false;
        if (applies)
            LIST_PUSH(arena, *checks, (Check){finding->id, build, result});
    }
    return true;
}

static bool check_corpus(Arena *arena, const Target *target, Checks *checks, Error *error) {
    const char *build = target_build(arena, target);
    for (const EmbeddedFile *file = SHIPPED_CASES; file->name; file++) {
        ArenaMark mark = arena_mark(arena);
        Case test_case;
        Outcome outcome;
        if (!case_parse(arena, file->content, &test_case, error))
            return false;
        Trial trial = trial_begin(arena, &test_case);
        if (!worst_of_one_run(&trial, target, NULL, false, &outcome, error))
            return false;
        arena_rewind(arena, mark);
        if (outcome.verdict != VERDICT_UNSUPPORTED)
            LIST_PUSH(arena, *checks,
                      (Check){arena_format(arena, CORPUS_PREFIX "%s:%s", target->capabilities->name,
                                           file->name),
                              build, verdict_fails(outcome.verdict) ? CHECK_FAILS : CHECK_PASSES});
    }
    return true;
}

bool regress(Store *store, Targets targets, RegressScope scope, size_t *checked, Error *error) {
    Arena *arena = arena_create(MAX_CASE_BYTES);
    Archive archive = {0};
    Checks checks = {0};
    bool going =
        scope == REGRESS_NOTHING || archive_read(store, arena, WITH_CASES, &archive, error);
    FOR_EACH (target, targets) {
        going = going && check_findings(arena, archive.findings, target, NULL, &checks, error) &&
                (scope != REGRESS_ALL || check_corpus(arena, target, &checks, error));
        for (const Target *other = targets.items; going && other < target; other++)
            going = check_findings(arena, archive.findings, target, other, &checks, error);
    }
    *checked = checks.count;
    going = going && store_add_checks(store, checks, error);
    arena_destroy(arena);
    return going;
}
