// Statements on a store's database. Values are always bound, never spliced into SQL.
#pragma once

#include "support/error.h"
#include "triage/failure.h"
#include "triage/store_use.h"

#include <sqlite3.h>

typedef struct {
    int type; // SQLITE_TEXT and so on; NULL text is SQL's NULL
    union {
        const char *text;
        int64_t integer;
        double real;
        Bytes blob;
    };
} Binding;

#define TEXT(value) \
    { SQLITE_TEXT, .text = (value) }
#define INTEGER(value) \
    { SQLITE_INTEGER, .integer = (int64_t)(value) }
#define REAL(value) \
    { SQLITE_FLOAT, .real = (value) }
#define BLOB(value) \
    { SQLITE_BLOB, .blob = (value) }
#define WITH(...) ((const Binding[]){__VA_ARGS__})

typedef void RowReader(sqlite3_stmt *row, void *context);

// Runs one statement with as many parameters as it has, and hands each row to `read`, if given.
MUST_CHECK bool database_run(sqlite3 *database, const char *sql, const Binding *parameters,
                             RowReader *read, void *context, Error *error);
MUST_CHECK bool database_integer(sqlite3 *database, const char *sql, const Binding *parameters,
                                 int64_t *integer, Error *error);
MUST_CHECK bool database_script(sqlite3 *database, const char *sql, Error *error);

// Ends the transaction that "BEGIN IMMEDIATE" began: commits if `succeeded`, else rolls back.
MUST_CHECK bool database_end(sqlite3 *database, bool succeeded, Error *error);

// Opens a store, and brings its schema up to date. An older one that cannot be written is read
// through a copy, whose path is then `*copy`, for the caller to remove and free.
MUST_CHECK bool database_open(const char *path, StoreUse use, sqlite3 **database, char **copy,
                              Error *error);
MUST_CHECK bool database_regroup(sqlite3 *database, Error *error);

// From a row that starts with these columns. The last two are read only `with_case`.
#define BRIEF_COLUMNS "backend, verdict, symptom, culprit, title, ops, traits, flaky, diagnosis"
#define FAILURE_COLUMNS BRIEF_COLUMNS ", model, evidence"
enum { FAILURE_COLUMN_COUNT = 11 };
Failure failure_from_row(Arena *arena, sqlite3_stmt *row, bool with_case);

const char *column_text(Arena *arena, sqlite3_stmt *row, int column); // NULL for NULL

struct Store {
    sqlite3 *database;
    char *copy;   // see database_open
    char run[40]; // the id of the run that is writing
};

#define KEEP_SMALLER_CASE                                                                          \
    "ON CONFLICT (finding, variant) DO UPDATE SET (culprit, title, model, evidence, flaky, home, " \
    "diagnosis) = "                                                                                \
    "(excluded.culprit, excluded.title, excluded.model, excluded.evidence, excluded.flaky, "       \
    "excluded.home, excluded.diagnosis) "                                                          \
    "WHERE (excluded.flaky, length(excluded.model), excluded.model, excluded.evidence) < (flaky, " \
    "length(model), model, evidence)"
#define KEEP_LESSER_HEIR                                                         \
    "ON CONFLICT (finding, variant) DO UPDATE SET (heir, heir_variant, time) = " \
    "(excluded.heir, excluded.heir_variant, excluded.time) "                     \
    "WHERE (excluded.heir, excluded.heir_variant, excluded.time) < (heir, heir_variant, time)"
#define KEEP_WORSE_RESULT \
    "ON CONFLICT (subject, run, build) DO UPDATE SET result = max(result, excluded.result)"
