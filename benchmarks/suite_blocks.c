// Prints how many blocks of a backend's code the cases below a folder reach, run as `conform` runs
// those that store no outputs. suite-blocks SPEC DIR
#include "backends/blocks.h"
#include "backends/worker.h"
#include "campaign/settings.h"
#include "corpus/case_folder.h"
#include "guidance/reach.h"
#include "model/onnx_file.h"
#include "trial/conform.h"

#include <stdio.h>

static bool run_case(Arena *arena, const char *folder, Targets targets, Reach *reach,
                     Error *error) {
    Case test_case;
    if (!case_read_with_inputs(arena, folder, &test_case, error))
        return false;
    Trial trial = trial_begin(arena, &test_case);
    trial.wants_blocks = true;
    Outcomes outcomes;
    if (!trial_run_all(&trial, targets, false, &outcomes, error))
        return false;
    reach_note(reach, &trial, targets, outcomes, NULL);
    return true;
}

int main(int argc, const char **argv) {
    Arena *arena = arena_create(UNLIMITED), *scratch = arena_create(MAX_CASE_BYTES);
    Error error = {"usage: suite-blocks SPEC DIR"};
    Spec spec;
    if (argc == 4 && string_equal(argv[1], "worker") && spec_parse(arena, argv[2], &spec, &error)) {
        blocks_enable();
        return worker_main(spec.engine, spec.options);
    }
    TargetChoice choice = settings_default().targets;
    choice.specs = (Names){argv + 1, 1};
    choice.limits.watches_blocks = true;
    Targets targets = {0};
    Names folders = {0};
    Reach *reach = reach_create(1, (KeptCases){0});
    bool going = argc == 3 && case_find_all(arena, argv[2], &folders, &error) &&
                 targets_open(arena, &choice, &targets, &error);
    for (size_t i = 0; going && i < folders.count; i++) {
        arena_reset(scratch);
        going = run_case(scratch, folders.items[i], targets, reach, &error);
    }
    targets_close(&targets);
    if (going)
        printf("%zu\n", reach_blocks(reach));
    else
        fprintf(stderr, "suite-blocks: %s\n", error.message);
    return going ? 0 : 2;
}
