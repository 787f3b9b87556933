#include "cli/activity.h"
#include "cli/case_operand.h"
#include "cli/differences.h"
#include "corpus/case_folder.h"
#include "model/describe.h"
#include "support/process.h"
#include "support/text.h"
#include "trial/comparison.h"

static ExitStatus report(Invocation *invocation, const Operand *operand,
                         const Comparison *comparison, bool stopped) {
    Arena *arena = invocation->arena;
    FILE *text = invocation->text;
    fprintf(text, "%s against %s on %s, with %s\n\n",
            text_printable(arena, invocation->operands.items[0]),
            text_printable(arena, invocation->operands.items[1]),
            target_label(arena, comparison->target), operand->origin);
    print_differences(arena, text, comparison->outputs);
    const char *first = stopped ? NULL : comparison->first_difference;
    const Node *node = first ? graph_producer(&operand->test_case.model.graph, first) : NULL;
    Verdict verdict = comparison->differs ? VERDICT_DIVERGENCE
                      : stopped           ? VERDICT_INCONCLUSIVE
                                          : VERDICT_PASS;
    fprintf(text, "\n  verdict           %s%s\n", verdict_name(verdict), stopped ? ", so far" : "");
    if (first)
        fprintf(text, "  first difference  %s\n",
                node ? describe_node(arena, node) : text_printable(arena, first));
    if (comparison->differs && comparison->one_quantizes)
        fprintf(text, "\nOnly one of them is quantized, which is more than rounding. --rtol and "
                      "--atol say what loss you accept.\n");
    json_object_update_new(invocation->answer,
                           json_pack("{ss so so so sb sb}", "verdict", verdict_name(verdict),
                                     "outputs", differences_json(comparison->outputs),
                                     "first_difference", json_text(first), "backend",
                                     json_text(comparison->target->spec.text), "generated_inputs",
                                     operand->generated, "stopped", stopped));
    return status_so_far(invocation, comparison->differs, stopped);
}

static bool read_second(Invocation *invocation, const Case *first, Case *second) {
    Arena *arena = invocation->arena;
    const char *path = invocation->operands.items[1];
    *second = (Case){0};
    if (!case_read_model(arena, path, &second->model, &invocation->error))
        return false;
    FOR_EACH (set, first->sets) {
        DataSet translated = {0};
        if (!feeds_translate(arena, &first->model.graph, &second->model.graph, set->inputs,
                             &translated.inputs, &invocation->error))
            return FAIL_IN(&invocation->error, "%s", path);
        LIST_PUSH(arena, second->sets, translated);
    }
    return true;
}

static ExitStatus compare_on(Invocation *invocation, Activity *activity, Operand *operand,
                             const Target *target) {
    Arena *arena = invocation->arena;
    Trial first = trial_begin(arena, &operand->test_case);
    first.watcher = activity_watcher(activity, operand->generated);
    Case other;
    Comparison comparison = {.first = &first, .target = target};
    if (!flag_tolerance(invocation, &comparison.accepted))
        return EXIT_TROUBLE;
    operand_fit(invocation, operand, target->profile, &first);
    if (!read_second(invocation, &operand->test_case, &other))
        return EXIT_TROUBLE;
    Trial second = trial_begin(arena, &other);
    comparison.second = &second;
    first.once = second.once = true;
    second.watcher = first.watcher;
    bool done = compare_models(&comparison, &invocation->error);
    activity_stop(activity);
    if (!done && !interrupted() && operand->advice)
        error_add_context(&invocation->error, "%s", operand->advice);
    return done || interrupted() ? report(invocation, operand, &comparison, !done) : EXIT_TROUBLE;
}

static ExitStatus run_compare(Invocation *invocation) {
    Activity *activity = NULL;
    Operand operand;
    TargetChoice choice;
    Targets targets = {0};
    ExitStatus status = EXIT_TROUBLE;
    if (flag_values(invocation, "backend").count > 1)
        error_set(&invocation->error,
                  "both models run on one backend; to compare two backends, use 'harness replay'");
    else if (activity_start(invocation, 0, &activity) &&
             operand_read(invocation, &operand, &choice) &&
             targets_open(invocation->arena, &choice, &targets, &invocation->error))
        status = compare_on(invocation, activity, &operand, &targets.items[targets.count - 1]);
    activity_stop(activity);
    targets_close(&targets);
    return status;
}

static const Flag FLAGS[] = {
    BACKEND_FLAGS,
    CASE_FLAGS,
    {"rtol", "X", "also accept elements within this share of the first model's, plus atol"},
    {"atol", "X", "also accept elements within this distance"},
    {"time", "TIME", "stop after this long, with the result so far"},
    {0},
};

const Command COMPARE_COMMAND = {
    .name = "compare",
    .operands = "A B",
    .summary = "Tell whether two models compute the same, and where they first differ",
    .details = "Both run on one backend, on A's inputs: onnxruntime if one is found, or else the "
               "built-in engine.\n"
               "An output differs if rounding cannot explain the difference. The exit status is 1 "
               "if any does.",
    .example = "harness compare model.onnx optimized.onnx --shape sequence_length=128",
    .flags = FLAGS,
    .run = run_compare,
};
