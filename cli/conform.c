#include "campaign/conform.h"

#include "cli/command.h"
#include "cli/terminal.h"
#include "corpus/case_folder.h"
#include "model/onnx_file.h"
#include "support/files.h"
#include "support/text.h"

#include <glib.h>

static ExitStatus run_conform(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    TargetChoice choice = SINGLE_CASE_DEFAULTS;
    Targets targets;
    Names folders;
    if (!flag_targets(invocation, &choice) ||
        !case_find_all(arena, invocation->operands.items[0], &folders, error) ||
        !targets_open(arena, &choice, &targets, error))
        return EXIT_TROUBLE;
    const char *filter = flag_value(invocation, "filter");
    Arena *scratch = arena_create(MAX_CASE_BYTES);
    size_t passed = 0, failed = 0, unsupported = 0;
    FOR_EACH (folder, folders) {
        if (filter && !g_regex_match_simple(filter, path_name(*folder), 0, 0))
            continue;
        arena_reset(scratch);
        Case test_case;
        Outcome outcome;
        if (!case_read(scratch, *folder, &test_case, error) ||
            !conform_case(scratch, &test_case, targets.items,
                          flag_value(invocation, "allowed-sets"), &outcome, error)) {
            fprintf(invocation->text, "error %s\n", error->message);
            failed++;
            continue;
        }
        ++*(outcome.verdict == VERDICT_PASS  ? &passed
            : outcome.verdict == VERDICT_BUG ? &failed
                                             : &unsupported);
        if (outcome.verdict == VERDICT_BUG ||
            (outcome.verdict != VERDICT_PASS && flag_value(invocation, "verbose")))
            fprintf(invocation->text, "%s %s: %s\n", verdict_name(outcome.verdict),
                    path_name(*folder), outcome_summary(scratch, &test_case, &outcome));
    }
    arena_destroy(scratch);
    targets_close(&targets);
    fprintf(invocation->text, "%zu passed, %zu failed, %zu unsupported\n", passed, failed,
            unsupported);
    return failed ? EXIT_FOUND : EXIT_CLEAN;
}

static const Flag FLAGS[] = {
    BACKEND_FLAGS,
    {"filter", "REGEX", "run only the cases whose names match"},
    {"allowed-sets", NULL, "judge by the oracle's allowed sets, and not by the stored outputs"},
    {"verbose", NULL, "also list the cases that are unsupported"},
    {0},
};

const Command CONFORM_COMMAND = {"conform",
                                 "DIR",
                                 "Run every case below a folder against its stored outputs",
                                 "",
                                 "harness conform corpus -b ort",
                                 FLAGS,
                                 run_conform};
