#include "campaign/refresh.h"

#include "diagnosis/diagnose.h"
#include "diagnosis/evidence.h"
#include "model/onnx_file.h"
#include "support/process.h"
#include "triage/archive.h"
#include "triage/identity.h"

// The outcome that fails as the stored one did, or NULL.
static const Outcome *same_outcome(Arena *arena, Outcomes outcomes, const Failure *stored) {
    FOR_EACH (outcome, outcomes) {
        Fault fault = fault_of(arena, outcome);
        if (outcome->verdict == stored->verdict && outcome->symptom &&
            string_equal(symptom_class(outcome->symptom), symptom_class(stored->symptom)) &&
            string_equal(fault_backend(arena, &fault), stored->backend))
            return outcome;
    }
    return NULL;
}

static Targets targets_of(Arena *arena, Targets targets, const Failure *failure) {
    Names names = names_split(arena, failure->backend, "+");
    Targets own = {0};
    FOR_EACH (target, targets)
        if (names_contain(names, target->capabilities->name))
            LIST_PUSH(arena, own, *target);
    // What an old failure is does not depend on whether another build has it too.
    FOR_EACH (target, own)
        target->baseline = NULL;
    return own;
}

static bool refresh_variant(Arena *arena, Store *store, Targets targets, const Variant *variant,
                            size_t *count, Error *error) {
    const Failure *stored = &variant->failure;
    Case test_case;
    Outcomes outcomes;
    Error damage;
    if (!case_parse(arena, stored->model, &test_case, &damage) || !test_case.sets.count)
        return true;
    Trial trial = trial_begin(arena, &test_case);
    if (!trial_run_all(&trial, targets_of(arena, targets, stored), true, &outcomes, error))
        return false;
    const Outcome *outcome = same_outcome(arena, outcomes, stored);
    if (!outcome)
        return true;
    Fault fault = fault_of(arena, outcome);
    Failure heir = failure_of(&fault, &trial);
    double rate = 0;
    if (!fault_confirm(&fault, &trial, &rate, error) ||
        (rate > 0 && !test_case.earlier.count &&
         !diagnose(&fault, &trial, outcome->set, effort_within(0), &heir, error)))
        return false;
    if (rate == 0 || fault.verdict == VERDICT_UNSUPPORTED || interrupted())
        return true;
    ++*count;
    return failure_add_evidence(&heir, &fault, &trial, rate, error) &&
           store_add_heir(store, arena, variant->stored_under, variant->key, &heir, error);
}

static bool has_untried(const Archive *archive) {
    FOR_EACH (finding, archive->findings)
        FOR_EACH (variant, finding->variants)
            if (variant->failure.untried)
                return true;
    return false;
}

bool refresh_variants(Store *store, Targets targets, size_t *count, Error *error) {
    Arena *arena = arena_create(UNLIMITED), *scratch = arena_create(MAX_CASE_BYTES);
    Archive archive;
    bool going =
        archive_read(store, arena, WITHOUT_CASES, &archive, error) &&
        (!has_untried(&archive) || archive_read(store, arena, WITH_CASES, &archive, error));
    FOR_EACH (finding, archive.findings) {
        FOR_EACH (variant, finding->variants) {
            arena_reset(scratch);
            going = going && (!variant->failure.untried ||
                              refresh_variant(scratch, store, targets, variant, count, error) ||
                              FAIL_IN(error, "finding %s", finding->id));
        }
    }
    arena_destroy(scratch);
    arena_destroy(arena);
    return going;
}
