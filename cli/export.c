#include "cli/export.h"

#include "cli/case_operand.h"
#include "cli/nightly/selection.h"
#include "corpus/case_writing.h"
#include "oracle/noise.h"
#include "oracle/plain.h"
#include "reports/reproduction.h"
#include "support/files.h"
#include "support/text.h"
#include "triage/archive.h"
#include "triage/headline.h"
#include "triage/identity.h"

static void add_expectations(Arena *arena, const Profile *profile, Case *test_case,
                             BugReport *report) {
    DataSet *set = test_case->sets.items;
    const Evaluation *evaluation =
        evaluate_any(arena, profile, &test_case->model, set->inputs, false);
    const Evidence *evidence = &report->failure->evidence;
    if (evaluation->status != NODE_DONE || evidence->output >= evaluation->outputs.count)
        return;
    FOR_EACH (output, evaluation->outputs)
        LIST_PUSH(arena, set->outputs, allowed_nominal(arena, *output));
    const Allowed *allowed = evaluation->outputs.items[evidence->output];
    if (report->failure->symptom != SYMPTOM_WRONG_VALUE || evidence->element >= allowed->count ||
        allowed->type == TYPE_STRING)
        return;
    Cell cell = allowed_get(allowed, evidence->element);
    if (evidence->reach > 0) {
        cell = cell_widen(cell_exact(cell.nominal), 0, evidence->reach);
    } else if (evaluation->plain || report->failure->verdict == VERDICT_DIVERGENCE) {
        Noise *noise = noise_create(arena, evaluation, &test_case->model, set->inputs);
        cell = cell_widen(cell_exact(cell.nominal), 0,
                          noise_reach(noise, evidence->output, evidence->element));
    }
    report->has_bounds = !cell.open && !cell.ends_only && cell.low < cell.high;
    report->low = cell.low;
    report->high = cell.high;
    report->nan_allowed = cell.nan;
}

bool report_of_failure(Arena *arena, const Failure *failure, const Profile *profile,
                       BugReport *report, Error *error) {
    Case *test_case = NEW(arena, Case);
    if (!case_parse(arena, failure->model, test_case, error))
        return false;
    if (!test_case->sets.count)
        return FAIL(error, "the stored case has no inputs");
    *report =
        (BugReport){.failure = failure, .test_case = test_case, .id = failure_id(arena, failure)};
    add_expectations(arena, profile, test_case, report);
    return true;
}

bool report_of_finding(Arena *arena, const Finding *finding, const Profile *profile,
                       BugReport *report, Error *error) {
    if (!report_of_failure(arena, finding_top(finding), profile, report, error))
        return FAIL_IN(error, "finding %s", finding->id);
    report->fails_on = finding_builds(arena, finding, true);
    report->passes_on = finding_builds(arena, finding, false);
    return true;
}

bool report_write(Arena *arena, const BugReport *report, const char *folder, Error *error) {
    EmbeddedFile files[] = {{"repro.py", bytes_of_string(bug_report_script(arena, report))},
                            {arena_format(arena, "test_%s.py", report->id),
                             bytes_of_string(bug_report_test(arena, report))},
                            {"report.md", bytes_of_string(bug_report_markdown(arena, report))}};
    return case_write(arena, folder, report->test_case, (Companions){files, COUNT_OF(files)},
                      error);
}

static bool export_finding(Invocation *invocation, const Finding *finding, const char *folder,
                           json_t *answer) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    const Failure *failure = finding_top(finding);
    const char *profile_name = flag_value(invocation, "profile");
    const Profile *profile = NULL;
    BugReport report;
    Reproduction ran = {REPRODUCTION_NOT_RUN, "--no-run was given"};
    if (!profile_name)
        profile_name = failure->evidence.profile ? failure->evidence.profile : "default";
    if (!profile_load(arena, profile_name, &profile, error) ||
        !report_of_finding(arena, finding, profile, &report, error) ||
        !report_write(arena, &report, folder, error) ||
        (!flag_value(invocation, "no-run") &&
         !reproduce(arena, &report, folder, flag_value(invocation, "python"), &ran, error)))
        return false;
    fprintf(invocation->text,
            "%s: %s\n  Wrote the case, repro.py, a test and report.md to %s\n  repro.py %s: %s\n",
            text_printable(arena, finding->id), failure_headline(arena, failure),
            text_printable(arena, folder),
            ran.kind == REPRODUCTION_NOT_RUN ? "was not run" : "was run",
            text_on_one_line(arena, ran.remark));
    json_object_update_new(answer, json_pack("{so so so so}", "id", json_text(finding->id), "path",
                                             json_text(folder), "reproduced",
                                             ran.kind == REPRODUCTION_NOT_RUN
                                                 ? json_null()
                                                 : json_boolean(ran.kind == REPRODUCTION_FAILS),
                                             "reproduction", json_text(ran.remark)));
    return true;
}

static bool export_top(Invocation *invocation, const char *folder) {
    Arena *arena = invocation->arena;
    Archive archive;
    Findings open = {0}, selected;
    if (!archive_load(store_path(invocation), arena, WITH_CASES, &archive, &invocation->error))
        return false;
    FOR_EACH (finding, archive.findings)
        if (finding_is_open(finding) || flag_value(invocation, "state"))
            LIST_PUSH(arena, open, *finding);
    if (!select_findings(invocation, open, &selected))
        return false;
    json_t *exported = json_array();
    answer_set(invocation, "exported", exported);
    answer_set(invocation, "path", json_text(folder));
    FOR_EACH (finding, selected) {
        json_t *answer = json_object();
        json_array_append_new(exported, answer);
        // An id in a stranger's store could be any text.
        const char *name = failure_id(arena, finding_top(finding));
        if (!export_finding(invocation, finding, path_join(arena, folder, name), answer))
            return false;
    }
    if (!selected.count)
        fprintf(invocation->text, "No finding is open and matches.\n");
    return true;
}

static ExitStatus run_export(Invocation *invocation) {
    const char *folder = NULL;
    const Finding *finding = NULL;
    bool top = flag_value(invocation, "top");
    bool done = (top != (invocation->operands.count == 1) ||
                 FAIL(&invocation->error, "give either an ID or --top N")) &&
                flag_required(invocation, "out", &folder) &&
                (top ? export_top(invocation, folder)
                     : finding_read(invocation, invocation->operands.items[0], &finding) &&
                           export_finding(invocation, finding, folder, invocation->answer));
    return done ? EXIT_CLEAN : EXIT_TROUBLE;
}

static const Flag FLAGS[] = {
    {"out", "DIR", "the folder to write", 'o'},
    {"top", "N", "write the N most urgent open findings, each to DIR/ID"},
    {"python", "PATH", "the Python that runs repro.py (default: python3)"},
    {"no-run", NULL, "do not run repro.py"},
    {"profile", "NAME", "the accuracy profile, if the finding's own file has moved"},
    STORE_FLAG,
    SELECTION_FLAGS,
    {0},
};

const Command EXPORT_COMMAND = {
    "export",
    "[ID]",
    "Write findings as bug reports",
    "Writes a finding's most urgent case as a case folder, with repro.py, a test for pytest and\n"
    "report.md. It then runs repro.py, and says whether that shows the failure. The start of an id "
    "is\n"
    "enough. The filters choose among the findings of --top.",
    "harness export 3fa2 --out report",
    FLAGS,
    run_export,
};
