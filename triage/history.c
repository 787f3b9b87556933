#include "triage/history.h"
#include "support/checked.h"

#include <string.h>

const char *const STATE_NAMES[STATE_COUNT] = {"new",   "regressed", "known",   "flaky",
                                              "fixed", "duplicate", "wont-fix"};

const char *check_result_name(CheckResult result) {
    return result == CHECK_PASSES ? "passes" : result == CHECK_FLAKY ? "flaky" : "fails";
}

static bool is_missing_shard(const RunRecord *run, const RunRecord *first_of_night) {
    bool has_sibling = false;
    for (const RunRecord *other = first_of_night; run->shard_count > 1 && other < run; other++) {
        if (!string_equal(other->seed, run->seed) || other->shard_count != run->shard_count)
            continue;
        if (other->shard == run->shard)
            return false;
        has_sibling = true;
    }
    return has_sibling;
}

size_t assign_nights(RunRecords runs) {
    size_t night = 0;
    const RunRecord *first = NULL;
    const char *end = "";
    FOR_EACH (run, runs) {
        // The others try old releases, or other cases, and say nothing of today's state.
        if (!string_equal(run->kind, "fuzz") && !string_equal(run->kind, "regress"))
            continue;
        if (!first || (strcmp(run->started, end) >= 0 && !is_missing_shard(run, first))) {
            night++;
            first = run;
        }
        run->night = night;
        end = strcmp(run->updated, end) > 0 ? run->updated : end;
    }
    return night;
}

static State next_state(State state, bool has_failed, CheckResult result) {
    if (result == CHECK_FLAKY)
        return STATE_FLAKY;
    if (result == CHECK_PASSES)
        return STATE_FIXED;
    return state == STATE_FIXED ? STATE_REGRESSED : has_failed ? STATE_KNOWN : STATE_NEW;
}

Standing standing_from(Checks checks) {
    Standing standing = {STATE_KNOWN};
    bool has_failed = false;
    for (size_t i = 0; i < checks.count;) {
        size_t night = checks.items[i].run->night;
        CheckResult worst = CHECK_PASSES;
        for (; i < checks.count &&
               (checks.items[i].run->night == night || !checks.items[i].run->night);
             i++) {
            const Check *check = &checks.items[i];
            if (!check->run->night || check->result == CHECK_PASSES)
                continue;
            worst = GREATER(worst, check->result);
            standing.first_seen = standing.first_seen ? standing.first_seen : check->run->started;
            standing.last_seen = check->run->updated;
        }
        State state = night ? next_state(standing.state, has_failed, worst) : standing.state;
        standing.since = state == standing.state ? standing.since : night;
        standing.state = state;
        has_failed |= worst == CHECK_FAILS;
    }
    return standing;
}
