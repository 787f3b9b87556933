#include "diagnosis/investigate.h"
#include "diagnosis/blame.h"
#include "diagnosis/diagnose.h"
#include "diagnosis/evidence.h"
#include "diagnosis/sequence.h"
#include "diagnosis/traits.h"
#include "model/operator_kinds.h"
#include "support/clock.h"
#include "support/process.h"
#include "triage/identity.h"
#include "trial/baseline.h"

#include <string.h>

static bool is_shared(Investigation *investigation, const Fault *fault, Trial *trial,
                      Error *error) {
    return baseline_shares(trial, fault->setting, fault->other.target,
                           (Ailment){fault->verdict, fault->symptom},
                           BASELINE_RUNS + 4 * (fault->tries - 1), &investigation->shared, error);
}

// A case that is not minimal would get another id than its finding has.
static bool leave_unfinished(Investigation *investigation, const Fault *fault,
                             const Case *test_case, Clue clue, Arena *arena) {
    if (!interrupted() && wall_seconds() < effort_within(investigation->deadline).deadline)
        return false;
    // The baseline has not yet had its last word on a failure that comes and goes.
    bool certain =
        !fault->setting.target->baseline || (fault->tries == 1 && !test_case->earlier.count);
    ledger_leave(
        investigation->ledger,
        (Unfinished){fault->setting.target->capabilities->name, case_serialize(arena, test_case)},
        verdict_fails(fault->verdict) && certain ? clue.text : NULL);
    return true;
}

static Names shared_traits(Arena *arena, Names first, Names minimal, bool has_others) {
    Names shared = {0};
    FOR_EACH (trait, minimal)
        if (names_contain(first, *trait) &&
            !(has_others && operator_is_filler(arena_copy(arena, *trait, strcspn(*trait, ":")))))
            LIST_PUSH(arena, shared, *trait);
    return shared;
}

static bool conclude(Investigation *investigation, Fault fault, Trial *trial, Failure failure,
                     Clue clue, double rate, Error *error) {
    Arena *arena = trial->arena;
    if (rate > 0 && !interrupted() && !ledger_holds(investigation->ledger, arena, &failure)) {
        // What is stored must show in a fresh process, and a new hang must outlast the whole
        // timeout.
        bool hasty = fault.setting.hasty;
        fault.setting.hasty &= ledger_is_open(investigation->ledger, failure_id(arena, &failure));
        if (!fault_confirm(&fault, trial, &rate, error) && !interrupted())
            return false;
        fault.setting.hasty = hasty;
        // It may only be slow, so it fails no run until one has waited it out.
        if (fault.symptom == SYMPTOM_HANG && interrupted() &&
            leave_unfinished(investigation, &fault, trial->test_case, (Clue){0}, arena))
            return true;
    }
    if (!is_shared(investigation, &fault, trial, error))
        return interrupted();
    if (investigation->shared || (rate == 0 && fault.symptom == SYMPTOM_HANG))
        return true;
    failure.flaky = rate == 0;
    // A crash is one even if it never repeats, but the machine itself may kill a process.
    if (failure.flaky && (fault.symptom != SYMPTOM_CRASH || strstr(fault.title, "SIGKILL")))
        failure.verdict = VERDICT_INCONCLUSIVE;
    if (failure.flaky)
        failure.culprit = failure.suspect = failure.cause = NULL;
    bool held = ledger_holds(investigation->ledger, arena, &failure);
    if (!held) {
        // An interrupt cuts the evidence short, and must not lose the finding.
        if ((!failure_add_evidence(&failure, &fault, trial, rate, error) && !interrupted()) ||
            !ledger_record(investigation->ledger, arena, &failure,
                           target_build(arena, fault.setting.target), error))
            return false;
        investigation->recorded = failure_id(arena, &failure);
    }
    Names shared = shared_traits(arena, clue.traits, failure.traits, true);
    shared = shared.count ? shared : shared_traits(arena, clue.traits, failure.traits, false);
    // A message with its pass tells more than any trait.
    bool has_message =
        fault.title && fault.symptom != SYMPTOM_CRASH && strstr(clue.text, fault.title);
    if (has_message && failure.culprit && failure.ops.count > 1)
        shared.count = 0;
    // With no trait, pass or message to check, a clue would take every failure for this one.
    bool telling = !failure.flaky && !trial->test_case->earlier.count &&
                   (shared.count || failure.culprit || has_message);
    const Likeness *likeness =
        ledger_learn(investigation->ledger, arena, &failure, telling ? clue.text : "", shared);
    if (held)
        ledger_count_hit(investigation->ledger, likeness);
    investigation->met = telling ? likeness : NULL;
    return true;
}

// An earlier case may have damaged the process.
static bool examine_sequence(Investigation *investigation, Fault fault, Trial trial, Clue clue,
                             Messages earlier, Error *error) {
    Case whole = *trial.test_case;
    whole.earlier = earlier;
    bool repeats = false;
    if (!shrink_sequence(&fault, &trial, earlier, effort_within(investigation->deadline).deadline,
                         &repeats, error) &&
        !interrupted())
        return false;
    bool done =
        ((repeats || interrupted()) &&
         leave_unfinished(investigation, &fault, repeats ? trial.test_case : &whole, clue,
                          trial.arena)) ||
        conclude(investigation, fault, &trial, failure_of(&fault, &trial), clue, repeats, error);
    // The experiments leave the process as damaged, and the next case would take the blame.
    if (done && repeats && !interrupted())
        backend_restart(fault.setting.target->backend);
    return done;
}

static bool examine(Investigation *investigation, Fault fault, Trial trial, const Outcome *outcome,
                    Clue clue, Error *error) {
    double rate = 0;
    if (trial.test_case->earlier.count)
        return examine_sequence(investigation, fault, trial, clue, trial.test_case->earlier, error);
    // The generator's oracle saw each node alone, and allows less than one that sees the graph.
    Trial whole = trial_begin(trial.arena, trial.test_case);
    Failure failure = {0};
    bool shows = true;
    bool going = fault_confirm(&fault, &trial, &rate, error) &&
                 (rate < 1 || fault.symptom != SYMPTOM_WRONG_VALUE ||
                  fault_shows(&fault, &whole, (Names){0}, &shows, error));
    if (going && !shows)
        return true;
    if (going && rate == 0)
        return examine_sequence(investigation, fault, trial, clue, outcome->reply.earlier, error);
    going = going && diagnose(&fault, &trial, outcome->set, effort_within(investigation->deadline),
                              &failure, error);
    if (!going && !interrupted())
        return false;
    return fault.verdict == VERDICT_UNSUPPORTED ||
           leave_unfinished(investigation, &fault, trial.test_case, clue, trial.arena) ||
           conclude(investigation, fault, &trial, failure, clue, rate, error);
}

static Clue clue_of(const Fault *fault, Trial *trial, const Outcome *outcome) {
    Arena *arena = trial->arena;
    const Graph *graph = &trial->test_case->model.graph;
    const Evaluation *evaluation =
        trial_evaluation(trial, fault->setting.target->profile, outcome->set);
    return (Clue){.text = arena_format(arena, "%s|%s|%s|%s|%s", fault_backend(arena, fault),
                                       verdict_name(fault->verdict), symptom_class(fault->symptom),
                                       fault->setting.level == LEVEL_NONE ? "kernel" : "optimizer",
                                       fault->rule    ? fault->rule->id
                                       : fault->title ? fault->title
                                                      : ""),
                  .traits = graph_traits(arena, graph, evaluation,
                                         outcome->mismatch.symptom
                                             ? outcome_output_name(trial->test_case, outcome)
                                             : NULL)};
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
    if (!is_shared(investigation, &fault, trial, error))
        return false;
    if (investigation->shared)
        return true;
    Clue clue = clue_of(&fault, trial, outcome);
    if (!recognize(&fault, trial,
                   ledger_likenesses(investigation->ledger, trial->arena, clue.text, clue.traits),
                   &investigation->met, error))
        return false;
    // A likeness is too little to say that a build is worse than its baseline.
    if (investigation->met && fault.setting.target->baseline &&
        !ledger_has_seen(investigation->ledger, investigation->met->clue.id))
        investigation->met = NULL;
    bool familiar = investigation->met;
    if (hasty && fault.symptom == SYMPTOM_HANG && !familiar && investigation->hand_over &&
        investigation->hand_over(investigation->context,
                                 (Unfinished){fault.setting.target->capabilities->name,
                                              case_serialize(trial->arena, trial->test_case)}))
        return true;
    // What looks like a hang in haste may be a slow answer, or a slow way to another failure.
    // Once a backend is known to hang, it is cheaper to minimize first. Only the minimal case is
    // given the whole timeout.
    if (hasty && fault.symptom == SYMPTOM_HANG &&
        !ledger_knows_text(investigation->ledger, clue.text)) {
        Outcome awaited;
        Setting patient = fault.setting;
        patient.lenient = true;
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
    bool examined = examine(investigation, fault, *trial, outcome, clue, error);
    investigation->reexamined_seconds += familiar ? wall_seconds() - start : 0;
    return examined;
}

bool investigate(Investigation *investigation, Trial *trial, const Outcome *outcome, Error *error) {
    return investigate_at_pace(investigation, trial, outcome, true, error);
}
