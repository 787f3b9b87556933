#include "cli/case_operand.h"
#include "cli/export.h"
#include "reports/dashboard.h"
#include "support/files.h"
#include "support/text.h"

typedef struct {
    const Profile *usual, *strict, *wgsl;
} Profiles;

// A profile's file may be on another machine. The default one then gives the bounds in repro.py.
static bool complete_report(void *context, Arena *arena, const Finding *finding,
                            BugReport *report) {
    const Profiles *profiles = context;
    const char *name = finding_top(finding)->evidence.profile;
    const Profile *profile = string_equal(name, "strict") ? profiles->strict
                             : string_equal(name, "wgsl") ? profiles->wgsl
                                                          : profiles->usual;
    Error unreadable;
    return report_of_finding(arena, finding, profile, report, &unreadable);
}

static ExitStatus run_report(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    const char *folder = NULL;
    Archive archive;
    Profiles profiles;
    if (!flag_required(invocation, "out", &folder) ||
        !archive_load(store_path(invocation), arena, WITH_CASES, &archive, error) ||
        !profile_load(arena, "default", &profiles.usual, error) ||
        !profile_load(arena, "strict", &profiles.strict, error) ||
        !profile_load(arena, "wgsl", &profiles.wgsl, error) ||
        !dashboard_write(arena, &archive, complete_report, &profiles, folder, error))
        return EXIT_TROUBLE;
    const char *page = path_join(arena, folder, "index.html");
    fprintf(invocation->text, "Wrote %s, with %s, and summary.md and junit.xml beside it\n",
            text_printable(arena, page), text_counted(arena, archive.findings.count, "finding"));
    answer_set(invocation, "path", json_text(page));
    return EXIT_CLEAN;
}

static const Flag FLAGS[] = {{"out", "DIR", "the folder to write", 'o'}, STORE_FLAG, {0}};

const Command REPORT_COMMAND = {
    "report",
    "",
    "Write the dashboard",
    "DIR/index.html opens from a file, and needs no network. DIR/summary.md and DIR/junit.xml are "
    "for a\nCI job.",
    "harness report --out site",
    FLAGS,
    run_report,
};
