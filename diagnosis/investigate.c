#include "diagnosis/investigate.h"
#include "diagnosis/blame.h"
#include "diagnosis/evidence.h"
#include "diagnosis/sequence.h"
#include "diagnosis/shrink.h"
#include "diagnosis/traits.h"
#include "support/clock.h"
#include "support/process.h"

#include <string.h>

enum { SHRINK_SECONDS = 20 };

// A failure as it was first seen.
typedef struct {
    const char *text;
    Names traits;
    Messages earlier; // what a process that crashed had run before
} Glimpse;

static double shrinking_deadline(const Investigation *investigation) {
    double deadline = wall_seconds() + SHRINK_SECONDS;
    return investigation->deadline > 0
               ? LESSER(deadline, investigation->deadline + INTERRUPT_GRACE / 2)
               : deadline;
}

// A case that is not minimal would get another id than its finding has.
static bool leave_unfinished(Investigation *investigation, const Fault *fault,
                             const Case *test_case, Glimpse glimpse, Arena *arena) {
    if (!interrupted() && wall_seconds() < shrinking_deadline(investigation))
        return false;
    ledger_leave(
        investigation->ledger,
        (Unfinished){fault->setting.target->capabilities->name, case_serialize(arena, test_case)},
        verdict_fails(fault->verdict) ? glimpse.text : NULL);
    return true;
}

static bool shrink_within(const Investigation *investigation, Shrinking shrinking, Trial *trial,
                          size_t set, Error *error) {
    shrinking.deadline = shrinking_deadline(investigation);
    Case *smaller = NEW(trial->arena, Case);
    if (!shrink(trial->arena, trial->test_case, set, &shrinking, smaller, error))
        return false;
    *trial = trial_begin(trial->arena, smaller);
    return true;
}

// A wrong shape makes a later node fail, in a later pass, and memory that was never written makes
// runs differ. So while nodes are cut any bug will do, and the one that remains is the cause.
static bool shrink_to_cause(const Investigation *investigation, Fault *fault, Trial *trial,
                            Error *error) {
    if (fault->verdict != VERDICT_BUG || fault->symptom == SYMPTOM_HANG)
        return true;
    Fault any = *fault;
    any.any_symptom = true;
    Trial smaller = *trial;
    if (!shrink_within(investigation, (Shrinking){&any, .cuts_only = true}, &smaller, 0, error))
        return false;
    const Level levels[] = {any.setting.target->levels[0], any.setting.level};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        Outcome outcome;
        bool shows = false;
        any.setting.level = levels[i];
        if (!fault_run(&any, &smaller, &outcome, &shows, error))
            return false;
        if (shows) {
            *fault = fault_of(trial->arena, &outcome);
            fault->tries = any.tries;
            *trial = smaller;
            break;
        }
    }
    return true;
}

static bool minimize_and_blame(const Investigation *investigation, Fault *fault, Trial *trial,
                               size_t set, Error *error) {
    // The culprit is free to change, since a pass that only prepares the way is then cut out.
    if (!shrink_within(investigation, (Shrinking){fault, .nodes_only = true}, trial, set, error))
        return false;
    if (!fault_renew(fault, trial, error) || !shrink_to_cause(investigation, fault, trial, error))
        return false;
    return fault->verdict == VERDICT_UNSUPPORTED ||
           (shrink_within(investigation, (Shrinking){fault}, trial, 0, error) &&
            fault_renew(fault, trial, error) && fault_blame(fault, trial, error));
}

static Names shared_traits(Arena *arena, Names glimpse, Names minimal, bool has_others) {
    Names shared = {0};
    FOR_EACH (trait, minimal)
        if (names_contain(glimpse, *trait) &&
            !(has_others && operator_is_filler(arena_copy(arena, *trait, strcspn(*trait, ":")))))
            LIST_PUSH(arena, shared, *trait);
    return shared;
}

static bool conclude(Investigation *investigation, Fault fault, Trial *trial, Glimpse glimpse,
                     double rate, Error *error) {
    Arena *arena = trial->arena;
    Sighting sighting = sighting_of(&fault, trial);
    if (rate > 0 && !interrupted() && !ledger_holds(investigation->ledger, arena, &sighting)) {
        // What is stored must show in a fresh process, and a new hang must outlast the whole
        // timeout.
        bool hasty = fault.setting.hasty;
        fault.setting.hasty &= ledger_is_open(investigation->ledger, sighting_id(arena, &sighting));
        if (!fault_confirm(&fault, trial, &rate, error) && !interrupted())
            return false;
        fault.setting.hasty = hasty;
    }
    if (rate == 0 && fault.symptom == SYMPTOM_HANG)
        return true;
    sighting.flaky = rate == 0;
    // A crash is one even if it never repeats, but the machine itself may kill a process.
    if (sighting.flaky && (fault.symptom != SYMPTOM_CRASH || strstr(fault.title, "SIGKILL")))
        sighting.verdict = verdict_name(VERDICT_INCONCLUSIVE);
    if (sighting.flaky)
        sighting.culprit = NULL;
    bool held = ledger_holds(investigation->ledger, arena, &sighting);
    if (!held) {
        // An interrupt cuts the evidence short, and must not lose the finding.
        if ((!sighting_add_evidence(&sighting, &fault, trial, rate, error) && !interrupted()) ||
            !ledger_record(investigation->ledger, arena, &sighting,
                           target_build(arena, fault.setting.target), error))
            return false;
        investigation->recorded = sighting_id(arena, &sighting);
    }
    Names shared = shared_traits(arena, glimpse.traits, sighting.traits, true);
    shared = shared.count ? shared : shared_traits(arena, glimpse.traits, sighting.traits, false);
    // A message with its pass tells more than any trait.
    bool has_message =
        fault.title && fault.symptom != SYMPTOM_CRASH && strstr(glimpse.text, fault.title);
    if (has_message && sighting.culprit && sighting.ops.count > 1)
        shared.count = 0;
    // With no trait, pass or message to check, a clue would take every failure for this one.
    bool telling = !sighting.flaky && !trial->test_case->earlier.count &&
                   (shared.count || sighting.culprit || has_message);
    const Likeness *likeness =
        ledger_learn(investigation->ledger, arena, &sighting, telling ? glimpse.text : "", shared);
    if (held)
        ledger_count_hit(investigation->ledger, likeness);
    investigation->met = telling ? likeness : NULL;
    return true;
}

// An earlier case may have damaged the process.
static bool examine_sequence(Investigation *investigation, Fault fault, Trial trial,
                             Glimpse glimpse, Error *error) {
    Case whole = *trial.test_case;
    whole.earlier = glimpse.earlier;
    bool repeats = false;
    if (!shrink_sequence(&fault, &trial, glimpse.earlier, shrinking_deadline(investigation),
                         &repeats, error) &&
        !interrupted())
        return false;
    return ((repeats || interrupted()) &&
            leave_unfinished(investigation, &fault, repeats ? trial.test_case : &whole, glimpse,
                             trial.arena)) ||
           conclude(investigation, fault, &trial, glimpse, repeats, error);
}

static bool examine(Investigation *investigation, Fault fault, Trial trial, size_t set,
                    Glimpse glimpse, Error *error) {
    double rate = 0;
    if (trial.test_case->earlier.count) {
        glimpse.earlier = trial.test_case->earlier;
        return examine_sequence(investigation, fault, trial, glimpse, error);
    }
    // The generator's oracle saw each node alone, and allows less than one that sees the graph.
    Trial whole = trial_begin(trial.arena, trial.test_case);
    bool shows = true;
    bool going = fault_confirm(&fault, &trial, &rate, error) &&
                 (rate < 1 || fault.symptom != SYMPTOM_WRONG_VALUE ||
                  fault_shows(&fault, &whole, (Names){0}, &shows, error));
    if (going && !shows)
        return true;
    if (going && rate == 0)
        return examine_sequence(investigation, fault, trial, glimpse, error);
    going = going && minimize_and_blame(investigation, &fault, &trial, set, error);
    if (!going && !interrupted())
        return false;
    return fault.verdict == VERDICT_UNSUPPORTED ||
           leave_unfinished(investigation, &fault, trial.test_case, glimpse, trial.arena) ||
           conclude(investigation, fault, &trial, glimpse, rate, error);
}

static Glimpse glimpse_of(const Fault *fault, Trial *trial, const Outcome *outcome) {
    Arena *arena = trial->arena;
    const Graph *graph = &trial->test_case->model.graph;
    const Evaluation *evaluation =
        trial_evaluation(trial, fault->setting.target->profile, outcome->set);
    return (Glimpse){
        arena_format(arena, "%s|%s|%s|%s|%s", fault_backend(arena, fault),
                     verdict_name(fault->verdict), symptom_class(symptom_name(fault->symptom)),
                     fault->setting.level == LEVEL_NONE ? "kernel" : "optimizer",
                     fault->rule    ? fault->rule->id
                     : fault->title ? fault->title
                                    : ""),
        graph_traits(arena, graph, evaluation,
                     outcome->mismatch.symptom ? outcome_output_name(trial->test_case, outcome)
                                               : NULL),
        outcome->reply.earlier};
}

// Traits alone would take any wrong fusion for another, so the known culprit must also be the cure.
static bool recognize(const Fault *fault, Trial *trial, Likenesses likenesses,
                      const Likeness **found, Error *error) {
    Names cleared = {0};
    *found = NULL;
    FOR_EACH (each, likenesses) {
        const char *culprit = (*each)->culprit;
        bool shows = names_contain(cleared, culprit ? culprit : "");
        bool needs_check = culprit && !shows;
        if (needs_check && !fault_shows(fault, trial, (Names){&culprit, 1}, &shows, error))
            return false;
        if (!shows) {
            *found = *each;
            return true;
        }
        names_add_once(trial->arena, &cleared, culprit);
    }
    // Another pass may do the same harm once the culprit is off.
    Fault blamed = *fault;
    if (cleared.count && !fault_blame(&blamed, trial, error))
        return false;
    FOR_EACH (each, likenesses)
        if (!*found && string_equal((*each)->culprit, blamed.culprit))
            *found = *each;
    return true;
}

static bool investigate_at_pace(Investigation *investigation, Trial *trial, const Outcome *outcome,
                                bool hasty, Error *error) {
    Fault fault = fault_of(trial->arena, outcome);
    fault.setting.hasty = fault.other.hasty = hasty;
    Glimpse glimpse = glimpse_of(&fault, trial, outcome);
    if (!recognize(
            &fault, trial,
            ledger_likenesses(investigation->ledger, trial->arena, glimpse.text, glimpse.traits),
            &investigation->met, error))
        return false;
    bool familiar = investigation->met;
    // What looks like a hang in haste may be a slow answer, or a slow way to another failure.
    // Once a backend is known to hang, it is cheaper to minimize first.
    if (hasty && fault.symptom == SYMPTOM_HANG &&
        !ledger_knows_text(investigation->ledger, glimpse.text)) {
        Outcome awaited;
        Setting patient = fault.setting;
        patient.hasty = false;
        if (!trial_run(trial, patient, &awaited, error))
            return false;
        if (awaited.symptom != SYMPTOM_HANG)
            return awaited.verdict != VERDICT_BUG ||
                   investigate_at_pace(investigation, trial, &awaited, false, error);
    }
    if (familiar) {
        // A second bug may hide behind a known one's clue, so a familiar failure is still examined
        // now and then: on its 2nd, 4th, 8th... hit, while there is time.
        int64_t meetings = ledger_meet(investigation->ledger, investigation->met);
        if (meetings == 1 || meetings & (meetings - 1) || !investigation->may_reexamine ||
            fault.symptom == SYMPTOM_HANG) {
            ledger_count_hit(investigation->ledger, investigation->met);
            return true;
        }
    }

    double start = wall_seconds();
    bool examined = examine(investigation, fault, *trial, outcome->set, glimpse, error);
    investigation->reexamined_seconds += familiar ? wall_seconds() - start : 0;
    return examined;
}

bool investigate(Investigation *investigation, Trial *trial, const Outcome *outcome, Error *error) {
    return investigate_at_pace(investigation, trial, outcome, true, error);
}
