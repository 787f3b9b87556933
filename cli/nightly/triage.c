#include "cli/case_operand.h"
#include "reports/finding_json.h"
#include "support/name_map.h"
#include "support/text.h"
#include "triage/archive.h"
#include "triage/headline.h"

#include <glib.h>

static bool read_marks(Invocation *invocation, const Archive *archive, const Finding *finding,
                       const char **marks) {
    Error *error = &invocation->error;
    const char *original = flag_value(invocation, "duplicate-of"),
               *link = flag_value(invocation, "link");
    bool wont_fix = flag_value(invocation, "wont-fix"), reopen = flag_value(invocation, "reopen");
    if (wont_fix + reopen + (original != NULL) > 1)
        return FAIL(error, "give only one of --duplicate-of, --wont-fix and --reopen");
    const Finding *other = NULL;
    if (original && !findings_find(archive->findings, original, &other, error))
        return false;
    if (other && (other == finding || other->marks[MARK_DUPLICATE_OF]))
        return FAIL(error, "%s is %s", other->id,
                    other == finding ? "this same finding"
                                     : "a duplicate itself; name its original");
    if (other || wont_fix || reopen) {
        marks[MARK_STATE] = reopen ? "" : STATE_NAMES[other ? STATE_DUPLICATE : STATE_WONT_FIX];
        marks[MARK_DUPLICATE_OF] = other ? other->id : "";
    }
    if (link && !g_regex_match_simple("^(-|https?://\\S+)$", link, G_REGEX_CASELESS, 0))
        return FAIL(error, "--link: '%s' does not start with http:// or https://", link);
    marks[MARK_LINK] = string_equal(link, "-") ? "" : link;
    marks[MARK_NOTE] =
        string_equal(flag_value(invocation, "note"), "-") ? "" : flag_value(invocation, "note");
    return true;
}

static void show(Invocation *invocation, const Finding *finding) {
    Arena *arena = invocation->arena;
    fprintf(invocation->text, "%s: %s\n", text_printable(arena, finding->id),
            STATE_NAMES[finding->standing.state]);
    fprintf(invocation->text, "  %s\n", failure_headline(arena, finding_top(finding)));
    for (Mark mark = MARK_DUPLICATE_OF; mark < MARK_COUNT; mark++)
        if (finding->marks[mark])
            fprintf(invocation->text, "  %s: %s\n", MARK_NAMES[mark],
                    text_printable(arena, finding->marks[mark]));
    // Only the changes, since a check is added each night.
    NameMap latest = {.arena = arena};
    FOR_EACH (check, finding->checks) {
        const char *result = check_result_name(check->result);
        if (name_map_get(&latest, check->build) != result)
            fprintf(invocation->text, "  %.10s  %s on %s\n",
                    text_printable(arena, check->run->started), result,
                    text_printable(arena, check->build));
        name_map_set(&latest, check->build, result);
    }
    json_object_update_new(invocation->answer, finding_json(arena, finding));
}

static ExitStatus run_triage(Invocation *invocation) {
    Error *error = &invocation->error;
    const char *marks[MARK_COUNT] = {0};
    Store *store = NULL;
    Archive archive;
    const Finding *finding = NULL;
    bool done = store_open(store_path(invocation), STORE_EXISTING, &store, error) &&
                archive_read(store, invocation->arena, WITHOUT_CASES, &archive, error) &&
                findings_find(archive.findings, invocation->operands.items[0], &finding, error) &&
                read_marks(invocation, &archive, finding, marks) &&
                store_mark(store, finding->id, marks, error);
    store_close(store);
    if (!done || !finding_read(invocation, finding->id, &finding))
        return EXIT_TROUBLE;
    show(invocation, finding);
    return EXIT_CLEAN;
}

static const Flag FLAGS[] = {
    {"duplicate-of", "ID", "it has the same cause as that finding"},
    {"wont-fix", NULL, "it is to stay as it is"},
    {"reopen", NULL, "undo either of those"},
    {"note", "TEXT", "a note; - clears it"},
    {"link", "URL", "the upstream report; - clears it"},
    STORE_FLAG,
    {0},
};

const Command TRIAGE_COMMAND = {
    "triage",
    "ID",
    "Mark a finding, and show its history",
    "A duplicate or a won't-fix never fails a run. The other states follow from what the runs see.",
    "harness triage 3fa2 --link https://example.com/issues/1 --note 'seen in production'",
    FLAGS,
    run_triage,
};
