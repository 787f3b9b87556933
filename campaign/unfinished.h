// Failures that a run had no time to minimize. They are kept in its details, and a later run takes
// them up and names it in its own.
#pragma once

#include "campaign/job.h"
#include "support/json.h"

json_t *unfinished_json(UnfinishedCases cases);

// Investigates those that the job's backends can. `finished` gets the names of those that it did.
MUST_CHECK bool finish_earlier_failures(Arena *arena, const Settings *settings, Ledger *ledger,
                                        RunRecords runs, Names *finished, Error *error);
