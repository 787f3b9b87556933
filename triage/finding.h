// A finding is one root cause. Each different minimal case of it is a variant.
#pragma once

#include "model/case.h"

// Raised whenever sighting_signature would group differently.
enum { SIGNATURE_VERSION = 1 };

// What was seen when a variant was found, for reports that are written without the backend.
typedef struct {
    const char *spec, *other_spec; // as given to -b
    const char *version, *platform, *profile;
    const char *level;   // the lowest that fails
    Names level_results; // a line for each level
    const char *summary, *rule, *node, *log;
    const char *before, *after; // the graph round the culprit
    size_t output, element;     // the first that is wrong
    double rate;                // the share of runs in which it shows
} Evidence;

// A minimized failure. Texts that do not apply are NULL.
typedef struct {
    const char *backend, *verdict, *symptom, *culprit, *title;
    Names ops;        // one for each node but Constant
    const char *clue; // what was known of it before it was minimized; see campaign/ledger.h
    Bytes model;      // with its inputs
    bool flaky;       // it never showed a second time
    Evidence evidence;
} Sighting;

const char *sighting_signature(Arena *arena, const Sighting *sighting);

// Derived from the signature, so it is the same on every machine.
const char *finding_id(Arena *arena, const char *signature);

// The operators that set a case apart, without those that merely stand in for any other.
Names telling_operators(Arena *arena, Names ops);

typedef struct {
    const char *symptom, *clue;
    Names ops;
    int64_t hits;
} Variant;

typedef struct {
    const char *id, *state, *backend, *verdict, *culprit, *title, *first_seen, *last_seen;
    int64_t hits;
    LIST(Variant) variants; // the smallest first
} Finding;

typedef LIST(Finding) Findings;
