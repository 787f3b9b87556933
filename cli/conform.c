#include "trial/conform.h"
#include "triage/store.h"
#include "trial/flaws.h"
#include "trial/pins.h"

#include "cli/command.h"
#include "cli/terminal.h"
#include "corpus/case_folder.h"
#include "corpus/node_tests.h"
#include "generator/inputs.h"
#include "model/onnx_file.h"
#include "reports/conformance.h"
#include "support/clock.h"
#include "support/output_folder.h"
#include "support/process.h"
#include "support/text.h"
#include "trial/baseline.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

// The folder's path below the root, or its own name if it is the root.
static const char *case_name(Arena *arena, const char *root, const char *folder) {
    const char *below = folder + LESSER(strlen(root), strlen(folder));
    below += strspn(below, "/");
    return *below ? below : arena_adopt(arena, g_path_get_basename(folder));
}

// A real folder comes first. Up to onnx 1.22, the package held the node tests as files.
static bool resolve_root(Invocation *invocation, const char **root) {
    if (path_exists(*root))
        return true;
    if (string_equal(*root, NODE_TESTS))
        return node_tests_find(invocation->arena, root, &invocation->error);
    return !strstr(*root, "onnx/backend/test/data/node") ||
           FAIL(&invocation->error,
                "%s: this onnx package holds no node tests as files; run 'harness fetch " NODE_TESTS
                "', and then 'harness conform " NODE_TESTS "'",
                *root);
}

static bool select_cases(Invocation *invocation, const char *root, Names *selected) {
    const char *filter = flag_value(invocation, "filter");
    g_autoptr(GError) cause = NULL;
    g_autoptr(GRegex) regex =
        g_regex_new(filter ? filter : "", G_REGEX_CASELESS | G_REGEX_RAW, 0, &cause);
    if (!regex)
        return FAIL(&invocation->error, "--filter: %s", cause->message);
    Names folders;
    if (!case_find_all(invocation->arena, root, &folders, &invocation->error))
        return false;
    FOR_EACH (folder, folders)
        if (g_regex_match(regex, case_name(invocation->arena, root, *folder), 0, NULL))
            LIST_PUSH(invocation->arena, *selected, *folder);
    return selected->count ||
           FAIL(&invocation->error, "%s: there is no case folder with a model.onnx%s", root,
                filter ? " whose name matches the filter" : " below it");
}

static const char *flaw_of(Arena *arena, const Case *test_case, const Target *target) {
    Trial trial = trial_begin(arena, test_case);
    const Evaluation *evaluation = trial_evaluation(&trial, target->profile, 0);
    Model mended;
    const char *flaw = evaluation->flawed
                           ? evaluation->problem.message
                           : model_flaw(arena, &test_case->model, evaluation, &mended);
    return flaw ? arena_format(arena, "the case is at fault: %s", flaw) : NULL;
}

// A case that cannot be read fails, so that one bad folder does not end a long run.
static bool run_case(Invocation *invocation, Arena *scratch, const char *folder,
                     const Target *target, Allowance tolerance, CaseResult *result,
                     Outcome *judged) {
    Case test_case;
    Outcome outcome;
    Error unreadable;
    if (!case_read_with_inputs(scratch, folder, &test_case, &unreadable)) {
        result->kind = RESULT_FAILED;
        result->message =
            arena_string(invocation->arena, text_printable(scratch, unreadable.message));
        return true;
    }
    double start = wall_seconds();
    if (!conform_case(scratch, &test_case, target, flag_value(invocation, "allowed-sets"),
                      tolerance, &outcome, &invocation->error))
        return false;
    *judged = outcome;
    result->seconds = wall_seconds() - start;
    case_result_classify(invocation->arena, &test_case.model, result);
    result->kind = outcome.verdict == VERDICT_PASS  ? RESULT_PASSED
                   : verdict_fails(outcome.verdict) ? RESULT_FAILED
                                                    : RESULT_UNSUPPORTED;
    if (result->kind != RESULT_PASSED)
        result->message =
            arena_string(invocation->arena, outcome_summary(scratch, &test_case, &outcome));
    const char *complaint =
        result->kind == RESULT_FAILED ? flaw_of(scratch, &test_case, target) : NULL;
    if (result->kind == RESULT_PASSED &&
        !pins_check(scratch, folder, &test_case, target, &complaint, &invocation->error))
        return false;
    if (complaint) {
        result->kind = RESULT_FAILED;
        result->message = arena_string(invocation->arena, text_printable(scratch, complaint));
    }
    return true;
}

static bool run_against_baseline(Invocation *invocation, Arena *scratch, const char *folder,
                                 const Target *target, Allowance tolerance, CaseResult *result) {
    Outcome outcome = {0};
    if (!run_case(invocation, scratch, folder, target, tolerance, result, &outcome))
        return false;
    Ailment ailment = {outcome.verdict, outcome.symptom};
    // A case that cannot be read has no opset, and is no fault of either build.
    for (int run = 0; target->baseline && result->kind == RESULT_FAILED && result->opset &&
                      !result->shared && run < BASELINE_RUNS;
         run++) {
        CaseResult other = *result;
        arena_reset(scratch);
        if (!run_case(invocation, scratch, folder, target->baseline, tolerance, &other, &outcome))
            return false;
        result->shared = other.kind == RESULT_FAILED && baseline_is_as_bad(&outcome, ailment);
    }
    return true;
}

static bool run_cases(Invocation *invocation, Names folders, Targets targets, Allowance tolerance,
                      CaseResults *results) {
    Arena *arena = invocation->arena, *scratch = arena_create(MAX_CASE_BYTES);
    Progress progress = progress_begin();
    size_t total = folders.count * targets.count, failed = 0;
    bool going = true;
    for (size_t i = 0; i < total; i++) {
        const Target *target = &targets.items[i / folders.count];
        const char *folder = folders.items[i % folders.count];
        CaseResult result = {case_name(arena, invocation->operands.items[0], folder),
                             target->spec.text};
        arena_reset(scratch);
        going = (!interrupted() || FAIL(&invocation->error, "interrupted")) &&
                run_against_baseline(invocation, scratch, folder, target, tolerance, &result);
        if (!going)
            break;
        LIST_PUSH(arena, *results, result);
        failed += result.kind == RESULT_FAILED && !result.shared;
        if ((result.kind == RESULT_FAILED && !result.shared) ||
            (result.kind == RESULT_UNSUPPORTED && flag_value(invocation, "verbose"))) {
            progress_clear(&progress);
            fprintf(invocation->text, "%s %s%s%s: %s\n",
                    result.kind == RESULT_FAILED ? "FAILED" : "unsupported",
                    text_printable(scratch, result.name), targets.count > 1 ? " on " : "",
                    targets.count > 1 ? result.backend : "", result.message);
        }
        progress_show(&progress, "%zu of %zu cases, %zu failed", i + 1, total, failed);
    }
    progress_clear(&progress);
    arena_destroy(scratch);
    return going;
}

static const char *describe_cell_counts(Arena *arena, const MatrixCell *cell) {
    const size_t *counts = cell->counts;
    size_t total = counts[RESULT_PASSED] + counts[RESULT_FAILED] + counts[RESULT_UNSUPPORTED];
    return arena_format(arena, "%d: %zu/%zu%s", cell->opset, counts[RESULT_PASSED], total,
                        counts[RESULT_FAILED] ? " FAILED" : "");
}

static void print_matrix(Invocation *invocation, Matrix matrix) {
    Arena *arena = invocation->arena;
    Table table = {arena};
    TABLE_ROW(&table, "backend", "operator", "type", "opset: passed/cases");
    for (size_t i = 0, next = 0; i < matrix.count; i = next) {
        const MatrixCell *first = &matrix.items[i];
        Names opsets = {0};
        for (; next < matrix.count && matrix.items[next].backend == first->backend &&
               string_equal(matrix.items[next].op, first->op) &&
               matrix.items[next].type == first->type;
             next++)
            LIST_PUSH(arena, opsets, describe_cell_counts(arena, &matrix.items[next]));
        TABLE_ROW(&table, first->backend, text_printable(arena, first->op), type_name(first->type),
                  names_join(arena, opsets, "   "));
    }
    table_print(&table, invocation->text);
}

// Only results of the same cases can stand side by side.
static const char *suite_name(Invocation *invocation) {
    const char *filter = flag_value(invocation, "filter");
    g_autofree char *root = g_canonicalize_filename(invocation->operands.items[0], NULL);
    return arena_format(invocation->arena, "%s%s%s", path_name(root), filter ? " " : "",
                        filter ? filter : "");
}

static bool keep_matrix(Invocation *invocation, const char *builds, Matrix matrix, size_t cases) {
    const char *path = flag_value(invocation, "store");
    Store *store = NULL;
    json_t *details = json_pack("{so so}", "suite", json_text(suite_name(invocation)), "matrix",
                                matrix_json(matrix));
    RunRecord run = {"conform", builds, .cases = cases,
                     .details = json_finish(invocation->arena, details)};
    bool kept = !path || (store_open(path, STORE_CREATE, &store, &invocation->error) &&
                          store_begin_run(store, &run, &invocation->error) &&
                          store_update_run(store, &run, &invocation->error));
    store_close(store);
    return kept;
}

static ExitStatus report(Invocation *invocation, const char *builds, CaseResults results) {
    Arena *arena = invocation->arena;
    size_t counts[RESULT_COUNT] = {0}, shared = 0;
    FOR_EACH (result, results)
        ++*(result->shared ? &shared : &counts[result->kind]);
    Matrix matrix = conformance_matrix(arena, results);
    if (flag_value(invocation, "matrix"))
        print_matrix(invocation, matrix);
    fprintf(invocation->text, "%s: %zu passed, %zu failed, %zu unsupported%s\n",
            text_counted(arena, results.count, "case"), counts[RESULT_PASSED],
            counts[RESULT_FAILED], counts[RESULT_UNSUPPORTED],
            shared ? arena_format(arena, ", %zu left out that fail on the baseline too", shared)
                   : "");
    answer_set(invocation, "shared", json_integer((json_int_t)shared));
    json_object_update_new(invocation->answer,
                           json_pack("{sI sI sI sI so so}", "total", (json_int_t)results.count,
                                     "passed", (json_int_t)counts[RESULT_PASSED], "failed",
                                     (json_int_t)counts[RESULT_FAILED], "unsupported",
                                     (json_int_t)counts[RESULT_UNSUPPORTED], "matrix",
                                     matrix_json(matrix), "results", results_json(results)));
    const char *junit = flag_value(invocation, "junit"),
               *suite = targets_used_software() ? "harness conform on " SOFTWARE_DRIVER
                                                : "harness conform";
    if (junit && !file_write(junit, bytes_of_string(results_junit(arena, results, suite)),
                             &invocation->error))
        return EXIT_TROUBLE;
    if (!keep_matrix(invocation, builds, matrix, results.count))
        return EXIT_TROUBLE;
    if (counts[RESULT_UNSUPPORTED] < results.count)
        return counts[RESULT_FAILED] ? EXIT_FOUND : EXIT_CLEAN;
    error_set(&invocation->error, "nothing was tested, since every case is unsupported");
    return EXIT_TROUBLE;
}

static bool check_junit_path(Invocation *invocation) {
    const char *path = flag_value(invocation, "junit");
    struct stat status;
    return !path || stat(path, &status) != 0 || (S_ISREG(status.st_mode) && !status.st_size) ||
           file_holds(path, "<testsuite name=\"harness") ||
           FAIL(&invocation->error, "--junit: %s is not the harness's, so it is not replaced",
                path);
}

static ExitStatus run_conform(Invocation *invocation) {
    TargetChoice choice = SINGLE_CASE_DEFAULTS;
    Targets targets;
    Names folders = {0};
    CaseResults results = {0};
    Allowance tolerance = RUNNER_TOLERANCE;
    if (!flag_targets(invocation, &choice) || !flag_tolerance(invocation, &tolerance) ||
        !check_junit_path(invocation) ||
        !resolve_root(invocation, &invocation->operands.items[0]) ||
        !select_cases(invocation, invocation->operands.items[0], &folders) ||
        !targets_open(invocation->arena, &choice, &targets, &invocation->error))
        return EXIT_TROUBLE;
    bool ran = run_cases(invocation, folders, targets, tolerance, &results);
    const char *builds = targets_builds(invocation->arena, targets);
    targets_close(&targets);
    if (!ran && !interrupted())
        return EXIT_TROUBLE;
    ExitStatus status = report(invocation, builds, results);
    return ran ? status : status_so_far(invocation, status == EXIT_FOUND, true);
}

static const Flag FLAGS[] = {
    BACKEND_FLAGS,
    BASELINE_FLAG,
    {"filter", "REGEX", "run only the cases whose names match"},
    {"rtol", "X", "the relative tolerance (default: 1e-3)"},
    {"atol", "X", "the absolute tolerance (default: 1e-7)"},
    {"allowed-sets", NULL, "judge by the oracle's allowed sets, and not by the stored outputs"},
    {"matrix", NULL, "print the results by operator, element type and opset"},
    {"junit", "FILE", "also write the results as JUnit XML"},
    {"store", "FILE", "also keep the matrix in this store, for the dashboard"},
    {"verbose", NULL, "also list the cases that are unsupported"},
    {0},
};

const Command CONFORM_COMMAND = {
    "conform",
    "DIR",
    "Run every case below a folder against its stored outputs",
    "Outputs are compared at a tolerance, leaving out elements that the specification leaves\n"
    "open. A case without outputs is judged by the allowed sets. As DIR, node-tests stands for\n"
    "the official ones, which 'harness fetch node-tests' writes. The exit status is 1 if any "
    "fails.",
    "harness conform corpus -b ort:version=1.25.1 --matrix",
    FLAGS,
    run_conform,
};
