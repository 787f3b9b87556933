#include "triage/store.h"

#include "support/checked.h"
#include "support/files.h"
#include "support/json.h"
#include "triage/database.h"

#include <inttypes.h>
#include <stdlib.h>

#define NOW "strftime('%Y-%m-%dT%H:%M:%SZ')"
#define SMALLEST_FIRST "nodes, length(model), ops"

struct Store {
    sqlite3 *database;
    int64_t run;
};

bool store_open(const char *path, bool create, Store **store, Error *error) {
    sqlite3 *database = NULL;
    if (!database_open(path, create, &database, error))
        return false;
    *store = malloc(sizeof **store);
    if (!*store)
        abort();
    **store = (Store){database};
    return true;
}

void store_close(Store *store) {
    if (store)
        sqlite3_close(store->database);
    free(store);
}

static bool change(Store *store, const char *sql, const Binding *parameters, Error *error) {
    return database_run(store->database, sql, parameters, NULL, NULL, error);
}

static bool begin(Store *store, Error *error) {
    return database_script(store->database, "BEGIN IMMEDIATE", error);
}

bool store_begin_run(Store *store, const RunRecord *run, Error *error) {
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, run->seed);
    bool done =
        begin(store, error) &&
        change(store, "UPDATE findings SET state = 'known' WHERE state = 'new'", NULL, error) &&
        change(store, "INSERT INTO runs (started, backends, seed) VALUES (" NOW ", ?, ?)",
               WITH(TEXT(run->backends), TEXT(seed)), error);
    store->run = sqlite3_last_insert_rowid(store->database);
    return database_end(store->database, done, error);
}

bool store_end_run(Store *store, const RunRecord *run, Error *error) {
    return change(store,
                  "UPDATE runs SET finished = " NOW
                  ", cases = ?, cpu_seconds = ?, tight_share = ? WHERE id = ?",
                  WITH(INTEGER(run->cases), REAL(run->cpu_seconds), REAL(run->tight_share),
                       INTEGER(store->run)),
                  error);
}

static const struct {
    const char *key;
    size_t offset;
} EVIDENCE_TEXTS[] = {
    {"spec", offsetof(Evidence, spec)},       {"other_spec", offsetof(Evidence, other_spec)},
    {"version", offsetof(Evidence, version)}, {"platform", offsetof(Evidence, platform)},
    {"profile", offsetof(Evidence, profile)}, {"level", offsetof(Evidence, level)},
    {"summary", offsetof(Evidence, summary)}, {"rule", offsetof(Evidence, rule)},
    {"node", offsetof(Evidence, node)},       {"log", offsetof(Evidence, log)},
    {"before", offsetof(Evidence, before)},   {"after", offsetof(Evidence, after)},
};

static const char **evidence_text(Evidence *evidence, size_t index) {
    return (const char **)((char *)evidence + EVIDENCE_TEXTS[index].offset);
}

static const char *evidence_to_json(Arena *arena, Evidence evidence) {
    json_t *object = json_pack("{so sI sI sf}", "level_results", json_texts(evidence.level_results),
                               "output", (json_int_t)evidence.output, "element",
                               (json_int_t)evidence.element, "rate", evidence.rate);
    for (size_t i = 0; i < COUNT_OF(EVIDENCE_TEXTS); i++)
        json_object_set_new(object, EVIDENCE_TEXTS[i].key, json_text(*evidence_text(&evidence, i)));
    const char *text = arena_adopt(arena, json_dumps(object, JSON_COMPACT));
    json_decref(object);
    return text;
}

static Evidence evidence_from_json(Arena *arena, const char *text) {
    json_t *object = json_loads(text ? text : "", 0, NULL),
           *results = json_object_get(object, "level_results");
    Evidence evidence = {.output = (size_t)json_integer_value(json_object_get(object, "output")),
                         .element = (size_t)json_integer_value(json_object_get(object, "element")),
                         .rate = json_number_value(json_object_get(object, "rate"))};
    for (size_t i = 0; i < COUNT_OF(EVIDENCE_TEXTS); i++) {
        const char *value = json_string_value(json_object_get(object, EVIDENCE_TEXTS[i].key));
        *evidence_text(&evidence, i) = value ? arena_string(arena, value) : NULL;
    }
    for (size_t i = 0; json_is_string(json_array_get(results, i)); i++)
        LIST_PUSH(arena, evidence.level_results,
                  arena_string(arena, json_string_value(json_array_get(results, i))));
    json_decref(object);
    return evidence;
}

static bool count_hits(Store *store, const char *id, const char *ops, int64_t hits, Error *error) {
    return change(store, "UPDATE variants SET hits = hits + ? WHERE finding = ? AND ops = ?",
                  WITH(INTEGER(hits), TEXT(id), TEXT(ops)), error) &&
           change(store, "UPDATE findings SET last_seen = " NOW " WHERE id = ?", WITH(TEXT(id)),
                  error);
}

bool store_record(Store *store, Arena *arena, const Sighting *sighting, bool *is_new,
                  Error *error) {
    const char *signature = sighting_signature(arena, sighting), *id = finding_id(arena, signature);
    const char *ops = names_join(arena, sighting->ops, " ");
    bool done = begin(store, error) &&
                change(store,
                       "INSERT OR IGNORE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, " NOW
                       ", " NOW ")",
                       WITH(TEXT(id), TEXT(signature), INTEGER(SIGNATURE_VERSION),
                            TEXT(sighting->flaky ? "flaky" : "new"), TEXT(sighting->backend),
                            TEXT(sighting->verdict), TEXT(sighting->symptom),
                            TEXT(sighting->culprit), TEXT(sighting->title)),
                       error);
    *is_new = done && sqlite3_changes(store->database) > 0;
    done = done &&
           change(store,
                  "INSERT INTO variants VALUES (?, ?, ?, 0, ?, ?, ?) ON CONFLICT (finding, ops) DO "
                  "UPDATE SET evidence = excluded.evidence, model = excluded.model WHERE "
                  "length(excluded.model) < length(model)",
                  WITH(TEXT(id), TEXT(ops), INTEGER(sighting->ops.count), TEXT(sighting->clue),
                       TEXT(evidence_to_json(arena, sighting->evidence)), BLOB(sighting->model)),
                  error) &&
           count_hits(store, id, ops, 1, error);
    return database_end(store->database, done, error);
}

bool store_count_hits(Store *store, Hits hits, Error *error) {
    bool done = begin(store, error);
    FOR_EACH (hit, hits)
        done = done && count_hits(store, hit->id, hit->ops, hit->count, error);
    return database_end(store->database, done, error);
}

typedef struct {
    Arena *arena;
    Findings *findings;
} Listing;

static void read_variant(sqlite3_stmt *row, void *context) {
    Arena *arena = ((Listing *)context)->arena;
    Findings *findings = ((Listing *)context)->findings;
    const char *id = column_text(arena, row, 0);
    if (!findings->count || !string_equal(findings->items[findings->count - 1].id, id))
        LIST_PUSH(arena, *findings,
                  (Finding){id, column_text(arena, row, 1), column_text(arena, row, 2),
                            column_text(arena, row, 3), column_text(arena, row, 4),
                            column_text(arena, row, 5), column_text(arena, row, 6),
                            column_text(arena, row, 7)});
    Finding *finding = &findings->items[findings->count - 1];
    Variant variant = {column_text(arena, row, 8), column_text(arena, row, 9),
                       names_split(arena, column_text(arena, row, 10), " "),
                       sqlite3_column_int64(row, 11)};
    finding->hits += variant.hits;
    LIST_PUSH(arena, finding->variants, variant);
}

bool store_list(Store *store, Arena *arena, Findings *findings, Error *error) {
    *findings = (Findings){0};
    return database_run(
        store->database,
        "SELECT id, state, backend, verdict, culprit, title, first_seen, last_seen, symptom, clue, "
        "ops, hits FROM findings JOIN variants ON finding = id ORDER BY verdict, backend, culprit "
        "IS NULL, culprit, symptom, signature, " SMALLEST_FIRST,
        NULL, read_variant, &(Listing){arena, findings}, error);
}

typedef struct {
    Arena *arena;
    const char **id;
    Sighting *sighting;
} Fetch;

static void read_sighting(sqlite3_stmt *row, void *context) {
    const Fetch *fetch = context;
    Arena *arena = fetch->arena;
    *fetch->id = column_text(arena, row, 0);
    const void *model = sqlite3_column_blob(row, 8);
    size_t size = (size_t)sqlite3_column_bytes(row, 8);
    *fetch->sighting =
        (Sighting){column_text(arena, row, 1),
                   column_text(arena, row, 2),
                   column_text(arena, row, 3),
                   column_text(arena, row, 4),
                   column_text(arena, row, 5),
                   names_split(arena, column_text(arena, row, 6), " "),
                   column_text(arena, row, 7),
                   {arena_copy(arena, model, size), size},
                   .evidence = evidence_from_json(arena, column_text(arena, row, 9))};
}

bool store_fetch(Store *store, Arena *arena, const char *prefix, const char **id,
                 Sighting *sighting, Error *error) {
    int64_t matches = 0;
    if (!database_integer(
            store->database,
            "SELECT count(DISTINCT finding) FROM variants WHERE instr(finding, lower(?)) = 1",
            WITH(TEXT(prefix)), &matches, error))
        return false;
    if (matches != 1)
        return FAIL(error,
                    matches ? "several findings have an id that starts with '%s'"
                            : "there is no finding '%s'; 'harness findings' lists them",
                    prefix);
    return database_run(store->database,
                        "SELECT id, backend, verdict, symptom, culprit, title, ops, clue, model, "
                        "evidence FROM findings JOIN variants ON finding = id WHERE instr(id, "
                        "lower(?)) = 1 ORDER BY " SMALLEST_FIRST " LIMIT 1",
                        WITH(TEXT(prefix)), read_sighting, &(Fetch){arena, id, sighting}, error);
}
