// One job of a fuzzing run: its workers, its aims, and what it does with one case.
#pragma once

#include "campaign/feedback.h"
#include "campaign/fuzz.h"
#include "campaign/investigate.h"

typedef struct {
    Aim aim;
    Feedback *feedback; // NULL if it is off
} Lead;

typedef struct {
    Arena *arena, *scratch;
    Targets targets;
    Lead *leads; // one for each target: the targets take turns to have cases made to suit them
    Investigation investigation;
    double start;
    Statistics statistics;
    Names fired;
    uint64_t operator_counts[MAX_OPERATORS]; // nodes that were run, by op_index
} Job;

// A job's workers belong to the thread that opens it.
MUST_CHECK bool job_open(Job *job, const Settings *settings, Ledger *ledger, Error *error);
void job_close(Job *job);

MUST_CHECK bool job_run_case(Job *job, Choices *choices, Error *error);
