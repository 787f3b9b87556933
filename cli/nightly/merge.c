#include "cli/case_operand.h"
#include "support/files.h"
#include "support/text.h"

static ExitStatus run_merge(Invocation *invocation) {
    Error *error = &invocation->error;
    FOR_EACH (path, invocation->operands) {
        if (!path_exists(*path)) {
            error_set(error, "%s: there is no such store", *path);
            return EXIT_TROUBLE;
        }
    }
    Store *store = NULL;
    Archive archive;
    bool merged = store_open(store_path(invocation), true, &store, error);
    FOR_EACH (path, invocation->operands)
        merged = merged && store_merge(store, *path, error);
    merged = merged && archive_read(store, invocation->arena, WITHOUT_CASES, &archive, error);
    store_close(store);
    if (!merged)
        return EXIT_TROUBLE;
    fprintf(invocation->text, "%s now holds %s from %s\n",
            text_printable(invocation->arena, store_path(invocation)),
            text_counted(invocation->arena, archive.findings.count, "finding"),
            text_counted(invocation->arena, archive.runs.count, "run"));
    json_object_update_new(invocation->answer,
                           json_pack("{sI sI}", "findings", (json_int_t)archive.findings.count,
                                     "runs", (json_int_t)archive.runs.count));
    return EXIT_CLEAN;
}

static const Flag FLAGS[] = {STORE_FLAG, {0}};

const Command MERGE_COMMAND = {
    "merge",
    "STORE...",
    "Add the stores of shards or other machines to one",
    "The result is the same in any order, and however often a store is merged. The store of a "
    "run\nthat was killed can be merged like any other.",
    "harness merge shard-0.db shard-1.db --store nightly.db",
    FLAGS,
    run_merge,
};
