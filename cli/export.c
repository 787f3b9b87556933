#include "cli/export.h"

#include "cli/case_operand.h"
#include "corpus/case_writing.h"
#include "oracle/noise.h"
#include "oracle/plain.h"
#include "reports/bug_report.h"
#include "support/files.h"
#include "support/text.h"
#include "triage/store.h"

static void add_expectations(Arena *arena, const Profile *profile, Case *test_case,
                             BugReport *report) {
    DataSet *set = test_case->sets.items;
    const Evaluation *evaluation =
        evaluate_any(arena, profile, &test_case->model, set->inputs, false);
    const Evidence *evidence = &report->sighting->evidence;
    if (evaluation->status != NODE_DONE || evidence->output >= evaluation->outputs.count)
        return;
    FOR_EACH (output, evaluation->outputs)
        LIST_PUSH(arena, set->outputs, allowed_nominal(arena, *output));
    const Allowed *allowed = evaluation->outputs.items[evidence->output];
    if (!string_equal(report->sighting->symptom, symptom_name(SYMPTOM_WRONG_VALUE)) ||
        evidence->element >= allowed->count || allowed->type == TYPE_STRING)
        return;
    Cell cell = allowed_get(allowed, evidence->element);
    if (evaluation->plain ||
        string_equal(report->sighting->verdict, verdict_name(VERDICT_DIVERGENCE))) {
        Noise *noise = noise_create(arena, evaluation, &test_case->model, set->inputs);
        cell = cell_widen(cell_exact(cell.nominal), 0,
                          noise_reach(noise, evidence->output, evidence->element));
    }
    report->has_bounds = !cell.open && !cell.ends_only && cell.low < cell.high;
    report->low = cell.low;
    report->high = cell.high;
    report->nan_allowed = cell.nan;
}

bool report_of_sighting(Arena *arena, const Sighting *sighting, const Profile *profile,
                        BugReport *report, Error *error) {
    Case *test_case = NEW(arena, Case);
    if (!case_parse(arena, sighting->model, test_case, error))
        return false;
    if (!test_case->sets.count)
        return FAIL(error, "the stored case has no inputs");
    *report = (BugReport){sighting, test_case};
    add_expectations(arena, profile, test_case, report);
    return true;
}

bool export_sighting(Arena *arena, const Sighting *sighting, const Profile *profile,
                     const char *folder, Error *error) {
    BugReport report;
    if (!report_of_sighting(arena, sighting, profile, &report, error))
        return false;
    EmbeddedFile files[] = {{"repro.py", bytes_of_string(bug_report_script(arena, &report))},
                            {"report.md", bytes_of_string(bug_report_markdown(arena, &report))}};
    return case_write(arena, folder, report.test_case, (Companions){files, COUNT_OF(files)}, error);
}

static ExitStatus run_export(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    const char *folder = NULL, *profile_name = flag_value(invocation, "profile");
    const Profile *profile = NULL;
    const Finding *finding = NULL;
    if (!flag_required(invocation, "out", &folder) ||
        !finding_read(invocation, invocation->operands.items[0], &finding))
        return EXIT_TROUBLE;
    const Sighting *sighting = finding_smallest(finding);
    if (!profile_name)
        profile_name = sighting->evidence.profile ? sighting->evidence.profile : "default";
    if (!profile_load(arena, profile_name, &profile, error) ||
        !export_sighting(arena, sighting, profile, folder, error))
        return EXIT_TROUBLE;
    fprintf(invocation->text, "Wrote model.onnx, test_data_set_0, repro.py and report.md to %s\n",
            text_printable(arena, folder));
    answer_set(invocation, "id", json_text(finding->id));
    answer_set(invocation, "path", json_text(folder));
    return EXIT_CLEAN;
}

static const Flag FLAGS[] = {
    {"out", "DIR", "the folder to write", 'o'},
    {"profile", "NAME", "the accuracy profile, if the finding's own file has moved"},
    STORE_FLAG,
    {0},
};

const Command EXPORT_COMMAND = {
    "export",
    "ID",
    "Write a finding as a bug report",
    "Writes the finding's smallest case as a case folder, whose model.onnx also replays alone, "
    "with a\n"
    "repro.py and a report.md. The start of an id is enough.",
    "harness export 3fa2 --out report",
    FLAGS,
    run_export,
};
