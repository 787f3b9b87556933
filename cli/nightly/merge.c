#include "cli/case_operand.h"
#include "support/files.h"
#include "support/text.h"
#include "triage/archive.h"

static ExitStatus run_merge(Invocation *invocation) {
    Error *error = &invocation->error;
    Arena *arena = invocation->arena;
    bool any = false;
    FOR_EACH (path, invocation->operands)
        any |= path_exists(*path);
    if (!any) {
        error_set(error, "%s: there is no such store", invocation->operands.items[0]);
        return EXIT_TROUBLE;
    }
    Store *store = NULL;
    if (!store_open(store_path(invocation), STORE_CREATE, &store, error))
        return EXIT_TROUBLE;
    Names skipped = {0}, reasons = {0};
    FOR_EACH (path, invocation->operands) {
        if (store_merge(store, *path, error))
            continue;
        LIST_PUSH(arena, skipped, *path);
        LIST_PUSH(arena, reasons, arena_string(arena, error->message));
    }
    Archive archive;
    bool read = archive_read(store, arena, WITHOUT_CASES, &archive, error);
    store_close(store);
    if (!read)
        return EXIT_TROUBLE;
    fprintf(invocation->text, "%s now holds %s from %s\n",
            text_printable(invocation->arena, store_path(invocation)),
            text_counted(invocation->arena, archive.findings.count, "finding"),
            text_counted(invocation->arena, archive.runs.count, "run"));
    json_object_update_new(invocation->answer,
                           json_pack("{sI sI}", "findings", (json_int_t)archive.findings.count,
                                     "runs", (json_int_t)archive.runs.count));
    answer_set(invocation, "skipped", json_texts(skipped));
    if (skipped.count)
        error_set(error, "%s left out: %s", text_counted(arena, skipped.count, "store"),
                  names_join(arena, reasons, "; "));
    return skipped.count ? EXIT_TROUBLE : EXIT_CLEAN;
}

static const Flag FLAGS[] = {STORE_FLAG, {0}};

const Command MERGE_COMMAND = {
    "merge",
    "STORE...",
    "Add the stores of shards or other machines to one",
    "The result is the same in any order, and however often a store is merged. The store of a "
    "run\nthat was killed can be merged like any other. One that is missing or damaged is "
    "left\nout, and the exit status is then 2.",
    "harness merge shard-0.db shard-1.db --store nightly.db",
    FLAGS,
    run_merge,
};
