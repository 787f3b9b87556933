// What a fuzzing job does with a failure: recognize it, or confirm, minimize, blame and record it.
#pragma once

#include "campaign/ledger.h"
#include "campaign/trial.h"

typedef struct {
    Ledger *ledger;
    double deadline;    // of the run, or 0
    bool may_reexamine; // there is time to check that a familiar failure is what it seems
    Names familiar_ops; // set to the operators of the known finding that it was taken for
    double reexamined_seconds;
} Investigation;

MUST_CHECK bool investigate(Investigation *investigation, Trial *trial, const Outcome *outcome,
                            Error *error);
