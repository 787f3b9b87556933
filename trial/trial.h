// One case on the backends: from their replies to verdicts.
#pragma once

#include "trial/verdict.h"

typedef struct {
    const Profile *profile;
    size_t set;
    const Evaluation *evaluation;
} Judgement;

typedef struct {
    Arena *arena;
    const Case *test_case;
    Bytes model;
    LIST(Judgement) judgements; // made as they are needed
    bool wants_fired, wants_edges;

} Trial;

typedef LIST(Outcome) Outcomes;

Trial trial_begin(Arena *arena, const Case *test_case);
const Evaluation *trial_evaluation(Trial *trial, const Profile *profile, size_t set);

// Runs and judges one setting. False only if the harness itself fails, or is interrupted.
MUST_CHECK bool trial_run(Trial *trial, Setting setting, Outcome *outcome, Error *error);

// Worsens the outcome if it differs from another where the oracle cannot judge, or judges open.
void trial_compare(Trial *trial, Outcome *outcome, const Outcome *other);

// An outcome for each level of each target, in that order, each compared with those before it.
MUST_CHECK bool trial_run_all(Trial *trial, Targets targets, bool hasty, Outcomes *outcomes,
                              Error *error);

// The first of the worst, among those of one target or, given NULL, of all.
const Outcome *outcomes_worst(Outcomes outcomes, const Target *target);

// One line on what went wrong.
const char *outcome_summary(Arena *arena, const Case *test_case, const Outcome *outcome);
