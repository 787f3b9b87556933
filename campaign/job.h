// One job of a fuzzing run: its workers, its aims, and what it does with one case.
#pragma once

#include "campaign/settings.h"
#include "campaign/statistics.h"
#include "diagnosis/investigate.h"
#include "guidance/avoidance.h"
#include "guidance/coverage.h"
#include "guidance/feedback.h"
#include "guidance/libfuzzer.h"
#include "guidance/mutation.h"
#include "guidance/reach.h"

typedef struct {
    Aim aim;
    Feedback *feedback; // both NULL if feedback is off
    Avoidance *avoidance;
    Mutation mutation; // has no aim unless coverage steers
} Lead;

typedef struct {
    Arena *arena, *scratch;
    Targets targets;
    Lead *leads;      // one for each target: the targets take turns to have cases made to suit them
    Mutator *mutator; // NULL unless libFuzzer makes the choices
    Reach *reach;     // NULL if no blocks are watched
    Investigation investigation;
    double start;
    Statistics statistics;
    Coverage coverage;
} Job;

// A job's workers belong to the thread that opens it.
MUST_CHECK bool job_open(Job *job, const Settings *settings, Ledger *ledger, Reach *reach,
                         Error *error);
void job_close(Job *job);
MUST_CHECK bool job_run_case(Job *job, Choices choices, Error *error);

// Brings the CPU time in its statistics up to date.
void job_count_time(Job *job);

// Runs a case that an earlier run kept, to learn what it reaches in this build.
MUST_CHECK bool job_run_kept(Job *job, const KeptCase *kept, Error *error);

// Investigates a failure that was put off. `ran` is false if the job has no backend for it.
MUST_CHECK bool job_take_up(Job *job, Unfinished failure, bool hasty, bool *ran, Error *error);
