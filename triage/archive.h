// All that a store holds, read into memory.
#pragma once

#include "triage/history.h"

typedef struct {
    const char *key;
    Sighting sighting; // its model and evidence are read only on request
    int64_t hits;
} Variant;

typedef struct {
    const char *id;
    Standing standing; // a state set by hand comes before that of its history
    const char *marks[MARK_COUNT];
    Checks checks;
    int64_t hits;
    LIST(Variant) variants; // the smallest first; there is at least one
} Finding;
typedef LIST(Finding) Findings;

typedef struct {
    RunRecords runs; // by their start
    size_t nights;
    Findings findings;     // the worst verdicts first
    Findings corpus_cases; // only their ids, checks and standings
    Clues clues;
} Archive;

typedef enum { WITHOUT_CASES, WITH_CASES } ArchiveDepth;
MUST_CHECK bool archive_read(Store *store, Arena *arena, ArchiveDepth depth, Archive *archive,
                             Error *error);
MUST_CHECK bool archive_load(const char *path, Arena *arena, ArchiveDepth depth, Archive *archive,
                             Error *error);
// The one finding whose id starts with `prefix`.
MUST_CHECK bool archive_find(const Archive *archive, const char *prefix, const Finding **finding,
                             Error *error);

static inline const Sighting *finding_smallest(const Finding *finding) {
    return &finding->variants.items->sighting;
}
// Whether it is new or regressed, and nobody has said to leave it.
bool finding_needs_attention(const Finding *finding);
// Whether the store's present run checked it, on the night when it became new, regressed or fixed.
bool finding_changed_in(const Finding *finding, const Store *store);
