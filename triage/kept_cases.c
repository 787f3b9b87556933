// The cases that a store keeps because they reached new code.
#include "triage/database.h"
#include "triage/store.h"

typedef struct {
    Arena *arena;
    KeptCases *cases;
} Reading;

static void read_case(sqlite3_stmt *row, void *context) {
    const Reading *reading = context;
    const void *model = sqlite3_column_blob(row, 2);
    size_t size = (size_t)sqlite3_column_bytes(row, 2);
    KeptCase kept = {.backend = column_text(reading->arena, row, 0),
                     .name = column_text(reading->arena, row, 1),
                     .model = {arena_copy(reading->arena, model, size), size}};
    LIST_PUSH(reading->arena, *reading->cases, kept);
}

// The largest first, since those reach the most and so make others needless.
bool store_read_kept(Store *store, Arena *arena, const char *backend, KeptCases *cases,
                     Error *error) {
    return database_run(store->database,
                        "SELECT backend, name, model FROM kept WHERE backend = ? "
                        "ORDER BY length(model) DESC, name",
                        WITH(TEXT(backend)), read_case, &(Reading){arena, cases}, error);
}

bool store_change_kept(Store *store, KeptCases added, KeptCases spent, Error *error) {
    if (!added.count && !spent.count)
        return true;
    sqlite3 *database = store->database;
    bool done = database_script(database, "BEGIN IMMEDIATE", error);
    FOR_EACH (kept, spent)
        done = done && database_run(database, "DELETE FROM kept WHERE backend = ? AND name = ?",
                                    WITH(TEXT(kept->backend), TEXT(kept->name)), NULL, NULL, error);
    FOR_EACH (kept, added)
        done = done && database_run(database, "INSERT OR IGNORE INTO kept VALUES (?, ?, ?)",
                                    WITH(TEXT(kept->backend), TEXT(kept->name), BLOB(kept->model)),
                                    NULL, NULL, error);
    return database_end(database, done, error);
}
