// To confirm a hang takes the whole timeout, so a job of its own does it while the others go on.
#pragma once

#include "campaign/job.h"

typedef struct Hangs Hangs;

// Its job, and that job's workers, start with the first hang.
Hangs *hangs_create(const Settings *settings, Ledger *ledger, double deadline);

// For Investigation.hand_over, with the Hangs as its context. Any thread may call it.
bool hangs_take(void *context, Unfinished hang);

// Waits for all that were taken, adds the CPU time of their workers, and destroys it. After an
// interrupt, the rest are left for the next run.
MUST_CHECK bool hangs_finish(Hangs *hangs, Statistics *statistics, Error *error);
