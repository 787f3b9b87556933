// The findings, in SQLite. Several processes may write to one store; one thread may use a Store.
//
// A store holds only facts: which run saw what. States follow from them (see triage/history.h), so
// stores can be merged in any order.
#pragma once

#include "support/error.h"
#include "triage/failure.h"
#include "triage/store_use.h"

typedef struct Store Store;

// A store from a newer release, or a database that is no store, is refused untouched.
MUST_CHECK bool store_open(const char *path, StoreUse use, Store **store, Error *error);
void store_close(Store *store);
// Adds all that the other store holds. To add it again changes nothing.
MUST_CHECK bool store_merge(Store *store, const char *other_path, Error *error);

typedef struct {
    const char *kind; // fuzz, regress, bisect or conform
    const char *builds, *seed;
    uint64_t shard, shard_count, cases;
    double cpu_seconds, tight_share;
    const char *details;                            // JSON: the coverage, or the conformance matrix
    const char *id, *started, *updated, *processor; // the store's to set
    uint64_t blocks;                                // from the details, when runs are read
    size_t night; // counted from 1, when runs are read; 0 if it is part of none
} RunRecord;

// What is written from here on belongs to this run.
MUST_CHECK bool store_begin_run(Store *store, const RunRecord *run, Error *error);
MUST_CHECK bool store_update_run(Store *store, const RunRecord *run, Error *error);

// Commits the finding together with its case, which replaces a larger one of the same variant.
MUST_CHECK bool store_record(Store *store, Arena *arena, const Failure *failure, const char *build,
                             Error *error);

// Records the failure as what an untried variant has turned out to be.
MUST_CHECK bool store_add_heir(Store *store, Arena *arena, const char *id, const char *variant,
                               const Failure *heir, Error *error);

// How a variant is recognized in a case that has not been minimized; see triage/ledger.h.
typedef struct {
    const char *id, *variant, *text;
    Names traits;
    int64_t hits;
} Clue;
typedef LIST(Clue) Clues;
// Keeps each clue that has a text, and adds the hits to those of its variant.
MUST_CHECK bool store_add_clues(Store *store, Arena *arena, Clues clues, Error *error);

// A case that reached code of a backend which no case before it had.
typedef struct {
    const char *backend, *name; // the name is a hash of the model
    Bytes model;                // with its inputs
} KeptCase;
typedef LIST(KeptCase) KeptCases;
MUST_CHECK bool store_read_kept(Store *store, Arena *arena, const char *backend, KeptCases *cases,
                                Error *error); // adds to `cases`
MUST_CHECK bool store_change_kept(Store *store, KeptCases added, KeptCases spent, Error *error);

// Stored as numbers, from best to worst.
typedef enum { CHECK_PASSES, CHECK_FLAKY, CHECK_FAILS } CheckResult;
typedef struct {
    const char *subject; // a finding's id, or CORPUS_PREFIX and a case's name
    const char *build;
    CheckResult result;
    const RunRecord *run; // set when it is read
} Check;
typedef LIST(Check) Checks;
#define CORPUS_PREFIX "corpus:"
MUST_CHECK bool store_add_checks(Store *store, Checks checks, Error *error);

typedef enum {
    MARK_STATE,
    MARK_DUPLICATE_OF,
    MARK_NOTE,
    MARK_LINK,
    MARK_SUPPRESSED,
    MARK_COUNT
} Mark;
extern const char *const MARK_NAMES[MARK_COUNT];
// Sets the marks that are not NULL. An empty text clears one.
MUST_CHECK bool store_mark(Store *store, const char *id, const char *const marks[MARK_COUNT],
                           Error *error);
