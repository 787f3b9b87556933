// The fuzzing loop: jobs that each generate cases, run them on their own workers, and investigate.
#pragma once

#include "campaign/settings.h"
#include "campaign/statistics.h"

typedef struct {
    // One of these is called at a time.
    void (*started)(void *context, Targets targets);
    void (*progress)(void *context, const Statistics *statistics);
    Announce *announce;
    void *context;
} Observer;

typedef struct {
    Statistics statistics;
    Names fired;       // the passes and rules that were seen to change a graph
    Findings findings; // those that this run met, or whose state it changed
    bool failed;       // something is new or regressed, or else worse than on the baseline
    size_t unfinished; // failures that are left for the next run to minimize
    size_t gaps;       // different refusals of valid models
    Names declined;    // an example of each of those that the baseline does not have
    KeptCases kept;    // those that first reached some block
    Regression regression;
} FuzzResult;

// Runs until a limit of the settings, or an interrupt.
MUST_CHECK bool fuzz(Arena *arena, const Settings *settings, const Observer *observer,
                     FuzzResult *result, Error *error);

// Reads the store as the run has left it, and applies the suppressions. The run has `failed` if it
// saw a finding that is new or regressed, or a corpus case that is regressed.
MUST_CHECK bool run_conclude(Arena *arena, Store *store, const Settings *settings, Archive *archive,
                             bool *failed, Error *error);
