#include "diagnosis/evidence.h"

#include "diagnosis/advice.h"
#include "diagnosis/rewrite.h"
#include "model/describe.h"
#include "support/backtrace.h"
#include "support/text.h"

#include <sys/utsname.h>

Names describe_wrong_elements(Arena *arena, const Case *test_case, const Outcome *outcome) {
    const Mismatch *mismatch = &outcome->mismatch;
    Names cells = {0};
    for (size_t i = 0; mismatch->symptom == SYMPTOM_WRONG_VALUE &&
                       i < LESSER(mismatch->wrong_count, SHOWN_ELEMENTS);
         i++) {
        const Tensor *actual = mismatch->actual->tensor;
        const char *name = text_printable(arena, outcome_output_name(test_case, outcome));
        size_t index = mismatch->wrong[i];
        LIST_PUSH(
            arena, cells,
            arena_format(arena, "%s%s", name,
                         describe_place(arena, reply_run(&outcome->reply, outcome->set).outputs,
                                        actual, index)));
        LIST_PUSH(arena, cells, describe_element(arena, actual, index));
        LIST_PUSH(arena, cells,
                  mismatch->expected
                      ? describe_element(arena, mismatch->expected->tensor, index)
                      : describe_cell(arena, actual->type, allowed_get(mismatch->allowed, index)));
    }
    return cells;
}

const char *describe_rule(Arena *arena, const Rule *rule) {
    return rule ? arena_format(arena, "%s (%s)", rule->text, basis_name(rule->basis)) : NULL;
}

static const char *platform(Arena *arena) {
    struct utsname system;
    return uname(&system) == 0 ? arena_format(arena, "%s %s", system.sysname, system.machine)
                               : NULL;
}

static bool add_level_results(Evidence *evidence, const Fault *fault, Trial *trial, Error *error) {
    for (Level level = fault->setting.target->capabilities->one_level ? LEVEL_ALL : LEVEL_NONE;
         level < LEVEL_COUNT; level++) {
        Fault at_level = *fault;
        at_level.setting.level = level;
        Outcome outcome;
        bool shows = false;
        if (!fault_run(&at_level, trial, &outcome, &shows, error))
            return false;
        const char *result =
            outcome.symptom ? symptom_name(outcome.symptom) : verdict_name(outcome.verdict);
        LIST_PUSH(trial->arena, evidence->level_results,
                  arena_format(trial->arena, "%s: %s", level_name(level), result));
        if (level != fault->setting.level)
            continue;
        evidence->summary = text_without_paths(
            trial->arena, outcome_summary(trial->arena, trial->test_case, &outcome));
        evidence->rule = describe_rule(trial->arena, outcome.rule);
        evidence->advice = portability_advice(&outcome);
        evidence->elements = describe_wrong_elements(trial->arena, trial->test_case, &outcome);
        evidence->log = backtrace_describe(trial->arena, outcome.reply.log);
        evidence->output = outcome.part ? 0 : outcome.output;
        evidence->element = outcome.part ? 0 : outcome.mismatch.wrong[0];
        evidence->reach = outcome.reach;
        if (outcome.symptom == SYMPTOM_HANG)
            break;
    }
    return true;
}

static bool add_rewrite(Evidence *evidence, const Fault *fault, Trial *trial, const Node *node,
                        Error *error) {
    Rewrite rewrite;
    if (!models_round_culprit(fault, trial, &evidence->before, &evidence->after, error) ||
        !judge_rewrite(fault, trial, 0, node, evidence->before, evidence->after, &rewrite, error))
        return false;
    evidence->node = rewrite.fused ? rewrite.fused : evidence->node;
    if (rewrite.at_fault)
        evidence->at_fault =
            arena_format(trial->arena, "the %s: %s", rewrite.at_fault, rewrite.reason);
    return true;
}

bool failure_add_evidence(Failure *failure, const Fault *fault, Trial *trial, double rate,
                          Error *error) {
    Arena *arena = trial->arena;
    const Target *target = fault->setting.target, *other = fault->other.target;
    failure->model = case_serialize(arena, trial->test_case);
    failure->evidence = (Evidence){.spec = target->spec.text,
                                   .other_spec = other && other != target ? other->spec.text : NULL,
                                   .version = target->capabilities->version,
                                   .platform = platform(arena),
                                   .profile = target->profile->name,
                                   .level = level_name(fault->setting.level),
                                   .rate = rate};
    const Node *node = NULL;
    size_t earlier = trial->test_case->earlier.count;
    bool worth_locating = rate > 0 && fault->symptom != SYMPTOM_HANG && !earlier;
    if (!add_level_results(&failure->evidence, fault, trial, error) ||
        (worth_locating && !fault_locate(fault, trial, 0, &node, error)))
        return false;
    failure->message = failure->evidence.summary;
    if (earlier)
        failure->evidence.advice = arena_format(
            arena,
            "the process must first run %s, which model.onnx holds and 'harness replay' runs",
            text_counted(arena, earlier, "other model"));
    failure->evidence.node = node ? describe_node(arena, node) : NULL;
    return !worth_locating || !fault->culprit ||
           add_rewrite(&failure->evidence, fault, trial, node, error);
}
