// From the oracle's evaluation and a backend's reply to a verdict. Nothing here runs anything.
#pragma once

#include "oracle/narrow_noise.h"
#include "oracle/noise.h"
#include "trial/target.h"

// How a backend is asked to run.
typedef struct {
    const Target *target;
    Level level;
    Names disabled;
    bool hasty;   // give up early on an answer that is far slower than usual
    bool lenient; // but wait about a second for it
} Setting;

typedef struct {
    Setting setting;
    Verdict verdict;
    Symptom symptom;
    const char *message; // the runtime's own words, or why the oracle cannot judge
    size_t set, output;  // where the symptom shows
    Mismatch mismatch;
    const Rule *rule;
    Setting other; // what it differs from, for a divergence or a portability finding
    Reply reply;
    bool plain;       // the case is too large for allowed sets, so only the noise judged it
    bool blurred;     // it passes, but only since the noise is nearly as large as the result
    const Case *part; // set if the failure is that of the case without its excused nodes
    double excess;    // under a rule of noise: how many times the noise the error is
    double reach;     // under RULE_NARROW_NOISE: that noise, at the first wrong element
} Outcome;

// One run of a reply. If the model did not load, that is the result of every run.
Run reply_run(const Reply *reply, size_t set);

// Whether the verdict on a run depends on the oracle. If not, its evaluation may be NULL.
bool verdict_needs_oracle(const Reply *reply, size_t set);

// Judges the run of `outcome->reply` that `outcome->set` names.
void verdict_on_run(Arena *arena, const Evaluation *evaluation, Outcome *outcome);

// Worsens the outcome of a run that gave outputs, if one is far beyond its noise.
void verdict_on_noise(Noise *noise, Outcome *outcome);

// Revises the outcome of a tool that narrows floats, which the allowed sets do not bind.
void verdict_on_narrowed(Arena *arena, const Graph *graph, const Evaluation *evaluation,
                         NarrowNoise *noise, Outcome *outcome);

// Worsens the outcome if a rewritten model declares what is false, and the original does not.
void verdict_on_declarations(Arena *arena, const Model *model, const Evaluation *evaluation,
                             Outcome *outcome);

// Worsens the outcome if two runs on the same inputs differ.
void verdict_on_repeat(const Evaluation *evaluation, Run first, Run again, Outcome *outcome);

// Worsens the outcome if it differs from another where the oracle cannot judge, or judges open.
void verdict_on_pair(const Evaluation *evaluation, size_t set, const Outcome *other,
                     Outcome *outcome);

// An error that is the runtime's fault.
void verdict_on_error(Outcome *outcome, const char *message);
