#include "cli/nightly/findings.h"

#include "cli/case_operand.h"
#include "cli/terminal.h"
#include "reports/finding_json.h"
#include "support/text.h"
#include "triage/store.h"

#include <errno.h>
#include <inttypes.h>

enum { OPS_WIDTH = 44, CAUSE_WIDTH = 60 };

const char *describe_ops(Arena *arena, Names ops) {
    return text_shortened(arena, text_printable(arena, names_join(arena, ops, " ")), OPS_WIDTH);
}

void print_findings(Invocation *invocation, Findings findings, const char *store) {
    Arena *arena = invocation->arena;
    if (!findings.count) {
        fprintf(invocation->text, "No findings.\n");
        return;
    }
    Table table = {arena};
    TABLE_ROW(&table, "id", "state", "verdict", "backend", "symptom", "hits", "operators",
              "culprit or message");
    FOR_EACH (finding, findings) {
        const Sighting *smallest = finding_smallest(finding);
        const char *cause = smallest->culprit ? smallest->culprit : smallest->title;
        if (smallest->culprit && smallest->title)
            cause = arena_format(arena, "%s: %s", cause, smallest->title);
        TABLE_ROW(
            &table, text_printable(arena, finding->id),
            finding->marks[MARK_SUPPRESSED] ? "suppressed" : STATE_NAMES[finding->standing.state],
            text_printable(arena, smallest->verdict), text_printable(arena, smallest->backend),
            text_printable(arena, smallest->symptom),
            arena_format(arena, "%" PRId64, finding->hits), describe_ops(arena, smallest->ops),
            cause ? text_shortened(arena, text_printable(arena, cause), CAUSE_WIDTH) : "");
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
}

void report_unchecked(Invocation *invocation, Names lines) {
    FOR_EACH (line, lines)
        fprintf(invocation->text, "not checked: %s\n", text_on_one_line(invocation->arena, *line));
    answer_set(invocation, "unchecked", json_texts(lines));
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
    Names states =
              names_split(arena, names_join(arena, flag_values(invocation, "state"), ","), ", "),
          known = {(const char **)STATE_NAMES, STATE_COUNT};
    FOR_EACH (state, states)
        if (!(names_contain(known, *state) ||
              fail_unknown(&invocation->error, "state", *state, known)))
            return EXIT_TROUBLE;
    Archive archive;
    if (!archive_load(store_path(invocation), arena, WITHOUT_CASES, &archive, &invocation->error))
        return EXIT_TROUBLE;
    Findings findings = {0};
    json_t *list = json_array();
    FOR_EACH (finding, archive.findings) {
        if (states.count && !names_contain(states, STATE_NAMES[finding->standing.state]))
            continue;
        LIST_PUSH(arena, findings, *finding);
        json_array_append_new(list, finding_json(finding));
    }
    if (!flag_value(invocation, "json"))
        print_findings(invocation, findings, store_path(invocation));
    answer_set(invocation, "findings", list);
    return EXIT_CLEAN;
}

static const Flag FLAGS[] = {
    {"state", "A,B", "list only those in these states, such as new,regressed"}, STORE_FLAG, {0}};

const Command FINDINGS_COMMAND = {
    "findings",
    "",
    "List what fuzzing has found",
    "Each row is one finding, with the operators of its smallest case. --json adds its variants.",
    "harness findings --store nightly.db",
    FLAGS,
    run_findings,
};
