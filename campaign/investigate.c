#include "campaign/investigate.h"

#include "campaign/evidence.h"
#include "campaign/shrink.h"
#include "support/clock.h"
#include "support/process.h"

enum { SHRINK_SECONDS = 20, OVERTIME_SECONDS = 3 };

static bool shrink_within(const Investigation *investigation, const Fault *fault, bool nodes_only,
                          Trial *trial, size_t set, Error *error) {
    double deadline = wall_seconds() + SHRINK_SECONDS;
    if (investigation->deadline > 0)
        deadline = LESSER(deadline, investigation->deadline + OVERTIME_SECONDS);
    // The culprit is free to change, since a pass that only prepares the way is then cut out.
    Shrinking shrinking = {fault, .nodes_only = nodes_only, .deadline = deadline};
    Case *smaller = NEW(trial->arena, Case);
    if (!shrink(trial->arena, trial->test_case, set, &shrinking, smaller, error))
        return false;
    *trial = trial_begin(trial->arena, smaller);
    return true;
}

static bool record(Investigation *investigation, const Fault *fault, Trial *trial, const char *clue,
                   double rate, Error *error) {
    Sighting sighting = sighting_of(trial->arena, fault, trial->test_case);
    sighting.clue = clue;
    sighting.flaky = rate == 0;
    // An interrupt cuts the evidence short, and must not lose the finding.
    return (sighting_add_evidence(&sighting, fault, trial, rate, error) || interrupted()) &&
           ledger_record(investigation->ledger, trial->arena, &sighting, error);
}

static bool examine(Investigation *investigation, Fault fault, Trial trial, size_t set,
                    const char *clue, Error *error) {
    double rate = 0;
    if (!fault_confirm(&fault, &trial, &rate, error))
        return false;
    if (rate == 0) {
        // An earlier case may have damaged the process. A hang that does not recur was the
        // machine's.
        fault.culprit = NULL;
        return fault.symptom == SYMPTOM_HANG || record(investigation, &fault, &trial, "", 0, error);
    }
    // Lower levels were tried for the clue; the minimal case may need a higher one, or fail at all.
    Level lowest = fault.setting.level;
    Fault blamed = fault;
    if (lowest != LEVEL_NONE)
        fault.setting.level = fault.setting.target->levels[fault.setting.target->level_count - 1];
    bool shows = true;
    if (fault.setting.level != lowest && !fault_shows(&fault, &trial, (Names){0}, &shows, error))
        return false;
    fault.setting.level = shows ? fault.setting.level : lowest;
    for (int stage = 0; stage < 2 && !interrupted(); stage++) {
        if (!shrink_within(investigation, &fault, stage == 0, &trial, stage ? 0 : set, error))
            return false;
        Fault again = fault;
        if (fault.symptom != SYMPTOM_HANG && !fault_blame(&again, &trial, error)) {
            if (!interrupted())
                return false;
            break;
        }
        blamed = again;
        Sighting sighting = sighting_of(trial.arena, &blamed, trial.test_case);
        sighting.clue = clue;
        if (ledger_holds(investigation->ledger, trial.arena, &sighting))
            return true;
    }
    return record(investigation, &blamed, &trial, clue, rate, error);
}

static bool find_clue(Fault *fault, Trial *trial, size_t set, const char **clue, Error *error) {
    const Node *node = NULL;
    if (fault->symptom != SYMPTOM_HANG &&
        (!fault_blame(fault, trial, error) ||
         (!fault->culprit && (!fault->title || fault->symptom == SYMPTOM_CRASH) &&
          !fault_locate(fault, trial, set, &node, error))))
        return false;
    Sighting rough = sighting_of(trial->arena, fault, trial->test_case);
    rough.ops = (Names){0};
    *clue = arena_format(trial->arena, "%s%s", sighting_signature(trial->arena, &rough),
                         node ? node->op : "");
    return true;
}

bool investigate(Investigation *investigation, Trial *trial, const Outcome *outcome, Error *error) {
    Fault fault = fault_of(trial->arena, outcome);
    const char *clue = NULL;
    if (!find_clue(&fault, trial, outcome->set, &clue, error))
        return false;
    Names ops = graph_operators(trial->arena, &trial->test_case->model.graph);
    Resemblance resemblance = {0};
    bool familiar = ledger_resembles(investigation->ledger, clue, ops, false, &resemblance);
    investigation->familiar_ops = resemblance.ops;
    // A second bug may hide behind a known one's clue, so a familiar failure is still examined now
    // and then: on its 1st, 2nd, 4th... hit, while there is time.
    bool due = (resemblance.clue_hits & (resemblance.clue_hits - 1)) == 0;
    if (familiar && !(due && investigation->may_reexamine))
        return ledger_resembles(investigation->ledger, clue, ops, true, &resemblance);
    double start = wall_seconds();
    bool examined = examine(investigation, fault, *trial, outcome->set, clue, error);
    investigation->reexamined_seconds += familiar ? wall_seconds() - start : 0;
    return examined;
}
