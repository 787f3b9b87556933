// The second yardstick. Twins of a run, each disturbed by the errors of a careful runtime, show how
// far such errors move each output. A result far beyond that is wrong, even inside its allowed set.
#pragma once

#include "oracle/interpreter.h"
#include "oracle/judge.h"

extern const Rule RULE_NOISE;

typedef struct Noise Noise;

// `evaluation` is the undisturbed run, by sets or plain. Twins are run only as they are needed.
Noise *noise_create(Arena *arena, const Evaluation *evaluation, const Model *model, Feeds feeds);

typedef struct {
    Mismatch mismatch; // against the nominal values; it has no symptom if the noise explains all
    double excess;     // how many times the noise the difference is, if there is a mismatch
    bool blurred;      // it is far from the nominal values, and so are the twins
} NoiseVerdict;

// Judges the elements of an output whose allowed sets are too wide to tell.
NoiseVerdict noise_judge(Noise *noise, size_t output, const Value *actual);

// The same for the difference between two results, each of which may be as noisy as this output
// and that of `other`, which may be NULL.
NoiseVerdict noise_compare(Noise *noise, size_t output, Noise *other, size_t other_output,
                           const Value *expected, const Value *actual);

// The root mean square of an output's noise, or NaN if it cannot be measured.
double noise_size(Noise *noise, size_t output);

// Whether the output is of floats, and that noise is below a share of their size.
bool noise_is_below(Noise *noise, size_t output, double share);

// How far the twins move elements of the size of one in an output that is a tensor.
double noise_reach(Noise *noise, size_t output, size_t element);
