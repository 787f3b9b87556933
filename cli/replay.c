#include "cli/aiming.h"
#include "cli/case_operand.h"
#include "cli/differences.h"
#include "cli/explain.h"
#include "cli/terminal.h"
#include "diagnosis/evidence.h"
#include "diagnosis/follow_up.h"
#include "diagnosis/stored_outputs.h"
#include "model/describe.h"
#include "model/novelty.h"
#include "model/onnx_file.h"
#include "model/schema.h"
#include "support/process.h"
#include "support/text.h"
#include "trial/rewrites.h"

#include <string.h>

static const char *note_on(Arena *arena, const Case *test_case, const Outcome *outcome) {
    if (verdict_is_finding(outcome->verdict))
        return symptom_name(outcome->symptom);
    if (outcome->verdict == VERDICT_PASS && outcome->rule)
        return arena_format(arena, "an error is allowed: %s", outcome->rule->text);
    return outcome_summary(arena, test_case, outcome);
}

static const char *operators_text(Arena *arena, Names ops) {
    Names distinct = {0};
    FOR_EACH (op, ops)
        names_add_once(arena, &distinct, *op);
    return text_printable(arena,
                          arena_format(arena, "%s%s%s%s", text_counted(arena, ops.count, "node"),
                                       ops.count ? " (" : "", names_join(arena, distinct, ", "),
                                       ops.count ? ")" : ""));
}

static void report_placement(Invocation *invocation, const Examination *examination,
                             const Target *target, json_t *result) {
    Arena *arena = invocation->arena;
    json_t *levels = json_object();
    FOR_EACH (outcome, examination->outcomes) {
        Placement placed = outcome->reply.placement;
        if (outcome->setting.target != target || !(placed.on_device.count + placed.on_cpu.count))
            continue;
        const char *level = level_name(outcome->setting.level);
        if (!json_object_size(levels))
            fprintf(invocation->text, "\n%s ran:\n", target_label(arena, target));
        fprintf(invocation->text, "  at opt=%s, %s on the provider and %s on the CPU\n", level,
                operators_text(arena, placed.on_device), operators_text(arena, placed.on_cpu));
        json_object_set_new(levels, level,
                            json_pack("{so so}", "provider", json_texts(placed.on_device), "cpu",
                                      json_texts(placed.on_cpu)));
    }
    if (json_object_size(levels))
        json_object_set(result, "placement", levels);
    json_decref(levels);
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
                  json_text(diagnosis_node(arena, diagnosis)), "rule",
                  outcome->rule ? outcome->rule->id : NULL));
    json_object_update_new(result, json_pack("{ss? sb}", "at_fault", diagnosis->rewrite.at_fault,
                                             "fused", diagnosis->rewrite.fused != NULL));
    return result;
}

static void report_windows(Invocation *invocation, const Diagnosis *diagnosis) {
    const Windows *windows = &diagnosis->windows;
    const char *label = target_label(invocation->arena, diagnosis->target);
    if (windows->trial) {
        fprintf(invocation->text, "\n%s: this part of the model fails on its own:\n\n", label);
        const Case *window = windows->trial->test_case;
        print_graph(invocation->arena, invocation->text, &window->model.graph,
                    window->sets.items->inputs);
    } else if (windows->nodes) {
        fprintf(invocation->text, "\n%s: checked %zu of %s, each in all its elements.\n", label,
                windows->checked, text_counted(invocation->arena, windows->nodes, "node"));
    }
}

typedef struct {
    Agreement agreement;
    const char *difference;
} Stored;

static json_t *agreement_json(Agreement agreement) {
    return json_text(agreement == STORED_AGREE    ? "agree"
                     : agreement == STORED_DIFFER ? "differ"
                                                  : NULL);
}

static void report_stored(Invocation *invocation, const Diagnosis *diagnosis, Stored stored) {
    if (stored.agreement)
        fprintf(invocation->text, "\n%s: the stored outputs %s%s\n",
                target_label(invocation->arena, diagnosis->target),
                stored.difference ? "differ: " : "agree.",
                stored.difference ? stored.difference : "");
}

// The outputs of a target's highest level, in the first data set.
static Values outputs_of(const Examination *examination, const Target *target) {
    Values outputs = {0};
    FOR_EACH (outcome, examination->outcomes)
        outputs =
            outcome->setting.target == target ? reply_run(&outcome->reply, 0).outputs : outputs;
    return outputs.count == examination->trial.test_case->model.graph.outputs.count ? outputs
                                                                                    : (Values){0};
}

static Differences differences_from_first(Examination *examination, const Target *target) {
    Trial *trial = &examination->trial;
    const Target *first = examination->targets.items;
    Values expected = outputs_of(examination, first), actual = outputs_of(examination, target);
    Differences differences = {0};
    if (target == first || !expected.count || !actual.count || interrupted() ||
        trial_evaluation(trial, first->profile, 0)->random)
        return differences;
    Noise *noise = trial_noise(trial, first->profile, 0);
    for (size_t i = 0; i < actual.count; i++)
        LIST_PUSH(trial->arena, differences,
                  difference_of(trial->arena, trial->test_case->model.graph.outputs.items[i].name,
                                (Side){&expected.items[i], noise, i}, (Side){&actual.items[i]},
                                (Allowance){0}, first->profile->tolerance));
    return interrupted() ? (Differences){0} : differences;
}

static void report_differences(Invocation *invocation, const Examination *examination,
                               const Target *target, Differences differences, json_t *result) {
    Arena *arena = invocation->arena;
    if (!differences.count)
        return;
    fprintf(invocation->text, "\n%s against %s:\n\n", target_label(arena, target),
            target_label(arena, examination->targets.items));
    print_differences(arena, invocation->text, differences);
    json_object_set_new(result, "outputs", differences_json(differences));
}

static bool report_optimized(Invocation *invocation, Trial *trial, const Target *target,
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
    Names ops = graph ? graph_operators(arena, graph) : (Names){0};
    FOR_EACH (op, ops)
        *op = schema_find(*op, NEWEST_OPSET) && strchr(*op, '.') ? strrchr(*op, '.') + 1 : *op;
    json_object_set_new(result, "optimized_ops", json_texts(ops));
    json_object_set_new(result, "missed_optimizations", json_texts(missed));
    return true;
}

static void print_case(Invocation *invocation, const Operand *operand,
                       const Examination *examination) {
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
    if (test_case->model.first_run)
        fprintf(invocation->text, "  after a run on other inputs, which the case holds\n");
    FOR_EACH (option, test_case->model.options)
        fprintf(invocation->text, "  with %s\n", text_printable(arena, *option));
    print_graph(arena, invocation->text, graph,
                test_case->sets
                    .items[examination->worst->trial == &examination->trial
                               ? examination->worst->outcome.set
                               : 0]
                    .inputs);
}

// What is learned of one backend after its examination.
typedef struct {
    Stored stored;
    Differences differences;
    const Failure *failure;
    bool has_baseline, shared;
    Verdict baseline;
} Addendum;

static bool follow_up(Examination *examination, Diagnosis *diagnosis, Verdict failing,
                      Addendum *addendum, Error *error) {
    addendum->stored.agreement =
        compare_stored_outputs(examination, diagnosis, &addendum->stored.difference);
    addendum->differences = differences_from_first(examination, diagnosis->target);
    addendum->has_baseline = diagnosis->target->baseline && diagnosis->outcome.verdict >= failing;
    return (!addendum->has_baseline || examine_baseline(examination, diagnosis, &addendum->baseline,
                                                        &addendum->shared, error)) &&
           (addendum->shared || name_failure(diagnosis, &addendum->failure, error));
}

static void report_baseline(Invocation *invocation, const Diagnosis *diagnosis,
                            const Addendum *addendum, json_t *result) {
    if (!addendum->has_baseline)
        return;
    fprintf(invocation->text, "\n%s: %s the baseline, %s, %s.\n",
            target_label(invocation->arena, diagnosis->target),
            addendum->shared ? "no worse than" : "worse than",
            target_label(invocation->arena, diagnosis->target->baseline),
            addendum->shared ? "which fails too"
                             : arena_format(invocation->arena, "whose verdict is '%s'",
                                            verdict_name(addendum->baseline)));
    json_object_update_new(result,
                           json_pack("{ss sb}", "baseline", verdict_name(addendum->baseline),
                                     "worse", !addendum->shared));
}

static bool report_backend(Invocation *invocation, Examination *examination,
                           const Diagnosis *diagnosis, const Addendum *addendum, json_t *result) {
    json_object_set_new(result, "checked_share", json_real(diagnosis->checked_share));
    json_object_set_new(result, "stored_outputs", agreement_json(addendum->stored.agreement));
    report_placement(invocation, examination, diagnosis->target, result);
    if (!addendum->shared)
        report_windows(invocation, diagnosis);
    report_stored(invocation, diagnosis, addendum->stored);
    report_differences(invocation, examination, diagnosis->target, addendum->differences, result);
    if (verdict_is_finding(diagnosis->outcome.verdict) && !addendum->shared)
        print_diagnosis(invocation->arena, invocation->text, diagnosis);
    report_failure(invocation->arena, invocation->text, addendum->failure, result);
    report_baseline(invocation, diagnosis, addendum, result);
    return !flag_value(invocation, "optimized") || examination->stopped ||
           report_optimized(invocation, &examination->trial, diagnosis->target, result);
}

static bool is_wholly_open(Trial *trial, const Profile *profile, size_t output) {
    Tightness total = {0};
    for (size_t set = 0; set < trial->test_case->sets.count; set++) {
        const Evaluation *evaluation = trial_evaluation(trial, profile, set);
        if (evaluation->status == NODE_DONE && output < evaluation->outputs.count)
            tightness_add(&total, allowed_tightness(evaluation->outputs.items[output]));
    }
    return total.elements && total.open == total.elements;
}

// Any values pass in such an output, so a pass says nothing of them.
static void report_open_outputs(Invocation *invocation, Examination *examination) {
    Arena *arena = invocation->arena;
    ValueInfos outputs = examination->trial.test_case->model.graph.outputs;
    bool passed = !examination->stopped && examination->worst->outcome.verdict == VERDICT_PASS;
    Names open = {0};
    for (size_t i = 0; passed && i < outputs.count; i++)
        if (is_wholly_open(&examination->trial, examination->targets.items->profile, i))
            LIST_PUSH(arena, open, outputs.items[i].name);
    FOR_EACH (name, open)
        fprintf(invocation->text, "\nNote: the specification allows any values in '%s' here.\n",
                text_printable(arena, *name));
    answer_set(invocation, "open_outputs", json_texts(open));
}

static ExitStatus report(Invocation *invocation, Activity *activity, const Operand *operand,
                         Examination *examination, Verdict failing) {
    Arena *arena = invocation->arena;
    size_t count = examination->diagnoses.count;
    Addendum *addenda = NEW_ARRAY(arena, Addendum, count);
    for (size_t i = 0; i < count; i++)
        if (!follow_up(examination, &examination->diagnoses.items[i], failing, &addenda[i],
                       &invocation->error))
            return EXIT_TROUBLE;
    activity_stop(activity);
    print_case(invocation, operand, examination);
    print_outcomes(invocation, examination);
    json_t *results = json_array();
    answer_set(invocation, "results", results);
    Agreement agreement = STORED_UNKNOWN;
    double checked_share = 1;
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        const Diagnosis *diagnosis = &examination->diagnoses.items[i];
        json_t *result = result_json(arena, diagnosis);
        json_array_append_new(results, result);
        agreement = GREATER(agreement, addenda[i].stored.agreement);
        checked_share = LESSER(checked_share, diagnosis->checked_share);
        found |= diagnosis->outcome.verdict >= failing && !addenda[i].shared;
        if (!report_backend(invocation, examination, diagnosis, &addenda[i], result))
            return EXIT_TROUBLE;
    }
    if (flag_value(invocation, "baseline"))
        answer_set(invocation, "worse", json_boolean(found));
    report_open_outputs(invocation, examination);
    const char *novelty = model_novelty(arena, &operand->test_case.model);
    if (novelty)
        fprintf(invocation->text, "\nNote: %s. So the oracle judged nothing of it.\n", novelty);
    if (operand->advice)
        fprintf(invocation->text, "\nNote: %s.\n", operand->advice);
    if (operand->flaw)
        fprintf(invocation->text, "\nNote: %s. The verdict does not rest on that.\n",
                text_printable(arena, operand->flaw));
    if (examination->stopped)
        fprintf(invocation->text, "\nIt was stopped, so this is the result so far.\n");
    json_object_update_new(invocation->answer, verdict_json(examination->worst));
    json_object_update_new(invocation->answer,
                           json_pack("{sb sf so sb so}", "generated_inputs", operand->generated,
                                     "checked_share", checked_share, "stored_outputs",
                                     agreement_json(agreement), "stopped", examination->stopped,
                                     "input_advice", json_text(operand->advice)));
    return status_so_far(invocation, found, examination->stopped);
}

static ExitStatus run_replay(Invocation *invocation) {
    Activity *activity = NULL;
    Operand operand;
    TargetChoice choice;
    Targets targets = {0};
    Settings settings;
    Examination examination;
    ExitStatus status = EXIT_TROUBLE;
    if (invocation_settings(invocation, &settings) && activity_start(invocation, 0, &activity) &&
        operand_read(invocation, &operand, &choice) &&
        targets_open(invocation->arena, &choice, &targets, &invocation->error) &&
        operand_examine(invocation, activity, &operand, targets, &examination))
        status = report(invocation, activity, &operand, &examination, settings.failing);
    activity_stop(activity);
    targets_close(&targets);
    return status;
}

static const Flag FLAGS[] = {
    BACKEND_FLAGS,
    BASELINE_FLAG,
    CASE_FLAGS,
    FAIL_ON_FLAG,
    {"time", "TIME", "stop after this long, with the verdict so far"},
    {"optimized", NULL, "also print the graph that each backend's optimizer makes"},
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
