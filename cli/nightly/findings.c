#include "cli/nightly/findings.h"

#include "cli/case_operand.h"
#include "cli/nightly/selection.h"
#include "cli/terminal.h"
#include "reports/finding_json.h"
#include "support/text.h"
#include "triage/archive.h"
#include "triage/headline.h"
#include "triage/rank.h"

#include <errno.h>
#include <inttypes.h>

enum { HEADLINE_WIDTH = 110, PLACE_WIDTH = 40 };

// "3 critical, 12 high"
static const char *count_severities(Arena *arena, Findings findings) {
    size_t counts[SEVERITY_COUNT] = {0};
    Names parts = {0};
    FOR_EACH (finding, findings)
        counts[failure_severity(finding_top(finding))]++;
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++)
        if (counts[severity])
            LIST_PUSH(arena, parts,
                      arena_format(arena, "%zu %s", counts[severity], SEVERITY_NAMES[severity]));
    return names_join(arena, parts, ", ");
}

void print_findings(Invocation *invocation, Findings findings, size_t most, const char *store) {
    Arena *arena = invocation->arena;
    if (!findings.count) {
        fprintf(invocation->text, "No findings.\n");
        return;
    }
    fprintf(invocation->text, "%s: %s%s\n\n", text_counted(arena, findings.count, "finding"),
            count_severities(arena, findings),
            findings.count > most ? arena_format(arena, ". The %zu most urgent:", most) : "");
    Table table = {arena};
    TABLE_ROW(&table, "id", "severity", "state", "verdict", "backend", "hits", "culprit",
              "what is wrong");
    for (size_t i = 0; i < LESSER(findings.count, most); i++) {
        const Finding *finding = &findings.items[i];
        const Failure *top = finding_top(finding);
        TABLE_ROW(&table, text_printable(arena, finding->id), SEVERITY_NAMES[failure_severity(top)],
                  finding->marks[MARK_SUPPRESSED] ? "suppressed"
                                                  : STATE_NAMES[finding->standing.state],
                  verdict_name(top->verdict), text_printable(arena, top->backend),
                  arena_format(arena, "%" PRId64, finding->hits),
                  text_shortened(arena, failure_place(arena, top), PLACE_WIDTH),
                  text_shortened(arena, failure_headline(arena, top), HEADLINE_WIDTH));
    }
    table_print(&table, invocation->text);
    const char *flag = string_equal(store, "harness.db")
                           ? ""
                           : arena_format(arena, " --store %s", text_for_shell(arena, store));
    const char *program = text_for_shell(arena, program_invocation_name),
               *id = text_for_shell(arena, table.rows.items[1].items[0]);
    fprintf(
        invocation->text,
        "\nTo see one:         %s replay %s%s\nFor a bug report:   %s export %s%s --out report\n",
        program, id, flag, program, id, flag);
    if (findings.count > most)
        fprintf(invocation->text, "For all of them:    %s findings%s\n", program, flag);
}

void report_unchecked(Invocation *invocation, Names lines) {
    FOR_EACH (line, lines)
        fprintf(invocation->text, "not checked: %s\n", text_on_one_line(invocation->arena, *line));
    answer_set(invocation, "unchecked", json_texts(lines));
}

void report_refreshed(Invocation *invocation, size_t count) {
    if (count)
        fprintf(invocation->text, "Diagnosed again: %s from an older store\n",
                text_counted(invocation->arena, count, "variant"));
    answer_set(invocation, "refreshed", json_integer((json_int_t)count));
}

void answer_changes(Invocation *invocation, Findings findings) {
    json_int_t counts[STATE_COUNT] = {0};
    FOR_EACH (finding, findings)
        counts[finding->standing.state]++;
    json_object_update_new(
        invocation->answer,
        json_pack("{sI sI}", "regressed", counts[STATE_REGRESSED], "fixed", counts[STATE_FIXED]));
}

static ExitStatus run_findings(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Archive archive;
    Findings findings;
    // The flags are checked first, so that a slip in one is told even where there is no store.
    if (!select_findings(invocation, (Findings){0}, &findings) ||
        !archive_load(store_path(invocation), arena, WITHOUT_CASES, &archive, &invocation->error) ||
        !select_findings(invocation, archive.findings, &findings))
        return EXIT_TROUBLE;
    json_t *list = json_array();
    FOR_EACH (finding, findings)
        json_array_append_new(list, finding_json(arena, finding));
    if (!flag_value(invocation, "json"))
        print_findings(invocation, findings, findings.count, store_path(invocation));
    answer_set(invocation, "findings", list);
    return EXIT_CLEAN;
}

static const Flag FLAGS[] = {SELECTION_FLAGS, {"top", "N", "only the first N"}, STORE_FLAG, {0}};

const Command FINDINGS_COMMAND = {
    "findings",
    "",
    "List what fuzzing has found",
    "Each row is one finding. Those that are open come first, the most urgent on top. --json adds "
    "what\neach needs, its variants and the builds on which it fails.",
    "harness findings --store nightly.db",
    FLAGS,
    run_findings,
};
