#include "cli/aiming.h"
#include "cli/case_operand.h"
#include "cli/explain.h"
#include "cli/terminal.h"
#include "diagnosis/evidence.h"
#include "model/describe.h"
#include "model/onnx_file.h"
#include "support/text.h"
#include "trial/rewrites.h"

enum { NOTE_WIDTH = 90 };

static const char *note_on(Arena *arena, const Case *test_case, const Outcome *outcome) {
    if (verdict_is_finding(outcome->verdict))
        return symptom_name(outcome->symptom);
    if (outcome->verdict == VERDICT_PASS && outcome->rule)
        return arena_format(arena, "an error is allowed: %s", outcome->rule->text);
    return text_shortened(arena, outcome_summary(arena, test_case, outcome), NOTE_WIDTH);
}

static void print_outcomes(Invocation *invocation, const Examination *examination) {
    Arena *arena = invocation->arena;
    Table table = {arena};
    TABLE_ROW(&table, "backend", "opt", "verdict");
    FOR_EACH (outcome, examination->outcomes)
        TABLE_ROW(&table, target_label(arena, outcome->setting.target),
                  level_name(outcome->setting.level), verdict_name(outcome->verdict),
                  note_on(arena, examination->trial.test_case, outcome));
    fputc('\n', invocation->text);
    table_print(&table, invocation->text);
}

static json_t *verdict_json(const Diagnosis *diagnosis) {
    const Outcome *outcome = &diagnosis->outcome;
    return json_pack("{ss ss? so}", "verdict", verdict_name(outcome->verdict), "symptom",
                     verdict_is_finding(outcome->verdict) ? symptom_name(outcome->symptom) : NULL,
                     "culprit", json_text(diagnosis->fault.culprit));
}

static json_t *result_json(Arena *arena, const Diagnosis *diagnosis) {
    const Outcome *outcome = &diagnosis->outcome;
    bool is_finding = verdict_is_finding(outcome->verdict);
    json_t *result = verdict_json(diagnosis);
    json_object_update_new(
        result,
        json_pack("{so so ss? so so ss?}", "backend", json_text(diagnosis->target->spec.text),
                  "version", json_text(diagnosis->target->capabilities->version), "level",
                  is_finding ? level_name(diagnosis->fault.setting.level) : NULL, "summary",
                  json_text(outcome_summary(arena, diagnosis->trial->test_case, outcome)), "node",
                  json_text(diagnosis->node ? describe_node(arena, diagnosis->node) : NULL), "rule",
                  outcome->rule ? outcome->rule->id : NULL));
    return result;
}

static void report_windows(Invocation *invocation, const Diagnosis *diagnosis, json_t *result) {
    const Windows *windows = &diagnosis->windows;
    const char *label = target_label(invocation->arena, diagnosis->target);
    if (windows->trial) {
        fprintf(invocation->text, "\n%s: the model was judged in windows, and this one fails:\n\n",
                label);
        const Case *window = windows->trial->test_case;
        print_graph(invocation->arena, invocation->text, &window->model.graph,
                    window->sets.items->inputs);
    } else if (windows->nodes) {
        fprintf(invocation->text,
                "\n%s: the model was judged in windows, which checked %zu of %s.\n", label,
                windows->checked, text_counted(invocation->arena, windows->nodes, "node"));
        json_object_set_new(result, "checked_share",
                            json_real((double)windows->checked / (double)windows->nodes));
    }
}

static bool report_optimized(Invocation *invocation, const Trial *trial, const Target *target,
                             json_t *result) {
    Arena *arena = invocation->arena;
    Level level = target->levels[target->level_count - 1];
    Bytes model;
    if (!optimized_model(trial, (Setting){target, level}, &model, &invocation->error))
        return false;
    const Graph *graph = model_peek(arena, model);
    fprintf(invocation->text, "\n%s at opt=%s %s\n", target_label(arena, target), level_name(level),
            graph ? "runs:\n" : "gives no optimized graph");
    if (graph)
        print_graph(arena, invocation->text, graph, (Feeds){0});
    Names missed = graph ? missed_optimizations(arena, target->profile, graph) : (Names){0};
    FOR_EACH (line, missed)
        fprintf(invocation->text, "  missed optimization: %s\n", *line);
    json_object_set_new(result, "optimized_ops",
                        json_texts(graph ? graph_operators(arena, graph) : (Names){0}));
    json_object_set_new(result, "missed_optimizations", json_texts(missed));
    return true;
}

static ExitStatus report(Invocation *invocation, const Operand *operand, Examination *examination,
                         Verdict failing) {
    Arena *arena = invocation->arena;
    const Case *test_case = &operand->test_case;
    const Graph *graph = &test_case->model.graph;
    fprintf(invocation->text, "%s: opset %d, %s, %s%s\n\n",
            text_printable(arena, invocation->operands.items[0]),
            opsets_default_version(test_case->model.opsets),
            text_counted(arena, graph_operators(arena, graph).count, "node"),
            test_case->sets.count > 1 ? arena_format(arena, "%zu sets of ", test_case->sets.count)
                                      : "",
            graph->inputs.count ? operand->origin : "no inputs");
    print_graph(arena, invocation->text, graph,
                test_case->sets
                    .items[examination->worst->trial == &examination->trial
                               ? examination->worst->outcome.set
                               : 0]
                    .inputs);
    print_outcomes(invocation, examination);
    json_t *results = json_array();
    answer_set(invocation, "results", results);
    FOR_EACH (diagnosis, examination->diagnoses) {
        json_t *result = result_json(arena, diagnosis);
        json_array_append_new(results, result);
        report_windows(invocation, diagnosis, result);
        if (verdict_is_finding(diagnosis->outcome.verdict))
            print_diagnosis(arena, invocation->text, diagnosis);
        if (flag_value(invocation, "optimized") &&
            !report_optimized(invocation, &examination->trial, diagnosis->target, result))
            return EXIT_TROUBLE;
    }
    json_object_update_new(invocation->answer, verdict_json(examination->worst));
    answer_set(invocation, "generated_inputs", json_boolean(operand->generated));
    return examination->worst->outcome.verdict >= failing ? EXIT_FOUND : EXIT_CLEAN;
}

static ExitStatus run_replay(Invocation *invocation) {
    Operand operand;
    TargetChoice choice;
    Targets targets;
    Settings settings;
    if (!invocation_settings(invocation, &settings) ||
        !operand_read(invocation, &operand, &choice) ||
        !targets_open(invocation->arena, &choice, &targets, &invocation->error))
        return EXIT_TROUBLE;
    Examination examination;
    ExitStatus status = EXIT_TROUBLE;
    if (examine_case(invocation->arena, &operand.test_case, targets, &examination,
                     &invocation->error))
        status = report(invocation, &operand, &examination,
                        settings.fails_on_portability ? VERDICT_PORTABILITY : VERDICT_DIVERGENCE);
    targets_close(&targets);
    return status;
}

static const Flag FLAGS[] = {
    BACKEND_FLAGS, CASE_FLAGS,
    FAIL_ON_FLAG,  {"optimized", NULL, "also print the graph that each backend's optimizer makes"},
    {0},
};

const Command REPLAY_COMMAND = {
    "replay",
    "CASE",
    "Run one model on backends, and say what is wrong",
    "CASE is a .onnx file, a case folder, or the id of a finding. A file takes its inputs from "
    "its\n"
    "metadata or from a data set beside it; failing both, they are generated. Without -b, the "
    "built-in\n"
    "engine runs, and onnxruntime if one is found. The exit status is 1 for a bug or a divergence.",
    "harness replay crash.onnx -b ort:version=1.25.1",
    FLAGS,
    run_replay,
};
