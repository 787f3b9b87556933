// A finding is one root cause. Each different minimal case of it is a variant.
#pragma once

#include "triage/history.h"

typedef struct {
    const char *stored_under, *key; // these two name its row
    Failure failure;                // its model and evidence are read only on request
    size_t model_size;
    int64_t hits;
} Variant;

typedef struct {
    const char *id;
    Names aliases;   // ids of old that now name this finding
    Names ancestors; // those, and the ids of old findings of which it is only a part
    LIST(const Failure *) predecessors; // what an earlier release showed for its ancestors
    Standing standing;                  // a state set by hand comes before that of its history
    const char *marks[MARK_COUNT];
    Checks checks;
    int64_t hits;
    LIST(Variant) variants; // the most urgent first, then the smallest; there is at least one
} Finding;
typedef LIST(Finding) Findings;

static inline const Failure *finding_top(const Finding *finding) {
    return &finding->variants.items->failure;
}

// The one finding whose id, or one of whose aliases, starts with `prefix`.
MUST_CHECK bool findings_find(Findings findings, const char *prefix, const Finding **finding,
                              Error *error);
// Sorts the variants of each as well. What is still to be fixed comes before what is not.
void findings_sort_by_urgency(Findings findings);

// Whether it still fails, and nobody has said to leave it.
bool finding_is_open(const Finding *finding);
// Whether it is also new or regressed.
bool finding_needs_attention(const Finding *finding);
// Whether the store's present run checked it, on the night when it became new, regressed or fixed.
bool finding_changed_in(const Finding *finding, const Store *store);

// The builds on which its last check failed, or else passed, in the order of their versions.
Names finding_builds(Arena *arena, const Finding *finding, bool failing);
