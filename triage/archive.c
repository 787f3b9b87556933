#include "triage/archive.h"
#include "support/checked.h"
#include "support/name_map.h"
#include "triage/database.h"

#include <glib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    Archive *archive;
    NameMap runs, findings;
} Reading;

static const char *text_at(const Reading *reading, sqlite3_stmt *row, int column) {
    const char *text = column_text(reading->arena, row, column);
    return text ? text : "";
}

static void read_run(sqlite3_stmt *row, void *context) {
    const Reading *reading = context;
    LIST_PUSH(reading->arena, reading->archive->runs,
              (RunRecord){
                  text_at(reading, row, 0), text_at(reading, row, 1), text_at(reading, row, 2),
                  (uint64_t)sqlite3_column_int64(row, 3), (uint64_t)sqlite3_column_int64(row, 4),
                  (uint64_t)sqlite3_column_int64(row, 5), sqlite3_column_double(row, 6),
                  sqlite3_column_double(row, 7), text_at(reading, row, 8), text_at(reading, row, 9),
                  text_at(reading, row, 10), text_at(reading, row, 11), text_at(reading, row, 12)});
}

static Finding *last_or_new(Arena *arena, Findings *findings, const char *id) {
    if (!findings->count || !string_equal(findings->items[findings->count - 1].id, id))
        LIST_PUSH(arena, *findings, (Finding){id});
    return &findings->items[findings->count - 1];
}

static void read_variant(sqlite3_stmt *row, void *context) {
    const Reading *reading = context;
    Arena *arena = reading->arena;
    Finding *finding = last_or_new(arena, &reading->archive->findings, text_at(reading, row, 0));
    const void *model = sqlite3_column_blob(row, 11);
    size_t size = (size_t)sqlite3_column_bytes(row, 11);
    Variant variant = {text_at(reading, row, 1),
                       {text_at(reading, row, 2),
                        text_at(reading, row, 3),
                        text_at(reading, row, 4),
                        column_text(arena, row, 5),
                        column_text(arena, row, 6),
                        names_split(arena, text_at(reading, row, 7), " "),
                        names_split(arena, text_at(reading, row, 8), " "),
                        {arena_copy(arena, model, size), size},
                        sqlite3_column_int(row, 9)},
                       sqlite3_column_int64(row, 10)};
    if (size)
        variant.sighting.evidence =
            evidence_from_json(arena, (const char *)sqlite3_column_text(row, 12));
    finding->hits += variant.hits;
    LIST_PUSH(arena, finding->variants, variant);
}

static const char *borrowed_text(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

static void read_check(sqlite3_stmt *row, void *context) {
    const Reading *reading = context;
    const char *subject = borrowed_text(row, 0);
    Finding *finding = name_map_get(&reading->findings, subject);
    if (g_str_has_prefix(subject, CORPUS_PREFIX))
        finding =
            last_or_new(reading->arena, &reading->archive->corpus_cases, text_at(reading, row, 0));
    const RunRecord *run = name_map_get(&reading->runs, borrowed_text(row, 1));
    if (finding && run)
        LIST_PUSH(reading->arena, finding->checks,
                  (Check){finding->id, text_at(reading, row, 2),
                          (CheckResult)LESSER((unsigned)sqlite3_column_int(row, 3), CHECK_FAILS),
                          run});
}

static void read_mark(sqlite3_stmt *row, void *context) {
    const Reading *reading = context;
    Finding *finding = name_map_get(&reading->findings, borrowed_text(row, 0));
    for (Mark mark = 0; finding && mark < MARK_COUNT; mark++)
        if (string_equal(borrowed_text(row, 1), MARK_NAMES[mark]))
            finding->marks[mark] = text_at(reading, row, 2);
}

static void read_clue(sqlite3_stmt *row, void *context) {
    const Reading *reading = context;
    LIST_PUSH(reading->arena, reading->archive->clues,
              (Clue){text_at(reading, row, 0), text_at(reading, row, 1), text_at(reading, row, 2),
                     names_split(reading->arena, borrowed_text(row, 3), " ")});
}

static int compare_checks(const void *first, const void *second) {
    const Check *a = first, *b = second;
    return a->run != b->run ? (a->run > b->run) - (a->run < b->run) : strcmp(a->build, b->build);
}

static void settle_standings(Findings findings) {
    FOR_EACH (finding, findings) {
        if (finding->checks.count)
            qsort(finding->checks.items, finding->checks.count, sizeof(Check), compare_checks);
        finding->standing = standing_from(finding->checks);
        for (State state = STATE_DUPLICATE; state < STATE_COUNT; state++)
            if (string_equal(finding->marks[MARK_STATE], STATE_NAMES[state]))
                finding->standing.state = state;
    }
}

static bool read_tables(sqlite3 *database, Reading *reading, ArchiveDepth depth, Error *error) {
    Archive *archive = reading->archive;
    if (!database_run(
            database,
            "SELECT kind, builds, seed, shard, shard_count, cases, cpu_seconds, "
            "tight_share, details, id, started, updated, CASE WHEN json_valid(details) "
            "THEN json_extract(details, '$.processor') END FROM runs ORDER BY started, id",
            NULL, read_run, reading, error) ||
        !database_run(
            database,
            "SELECT id, variant, backend, verdict, symptom, culprit, title, ops, traits, flaky, "
            "(SELECT sum(count) FROM hits WHERE hits.finding = id AND hits.variant = "
            "variants.variant), "
            "CASE WHEN ?1 THEN model END, CASE WHEN ?1 THEN evidence END FROM findings JOIN "
            "variants ON finding = id "
            "ORDER BY verdict, backend, instr(signature, verdict || '||') > 0, signature, id, "
            "flaky, " SMALLEST_FIRST,
            WITH(INTEGER(depth == WITH_CASES)), read_variant, reading, error))
        return false;
    FOR_EACH (run, archive->runs)
        name_map_set(&reading->runs, run->id, run);
    FOR_EACH (finding, archive->findings)
        name_map_set(&reading->findings, finding->id, finding);
    return database_run(database, "SELECT * FROM checks ORDER BY subject", NULL, read_check,
                        reading, error) &&
           database_run(database, "SELECT * FROM marks WHERE value != ''", NULL, read_mark, reading,
                        error) &&
           database_run(database, "SELECT * FROM clues", NULL, read_clue, reading, error);
}

bool archive_read(Store *store, Arena *arena, ArchiveDepth depth, Archive *archive, Error *error) {
    *archive = (Archive){0};
    Reading reading = {arena, archive, {.arena = arena}, {.arena = arena}};
    // One transaction, so that no other process's write is seen in part.
    if (!database_script(store->database, "BEGIN", error) ||
        !database_end(store->database, read_tables(store->database, &reading, depth, error), error))
        return false;
    archive->nights = assign_nights(archive->runs);
    settle_standings(archive->findings);
    settle_standings(archive->corpus_cases);
    return true;
}

bool archive_load(const char *path, Arena *arena, ArchiveDepth depth, Archive *archive,
                  Error *error) {
    Store *store = NULL;
    bool read =
        store_open(path, false, &store, error) && archive_read(store, arena, depth, archive, error);
    store_close(store);
    return read;
}

bool archive_find(const Archive *archive, const char *prefix, const Finding **found, Error *error) {
    *found = NULL;
    FOR_EACH (finding, archive->findings) {
        if (g_ascii_strncasecmp(finding->id, prefix, strlen(prefix)) != 0)
            continue;
        if (*found)
            return FAIL(error, "several findings have an id that starts with '%s'", prefix);
        *found = finding;
    }
    return *found || FAIL(error, "there is no finding '%s'; 'harness findings' lists them", prefix);
}

bool finding_needs_attention(const Finding *finding) {
    return finding->standing.state <= STATE_REGRESSED && !finding->marks[MARK_SUPPRESSED];
}

bool finding_changed_in(const Finding *finding, const Store *store) {
    State state = finding->standing.state;
    FOR_EACH (check, finding->checks)
        if (string_equal(check->run->id, store->run) &&
            check->run->night == finding->standing.since)
            return state <= STATE_REGRESSED || state == STATE_FIXED;
    return false;
}
