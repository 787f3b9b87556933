// The yardstick for a tool that narrows floats on purpose. Twins of the original model, whose
// values are rounded as the narrower type demands, show how far that moves each output.
#pragma once

#include "model/narrowing.h"
#include "oracle/interpreter.h"
#include "oracle/judge.h"

extern const Rule RULE_NARROW_NOISE;

typedef struct NarrowNoise NarrowNoise;

// `evaluation` is that of the data set. NULL if the case has nothing that would be narrowed, or if
// the oracle cannot run it.
NarrowNoise *narrow_noise_create(Arena *arena, const Narrowing *narrowing, const Case *test_case,
                                 size_t set, const Evaluation *evaluation);

typedef struct {
    Mismatch mismatch; // against the nominal values; it has no symptom if the noise explains all
    double excess;     // how many times the noise the difference is
    double reach;      // that noise, at the first wrong element
    const char *doubt; // set if it is neither wrong nor checked; it goes after the output's name
} NarrowVerdict;

NarrowVerdict narrow_noise_judge(NarrowNoise *noise, size_t index, const Value *actual);

// Whether the narrowing alone can change a shape inside the model, or make a node fail.
bool narrow_noise_breaks_model(NarrowNoise *noise);
