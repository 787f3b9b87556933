#include "cli/case_operand.h"
#include "cli/terminal.h"
#include "corpus/case_folder.h"
#include "model/onnx_file.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"
#include "trial/conform.h"
#include "trial/timing.h"

typedef struct {
    Targets targets;
    Timing *totals;
    size_t timed;
    const char *problem; // the last
} Bench;

static bool add_case(Invocation *invocation, Arena *arena, const Case *test_case, double seconds,
                     Bench *bench) {
    Timing *timings = NEW_ARRAY(arena, Timing, bench->targets.count);
    const char *problem = NULL;
    if (!time_case(arena, test_case, bench->targets, seconds, timings, &problem,
                   &invocation->error))
        return false;
    bench->problem = problem ? arena_string(invocation->arena, problem) : bench->problem;
    bench->timed += !problem;
    for (size_t i = 0; !problem && i < bench->targets.count; i++)
        bench->totals[i] = (Timing){bench->totals[i].load + timings[i].load,
                                    bench->totals[i].run + timings[i].run};
    return true;
}

static bool add_folders(Invocation *invocation, Names folders, double seconds, Bench *bench) {
    Arena *scratch = arena_create(MAX_CASE_BYTES);
    bool going = true;
    FOR_EACH (folder, folders) {
        Case test_case;
        arena_reset(scratch);
        going = going && case_read_with_inputs(scratch, *folder, &test_case, &invocation->error) &&
                add_case(invocation, scratch, &test_case, seconds / (double)folders.count, bench);
    }
    arena_destroy(scratch);
    return going || (interrupted() && bench->timed);
}

static void report(Invocation *invocation, const Bench *bench) {
    Arena *arena = invocation->arena;
    Table table = {arena};
    json_t *results = json_array();
    TABLE_ROW(&table, "backend", "load ms", "ratio", "run ms", "ratio", "ratio of both");
    for (size_t i = 0; i < bench->targets.count; i++) {
        const Target *target = &bench->targets.items[i];
        Timing own = bench->totals[i],
               first = {GREATER(bench->totals->load, 1e-9), GREATER(bench->totals->run, 1e-9)};
        double load = own.load / (double)bench->timed, run = own.run / (double)bench->timed,
               both = (own.load + own.run) / (first.load + first.run);
        TABLE_ROW(&table, target_label(arena, target), arena_format(arena, "%.4g", 1e3 * load),
                  arena_format(arena, "%.2f", own.load / first.load),
                  arena_format(arena, "%.4g", 1e3 * run),
                  arena_format(arena, "%.2f", own.run / first.run),
                  arena_format(arena, "%.2f", both));
        json_array_append_new(
            results, json_pack("{so so sf sf sf sf sf}", "backend", json_text(target->spec.text),
                               "version", json_text(target->capabilities->version), "load_seconds",
                               load, "run_seconds", run, "load_ratio", own.load / first.load,
                               "run_ratio", own.run / first.run, "total_ratio", both));
    }
    table_print(&table, invocation->text);
    fprintf(invocation->text, "\nMeans over %s. A ratio is to the first row.\n",
            text_counted(arena, bench->timed, "case"));
    json_object_update_new(
        invocation->answer,
        json_pack("{sI so}", "cases", (json_int_t)bench->timed, "results", results));
}

static ExitStatus run_bench(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    const char *path = invocation->operands.items[0];
    bool many = path_is_folder(path) && !path_exists(path_join(arena, path, "model.onnx"));
    double seconds = 5;
    Names folders = {0};
    Operand operand;
    TargetChoice choice = SINGLE_CASE_DEFAULTS;
    Bench bench = {.problem = "there is no case folder below it"};
    if (!flag_duration(invocation, "time", &seconds) ||
        (many ? !flag_targets(invocation, &choice) || !case_find_all(arena, path, &folders, error)
              : !operand_read(invocation, &operand, &choice)) ||
        !targets_open(arena, &choice, &bench.targets, error))
        return EXIT_TROUBLE;
    Trial trial = trial_begin(arena, &operand.test_case);
    if (!many)
        operand_fit(invocation, &operand, bench.targets.items->profile, &trial);
    bench.totals = NEW_ARRAY(arena, Timing, bench.targets.count);
    bool done = (many ? add_folders(invocation, folders, seconds, &bench)
                      : add_case(invocation, arena, &operand.test_case, seconds, &bench)) &&
                (bench.timed || FAIL(error, "%s: nothing was timed: %s", path, bench.problem));
    if (done)
        report(invocation, &bench);
    targets_close(&bench.targets);
    return done ? EXIT_CLEAN : EXIT_TROUBLE;
}

static const Flag FLAGS[] = {
    BACKEND_FLAGS,
    {"time", "TIME", "about how long to measure (default: 5s)"},
    CASE_FLAGS,
    {0},
};

const Command BENCH_COMMAND = {
    "bench",
    "CASE",
    "Time the loading and running of a model on backends",
    "The backends take turns, and the best round of each counts. CASE may also be a folder of "
    "cases, of\nwhich those that every backend runs are timed. Results are not judged.",
    "harness bench model.onnx -b ort -b cpu",
    FLAGS,
    run_bench,
};
