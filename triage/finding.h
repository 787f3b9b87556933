// A finding is one root cause. Each different minimal case of it is a variant.
#pragma once

#include "support/list.h"

// Raised whenever sighting_signature would group differently.
enum { SIGNATURE_VERSION = 1 };

// What was seen when a variant was found, for reports that are written without the backend.
typedef struct {
    const char *spec, *other_spec; // as given to -b
    const char *version, *platform, *profile;
    const char *level;   // the lowest that fails
    Names level_results; // a line for each level
    const char *summary, *rule, *advice, *node, *log;
    Names
        elements; // in threes: a wrong element, its value, and what was allowed or the other value
    Bytes before, after;    // the model round the culprit
    size_t output, element; // the first that is wrong
    double rate;            // the share of runs in which it shows
} Evidence;

const char *evidence_to_json(Arena *arena, Evidence evidence);
Evidence evidence_from_json(Arena *arena, const char *text);

// The start of the title of a wrong value that a runtime gives by design.
#define TRADE_PREFIX "a deliberate trade of accuracy: "
// The one trade that only some processors make.
#define SATURATION_TITLE TRADE_PREFIX "without VNNI, products of uint8 and int8 saturate"
// The trait of a crash that needs models before it; the second, if too many to name their
// operators.
#define AFTER_OTHERS_TRAIT "Graph:after-others"
#define AFTER_MANY_TRAIT "Graph:after-many"

// A minimized failure. Texts that do not apply are NULL.
typedef struct {
    const char *backend, *verdict, *symptom, *culprit, *title;
    Names ops;    // one for each node but Constant
    Names traits; // sorted; see diagnosis/traits.h
    Bytes model;  // with its inputs
    bool flaky;   // it never showed a second time
    Evidence evidence;
} Sighting;

const char *sighting_signature(Arena *arena, const Sighting *sighting);
// Derived from the signature, so it is the same on every machine.
const char *sighting_id(Arena *arena, const Sighting *sighting);
// Tells the variants of a finding apart.
const char *sighting_variant(Arena *arena, const Sighting *sighting);

// Symptoms that one cause shows by turns share a class: an error at load or at run, say.
const char *symptom_class(const char *symptom);
// Whether the minimizer leaves this operator where a graph needs some node, and any would do.
bool operator_is_filler(const char *op);
// Operators that runtimes serve with one kernel share a name.
const char *operator_family(const char *op);
