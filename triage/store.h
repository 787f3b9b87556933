// The findings, in SQLite. Several processes may write to one store; one thread may use a Store.
#pragma once

#include "triage/finding.h"

typedef struct Store Store;

// A store from a newer release, or a database that is no store, is refused untouched.
MUST_CHECK bool store_open(const char *path, bool create, Store **store, Error *error);
void store_close(Store *store);

typedef struct {
    uint64_t seed, cases;
    const char *backends;
    double cpu_seconds, tight_share;
} RunRecord;

// What earlier runs found stops being new.
MUST_CHECK bool store_begin_run(Store *store, const RunRecord *run, Error *error);
MUST_CHECK bool store_end_run(Store *store, const RunRecord *run, Error *error);

// Commits the finding together with its case, which replaces a larger one of the same variant.
MUST_CHECK bool store_record(Store *store, Arena *arena, const Sighting *sighting, bool *is_new,
                             Error *error);

// Cases that were taken for a variant, and not stored.
typedef struct {
    const char *id, *ops;
    int64_t count;
} Hit;

typedef LIST(Hit) Hits;

MUST_CHECK bool store_count_hits(Store *store, Hits hits, Error *error);

// The worst verdicts come first.
MUST_CHECK bool store_list(Store *store, Arena *arena, Findings *findings, Error *error);

// The smallest case of the finding whose id starts with `prefix`.
MUST_CHECK bool store_fetch(Store *store, Arena *arena, const char *prefix, const char **id,
                            Sighting *sighting, Error *error);
