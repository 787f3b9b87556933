// report.md
#include "model/describe.h"
#include "model/onnx_file.h"
#include "reports/bug_report.h"
#include "reports/markup.h"
#include "support/backtrace.h"
#include "support/checked.h"
#include "support/files.h"
#include "support/text.h"
#include "triage/headline.h"
#include "triage/rank.h"

#include <glib.h>
#include <string.h>

enum { GRAPH_LINES = 40 };

static void write_block(Buffer *page, const char *language, const char *text) {
    const char *fence = markdown_fence(page->arena, text, 3);
    buffer_format(page, "%s%s\n%s%s%s\n\n", fence, language, text,
                  *text && text[strlen(text) - 1] == '\n' ? "" : "\n", fence);
}

static void write_lines(Buffer *page, Names lines) {
    Names printable = {0};
    FOR_EACH (line, lines)
        LIST_PUSH(page->arena, printable, text_printable(page->arena, *line));
    write_block(page, "text", names_join(page->arena, printable, "\n"));
}

// `folders` is a pattern for what is left out.
static const char *without_folders(Arena *arena, const char *text, const char *folders) {
    g_autoptr(GRegex) regex = g_regex_new(folders, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    return text ? arena_adopt(arena, g_regex_replace_literal(regex, text, -1, 0, "", 0, NULL))
                : NULL;
}

static void write_builds(Buffer *page, const char *result, Names builds) {
    Arena *arena = page->arena;
    Names plain = {0};
    FOR_EACH (build, builds)
        LIST_PUSH(arena, plain, without_folders(arena, *build, "(?<=\\().*/"));
    if (builds.count)
        buffer_format(page, "- It %s on %s.\n", result,
                      markdown_code(arena, names_join(arena, plain, ", ")));
}

static void write_description(Buffer *page, const BugReport *report) {
    Arena *arena = page->arena;
    const Failure *failure = report->failure;
    const Evidence *evidence = &failure->evidence;
    const Model *model = &report->test_case->model;
    buffer_format(page, "### Describe the issue\n\nThis model, at opset %d:\n\n",
                  opsets_default_version(model->opsets));
    write_lines(page, describe_graph(arena, &model->graph, report->test_case->sets.items->inputs,
                                     GRAPH_LINES));
    if (evidence->summary) {
        buffer_format(page, "gives:\n\n");
        write_lines(page, (Names){(const char *[]){evidence->summary}, 1});
    }
    if (evidence->log)
        write_lines(page, names_split(arena, evidence->log, "\n"));
    buffer_format(page, "Results for each optimization level:\n\n");
    write_lines(page, evidence->level_results);
    if (failure->culprit)
        buffer_format(page,
                      "- Culprit: %s. With it and the later passes disabled, the fault is gone.\n",
                      markdown_code(arena, failure->culprit));
    if (evidence->at_fault)
        buffer_format(page, "- At fault: %s.\n", markdown_code(arena, evidence->at_fault));
    if (failure->title_kind >= TITLE_TRADE)
        buffer_format(page, "- This is %s.\n", markdown_code(arena, failure->title));
    buffer_format(page, "- Severity: %s.\n", SEVERITY_NAMES[failure_severity(failure)]);
    if (failure->error > 0)
        buffer_format(page, "- The error is %.2g of the output's size.\n", failure->error);
    if (failure->needs.count)
        buffer_format(
            page, "- It needs: %s.\n",
            markdown_code(arena, names_join(arena, needs_names(arena, failure->needs), ", ")));
    write_builds(page, "fails", report->fails_on);
    write_builds(page, "passes", report->passes_on);
    if (evidence->node)
        buffer_format(page, "- It first shows at %s.\n", markdown_code(arena, evidence->node));
    if (evidence->other_spec)
        buffer_format(page, "- It was compared with %s.\n",
                      markdown_code(arena, evidence->other_spec));
    if (evidence->advice)
        buffer_format(page, "- To make the model portable: %s.\n",
                      markdown_code(arena, evidence->advice));
    if (evidence->rate < 1)
        buffer_format(page, "- It is flaky, and showed in %.0f%% of further runs.\n",
                      100 * evidence->rate);
    buffer_format(
        page, "- Rule of the specification: %s.\n\n",
        markdown_code(arena,
                      evidence->rule
                          ? evidence->rule
                          : "a valid model must load and run, with the same result each time"));
}

// A report is pasted in public, and an older store kept the paths of its machine.
static const BugReport *without_paths(Arena *arena, const BugReport *report) {
    BugReport *copy = CLONE(arena, report);
    Failure *failure = CLONE(arena, report->failure);
    Evidence *evidence = &failure->evidence;
    evidence->spec = without_folders(arena, evidence->spec, "(?<==)[^,]*/");
    evidence->other_spec = without_folders(arena, evidence->other_spec, "(?<==)[^,]*/");
    evidence->summary = text_without_paths(arena, evidence->summary);
    evidence->log = text_without_paths(arena, evidence->log);
    copy->failure = failure;
    return copy;
}

const char *bug_report_markdown(Arena *arena, const BugReport *report) {
    report = without_paths(arena, report);
    const Failure *failure = report->failure;
    const Evidence *evidence = &failure->evidence;
    Buffer page = {.arena = arena};
    buffer_format(&page, "# %s%s%s\n\n", markdown_text(arena, failure_headline(arena, failure)),
                  !failure->culprit ? ""
                  : failure->cause  ? ", in a kernel that is reached through "
                                    : ", caused by ",
                  failure->culprit ? markdown_code(arena, failure->culprit) : "");
    write_description(&page, report);
    const Graph *before = model_peek(arena, evidence->before),
                *after = model_peek(arena, evidence->after);
    if (before && after) {
        buffer_format(&page, "The graph before the culprit, and after it:\n\n");
        write_lines(&page, describe_graph(arena, before, (Feeds){0}, GRAPH_LINES));
        write_lines(&page, describe_graph(arena, after, (Feeds){0}, GRAPH_LINES));
    }
    buffer_format(&page, "### To reproduce\n\n");
    write_block(&page, "python", bug_report_script(arena, report));
    buffer_format(&page, "### Platform\n\n%s\n\n### %s\n\n%s\n\n",
                  markdown_code(arena, evidence->platform),
                  string_equal(failure->backend, "ort") || strncmp(failure->backend, "ort-", 4) == 0
                      ? "ONNX Runtime Version or Commit ID"
                      : "Version",
                  markdown_code(arena, evidence->version));
    buffer_format(&page, "### Execution Provider\n\n%s, through harness %s\n",
                  markdown_code(arena, evidence->spec), HARNESS_VERSION);
    return buffer_text(&page);
}
