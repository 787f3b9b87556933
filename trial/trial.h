// One case on the backends: from their replies to verdicts.
#pragma once

#include "trial/verdict.h"

typedef struct {
    const Profile *profile;
    size_t set;
    const Evaluation *evaluation;
    Noise *noise;               // made when it is needed
    const Narrowing *narrowing; // the last for which narrow noise was needed
    NarrowNoise *narrow_noise;
} Judgement;

typedef struct {
    Setting setting;
    Reply reply;
} Answer;

// Is told what a long trial is doing.
typedef struct {
    void (*stage)(void *context, const char *text);
    void (*failure)(void *context, const Answer *answer);
    void *context;
} Watcher;

typedef struct {
    Arena *arena;
    const Case *test_case;
    Request forms[2];           // of the model: with its weights in it, and with them by path
    LIST(Judgement) judgements; // made as they are needed
    LIST(Answer) answers;       // asked for ahead; each serves in place of the next run
    bool wants_fired, wants_edges, wants_blocks;
    bool once;              // no run is repeated, to see whether it gives the same
    bool sparing;           // what passes at the highest level is not run at the others
    double work_seconds;    // that the oracle took over it, if known; a runtime takes far less
    bool is_part;           // of a case, without nodes that have an excuse
    const Watcher *watcher; // may be NULL
} Trial;

typedef LIST(Outcome) Outcomes;

Trial trial_begin(Arena *arena, const Case *test_case);
const Evaluation *trial_evaluation(Trial *trial, const Profile *profile, size_t set);
Noise *trial_noise(Trial *trial, const Profile *profile, size_t set);
// NULL if the target narrows nothing in this case.
NarrowNoise *trial_narrow_noise(Trial *trial, const Target *target, size_t set);
void trial_tell_stage(const Trial *trial, const char *text);

// A request with the model in the form that suits the target, and no runs.
Request trial_request(Trial *trial, Setting setting);

// Runs every data set, and judges nothing.
MUST_CHECK bool trial_ask(Trial *trial, Setting setting, Reply *reply, Error *error);

// Runs and judges one setting. False only if the harness itself fails, or is interrupted.
MUST_CHECK bool trial_run(Trial *trial, Setting setting, Outcome *outcome, Error *error);

// Worsens the outcome if it differs from another where the oracle cannot judge, or judges open.
void trial_compare(Trial *trial, Outcome *outcome, const Outcome *other);

// An outcome for each level of each target that is run, in that order, each compared with those
// before it. After an interrupt, those that were reached are there.
MUST_CHECK bool trial_run_all(Trial *trial, Targets targets, bool hasty, Outcomes *outcomes,
                              Error *error);

// The first of the worst, among those of one target or, given NULL, of all.
const Outcome *outcomes_worst(Outcomes outcomes, const Target *target);

const char *outcome_output_name(const Case *test_case, const Outcome *outcome);

// One line on what went wrong.
const char *outcome_summary(Arena *arena, const Case *test_case, const Outcome *outcome);
