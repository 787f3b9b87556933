// What a job, or a whole run, has done so far.
#pragma once

#include "oracle/allowed.h"
#include "triage/ledger.h"

typedef struct {
    uint64_t cases, unsupported, inconclusive; // the first includes the others
    uint64_t shared;                           // failures that the baseline has too
    uint64_t replayed, blocks; // cases that earlier runs kept; blocks of the backends' code
    double seconds, cpu_seconds, backend_cpu_seconds;
    Tightness tightness[TYPE_COUNT]; // of the outputs
    Tally findings;
} Statistics;

double statistics_tight_share(const Statistics *statistics);
