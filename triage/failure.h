// A failure that has been minimized and blamed: what every command stores, lists and reports.
#pragma once

#include "minimizer/need.h"
#include "model/symptom.h"

// What was seen when it was found, for reports that are written without the backend.
typedef struct {
    const char *spec, *other_spec; // as given to -b
    const char *version, *platform, *profile;
    const char *level;   // the lowest that fails
    Names level_results; // a line for each level
    const char *summary, *rule, *advice, *node, *log;
    const char *at_fault; // the culprit's rewrite or a kernel, and why
    // In threes: a wrong element, its value, and what was allowed or the other value.
    Names elements;
    Bytes before, after;    // the model round the culprit
    size_t output, element; // the first that is wrong
    double reach; // how far a narrower type may move that element; 0 for any other failure
    double rate;  // the share of runs in which it shows
} Evidence;

typedef enum {
    TITLE_MESSAGE,    // the runtime's, normalized; see triage/title.h
    TITLE_RULE,       // the id of the rule that leaves a result open
    TITLE_TRADE,      // the accuracy that the culprit gives up by design
    TITLE_SATURATION, // the one trade that only some processors make, in any kernel
} TitleKind;

#define NO_VALUE_WORDS " comes back without a value" // ends such a message
#define TRADE_PREFIX "a deliberate trade of accuracy: "
#define SATURATION_TITLE TRADE_PREFIX "without VNNI, products of uint8 and int8 saturate"

// Texts that do not apply are NULL.
typedef struct {
    const char *backend;
    Verdict verdict;
    Symptom symptom;
    const char *culprit;
    // A pass that the failure needs. It is not blamed, since the case does not pass without it.
    const char *suspect;
    const char *code; // another pass, whose code the culprit or the suspect runs
    // If the culprit only leads to a kernel's bug: the signature of that.
    const char *cause;
    const char *title;
    TitleKind title_kind;
    const char *message; // what went wrong, in the runtime's own words if it had any
    Names ops;           // one for each node but Constant
    Names traits;        // sorted; see diagnosis/traits.h
    Needs needs;
    Names options;  // of the backend, such as "threads=4": those that change how it runs
    double error;   // of a wrong value, as a share of the output's size; 0 if it is not known
    bool last_bits; // no experiment made that error large
    bool flaky;     // it never showed a second time
    bool untried;   // it is from an older store, and no experiment has been made on it yet
    Bytes model;    // with its inputs
    Evidence evidence;
} Failure;

// Those of a spec, as Failure has them.
Names options_of_spec(Arena *arena, const char *spec);

// The two parts of a failure that are stored as JSON.
const char *evidence_to_json(Arena *arena, Evidence evidence);
Evidence evidence_from_json(Arena *arena, const char *text);
const char *diagnosis_to_json(Arena *arena, const Failure *failure);
void diagnosis_from_json(Arena *arena, const char *text, Failure *failure);
