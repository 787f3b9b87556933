#include "cli/nightly/findings.h"

#include "cli/case_operand.h"
#include "cli/terminal.h"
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
        const Variant *smallest = finding->variants.items;
        const char *cause = finding->culprit ? finding->culprit : finding->title;
        if (finding->culprit && finding->title)
            cause = arena_format(arena, "%s: %s", cause, finding->title);
        TABLE_ROW(&table, text_printable(arena, finding->id), text_printable(arena, finding->state),
                  text_printable(arena, finding->verdict), text_printable(arena, finding->backend),
                  text_printable(arena, smallest->symptom),
                  arena_format(arena, "%" PRId64, finding->hits),
                  describe_ops(arena, smallest->ops),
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

static json_t *variant_json(const Variant *variant) {
    return json_pack("{so so sI sI}", "symptom", json_text(variant->symptom), "ops",
                     json_texts(variant->ops), "nodes", (json_int_t)variant->ops.count, "hits",
                     (json_int_t)variant->hits);
}

json_t *findings_json(Findings findings) {
    json_t *list = json_array();
    FOR_EACH (finding, findings) {
        json_t *variants = json_array();
        FOR_EACH (variant, finding->variants)
            json_array_append_new(variants, variant_json(variant));
        json_t *object =
            json_pack("{so so so so so so so so}", "id", json_text(finding->id), "state",
                      json_text(finding->state), "verdict", json_text(finding->verdict), "backend",
                      json_text(finding->backend), "culprit", json_text(finding->culprit), "title",
                      json_text(finding->title), "first_seen", json_text(finding->first_seen),
                      "last_seen", json_text(finding->last_seen));
        json_object_update_new(object, variant_json(finding->variants.items));
        json_object_update_new(
            object, json_pack("{sI so}", "hits", (json_int_t)finding->hits, "variants", variants));
        json_array_append_new(list, object);
    }
    return list;
}

static ExitStatus run_findings(Invocation *invocation) {
    Store *store = NULL;
    Findings findings;
    bool listed = store_open(store_path(invocation), false, &store, &invocation->error) &&
                  store_list(store, invocation->arena, &findings, &invocation->error);
    store_close(store);
    if (!listed)
        return EXIT_TROUBLE;
    if (!flag_value(invocation, "json"))
        print_findings(invocation, findings, store_path(invocation));
    answer_set(invocation, "findings", findings_json(findings));
    return EXIT_CLEAN;
}

static const Flag FLAGS[] = {STORE_FLAG, {0}};

const Command FINDINGS_COMMAND = {
    "findings",
    "",
    "List what fuzzing has found",
    "Each row is one finding, with the operators of its smallest case. --json adds its variants.",
    "harness findings --store nightly.db",
    FLAGS,
    run_findings,
};
