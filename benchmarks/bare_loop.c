// The floor for a fuzzer: prints how many generated models a backend loads and runs, at both
// levels, in a CPU-second of this one process. bare-loop SPEC COUNT
#include "backends/worker.h"
#include "campaign/settings.h"
#include "guidance/kernel_probe.h"
#include "model/onnx_file.h"
#include "support/clock.h"
#include "trial/trial.h"

#include <stdio.h>
#include <stdlib.h>

typedef LIST(Request) Requests;

// A worker tries each model first, since one crash would end the loop.
static bool gather(Arena *arena, const Target *target, const Aim *aim, size_t count,
                   Requests *requests, Error *error) {
    Arena *scratch = arena_create(MAX_CASE_BYTES);
    bool going = true;
    for (uint64_t index = 0; going && requests->count < count; index++) {
        arena_reset(scratch);
        Choices choices = choices_from_seed(1, index);
        Generated generated;
        Outcomes outcomes;
        Case kept;
        if (!generate(scratch, aim, &choices, &generated))
            continue;
        Trial trial = trial_begin(scratch, &generated.test_case);
        going = trial_run_all(&trial, (Targets){(Target *)target, 1}, true, &outcomes, error);
        if (!going || outcomes_worst(outcomes, NULL)->verdict == VERDICT_BUG)
            continue;
        going = case_parse(arena, case_serialize(scratch, &generated.test_case), &kept, error);
        Request request = {model_serialize(arena, &kept.model), .timed = true};
        FOR_EACH (set, kept.sets)
            LIST_PUSH(arena, request.runs, set->inputs);
        LIST_PUSH(arena, *requests, request);
    }
    arena_destroy(scratch);
    return going;
}

static bool time_requests(Arena *arena, const Spec *spec, Requests requests, Error *error) {
    void *state = NULL;
    if (!spec->engine->open(arena, spec->options, &state, &(Capabilities){0}, error))
        return false;
    Arena *scratch = arena_create(MAX_CASE_BYTES);
    double start = cpu_seconds();
    FOR_EACH (request, requests) {
        for (request->level = LEVEL_NONE; request->level <= LEVEL_ALL;
             request->level += LEVEL_ALL) {
            spec->engine->serve(state, scratch, request, &(Reply){0});
            arena_reset(scratch);
        }
    }
    printf("%.1f\n", (double)requests.count / (cpu_seconds() - start));
    arena_destroy(scratch);
    return true;
}

int main(int argc, const char **argv) {
    Arena *arena = arena_create(UNLIMITED);
    Error error = {"usage: bare-loop SPEC COUNT"};
    Spec spec;
    if (argc == 3 && string_equal(argv[1], "worker") && spec_parse(arena, argv[2], &spec, &error))
        return worker_main(spec.engine, spec.options);
    Settings settings = settings_default();
    settings.targets.specs = (Names){argv + 1, 1};
    settings.large_percent = 0;
    Targets targets = {0};
    Requests requests = {0};
    Aim aim;
    bool done = argc == 3 && targets_open(arena, &settings.targets, &targets, &error) &&
                settings_aim(arena, &settings, targets.items->profile, (Names){0}, &aim, &error);
    if (done)
        kernel_probe_attach(arena, targets.items, true, NEW(arena, Gaps), &aim);
    done = done &&
           gather(arena, targets.items, &aim, strtoul(argv[2], NULL, 10), &requests, &error) &&
           time_requests(arena, &targets.items->spec, requests, &error);
    targets_close(&targets);
    if (!done)
        fprintf(stderr, "bare-loop: %s\n", error.message);
    return done ? 0 : 2;
}
