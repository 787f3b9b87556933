#include "cli/explain.h"

#include "cli/terminal.h"
#include "diagnosis/advice.h"
#include "diagnosis/evidence.h"
#include "model/describe.h"
#include "model/onnx_file.h"
#include "reports/finding_json.h"
#include "support/backtrace.h"
#include "support/text.h"
#include "triage/headline.h"
#include "triage/identity.h"
#include "triage/rank.h"

enum { GRAPH_LINES = 16, LINE_WIDTH = 140, LOG_LINES = 12 };

void print_graph(Arena *arena, FILE *stream, const Graph *graph, Feeds feeds) {
    Names lines = describe_graph(arena, graph, feeds, GRAPH_LINES);
    FOR_EACH (line, lines)
        fprintf(stream, "  %s\n", text_shortened(arena, *line, LINE_WIDTH));
}

static void print_elements(Arena *arena, FILE *stream, const Diagnosis *diagnosis) {
    const Outcome *outcome = &diagnosis->outcome;
    const Mismatch *mismatch = &outcome->mismatch;
    const Tensor *actual = mismatch->actual->tensor;
    const char *name =
        text_printable(arena, outcome_output_name(diagnosis->trial->test_case, outcome));
    fprintf(stream, "%zu of %zu elements of '%s' %s\n\n", mismatch->wrong_count, actual->count,
            name, mismatch->expected ? "differ" : "are wrong");
    const char *other = "allowed";
    if (outcome->other.target)
        other = arena_format(arena, "%s (opt=%s)", target_label(arena, outcome->other.target),
                             level_name(outcome->other.level));
    else if (mismatch->expected)
        other = outcome->rule == &RULE_NOISE || outcome->rule == &RULE_NARROW_NOISE ? "exact"
                : outcome->symptom == SYMPTOM_NONDETERMINISTIC                      ? "first run"
                                                                                    : "stored";
    Table table = {arena};
    TABLE_ROW(&table, "element",
              outcome->other.target ? target_label(arena, diagnosis->target) : "actual", other);
    Names cells = describe_wrong_elements(arena, diagnosis->trial->test_case, outcome);
    for (size_t i = 0; i < cells.count; i += 3)
        table_add(&table, cells.items + i, 3);

    table_print(&table, stream);
}

static void print_log(Arena *arena, FILE *stream, const char *log) {
    Names lines = names_split(arena, backtrace_describe(arena, log), "\n");
    fputc('\n', stream);
    for (size_t i = 0; i < LESSER(lines.count, LOG_LINES); i++)
        fprintf(stream, "  | %s\n", text_printable(arena, lines.items[i]));
}

static const char *describe_culprit(Arena *arena, const Fault *fault) {
    const char *level = level_name(fault->setting.level);
    if (fault->setting.level == LEVEL_NONE)
        return "none: it fails with the optimizer off";
    if (!fault->culprit && fault->setting.target->capabilities->one_level)
        return "no pass that can be switched off";
    if (!fault->culprit)
        return arena_format(arena, "no pass that can be switched off; it fails from opt=%s", level);
    const char *within = string_equal(fault->culprit, fault->culprit_pass)
                             ? ""
                             : arena_format(arena, " in %s", fault->culprit_pass);
    return text_printable(arena,
                          arena_format(arena, "%s%s, from opt=%s", fault->culprit, within, level));
}

static const char *describe_operators(Arena *arena, const Graph *graph) {
    return text_shortened(
        arena, text_printable(arena, names_join(arena, graph_operators(arena, graph), " ")),
        LINE_WIDTH);
}

void print_diagnosis(Arena *arena, FILE *stream, const Diagnosis *diagnosis) {
    const Outcome *outcome = &diagnosis->outcome;
    const Case *test_case = diagnosis->trial->test_case;
    fprintf(stream, "\n%s: ", target_label(arena, diagnosis->target));
    if (outcome->mismatch.symptom == SYMPTOM_WRONG_VALUE)
        print_elements(arena, stream, diagnosis);
    else
        fprintf(stream, "%s\n", outcome_summary(arena, test_case, outcome));
    if (outcome->reply.log)
        print_log(arena, stream, outcome->reply.log);
    fputc('\n', stream);
    if (outcome->part)
        fprintf(stream, "  without  the nodes that it may lawfully refuse\n");
    if (test_case->earlier.count)
        fprintf(stream, "  after    %s, which the case holds\n",
                text_counted(arena, test_case->earlier.count, "earlier model"));
    if (test_case->sets.count > 1)
        fprintf(stream, "  inputs   set %zu of %zu\n", outcome->set + 1, test_case->sets.count);
    const char *node = diagnosis_node(arena, diagnosis);
    if (node)
        fprintf(stream, "  %-8s %s\n", diagnosis->rewrite.fused ? "fused" : "node",
                text_shortened(arena, node, LINE_WIDTH));
    if (diagnosis->rate < 1)
        fprintf(stream, "  flaky    it showed in %.0f%% of further runs\n", 100 * diagnosis->rate);
    if (outcome->excess > 0)
        fprintf(stream, "  error    %s\n",
                isfinite(outcome->excess)
                    ? arena_format(arena, "%.0f times the noise", outcome->excess)
                    : "where rounding makes no noise at all");
    if (diagnosis->blamed && outcome->verdict != VERDICT_PORTABILITY)
        fprintf(stream, "  culprit  %s\n", describe_culprit(arena, &diagnosis->fault));
    if (diagnosis->rewrite.at_fault)
        fprintf(stream, "  at fault the %s: %s\n", diagnosis->rewrite.at_fault,
                text_printable(arena, diagnosis->rewrite.reason));
    if (diagnosis->fault.trade)
        fprintf(stream, "  trade    %s\n", text_printable(arena, diagnosis->fault.trade));
    if (outcome->rule)
        fprintf(stream, "  rule     %s\n", describe_rule(arena, outcome->rule));
    if (portability_advice(outcome))
        fprintf(stream, "  advice   %s\n", portability_advice(outcome));
    const Graph *before = model_peek(arena, diagnosis->before),
                *after = model_peek(arena, diagnosis->after);
    if (before)
        fprintf(stream, "  before   %s\n", describe_operators(arena, before));
    if (after)
        fprintf(stream, "  after    %s\n", describe_operators(arena, after));
}

void report_failure(Arena *arena, FILE *stream, const Failure *failure, json_t *answer) {
    json_object_set_new(answer, "id", json_text(failure ? failure_id(arena, failure) : NULL));
    if (!failure)
        return;
    fprintf(stream, "\nFinding %s, of %s severity: %s.\n", failure_id(arena, failure),
            SEVERITY_NAMES[failure_severity(failure)], failure_headline(arena, failure));
    json_object_update_new(answer, diagnosis_json(arena, failure));
}
