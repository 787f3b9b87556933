// What a fuzzing job does with a failure: recognize it, or confirm, minimize, blame and record it.
#pragma once

#include "triage/ledger.h"
#include "trial/trial.h"

typedef struct {
    Ledger *ledger;
    double deadline;    // of the run, or 0
    bool may_reexamine; // there is time to check that a familiar failure is what it seems
    double reexamined_seconds;
    // Takes over what seems to be a new hang, or says that it cannot. May be NULL.
    bool (*hand_over)(void *context, Unfinished hang);
    void *context;
    const Likeness *met;  // set to what the failure turned out to be, if it can be known again
    const char *recorded; // set to the id of its finding, if a case was stored
    bool shared;          // set if the baseline fails too, so that it is left out
} Investigation;

MUST_CHECK bool investigate(Investigation *investigation, Trial *trial, const Outcome *outcome,
                            Error *error);
