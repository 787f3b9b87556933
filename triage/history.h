// The life cycle, which follows from what each night's runs saw.
#pragma once

#include "triage/store.h"

typedef enum {
    STATE_NEW,
    STATE_REGRESSED,
    STATE_KNOWN,
    STATE_FLAKY,
    STATE_FIXED,
    STATE_DUPLICATE,
    STATE_WONT_FIX,
    STATE_COUNT
} State;
extern const char *const STATE_NAMES[STATE_COUNT];
const char *check_result_name(CheckResult result);

typedef LIST(RunRecord) RunRecords;
// Numbers the nights of runs that are sorted by their start, and gives the last. Runs that overlap
// in time, or are different shards of one seed, make up one night.
size_t assign_nights(RunRecords runs);

typedef struct {
    State state;
    size_t since; // the night on which it became so
    const char *first_seen, *last_seen;
} Standing;

// The checks are in the order of their runs.
Standing standing_from(Checks checks);
