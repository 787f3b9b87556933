#include "diagnosis/diagnose.h"

#include "diagnosis/blame.h"
#include "diagnosis/experiments.h"
#include "diagnosis/rewrite.h"
#include "diagnosis/sequence.h"
#include "diagnosis/traits.h"
#include "minimizer/survey.h"
#include "model/onnx_file.h"
#include "triage/identity.h"
#include "trial/rewrites.h"

// The name of a local function tells a reader nothing, so its body stands for it.
static Names operators_through_calls(Arena *arena, const Model *model) {
    Graph graph = {0};
    FOR_EACH (node, model->graph.nodes) {
        const Function *function = model_function(model, node);
        Nodes nodes = function ? function->body.nodes : (Nodes){node, 1, 1};
        FOR_EACH (inner, nodes)
            LIST_PUSH(arena, graph.nodes, *inner);
    }
    return graph_operators(arena, &graph);
}

Failure failure_of(const Fault *fault, Trial *trial) {
    Arena *arena = trial->arena;
    const Case *test_case = trial->test_case;
    const Evaluation *evaluation = trial_evaluation(trial, fault->setting.target->profile, 0);
    Failure failure = {.backend = fault_backend(arena, fault),
                       .verdict = fault->verdict,
                       .symptom = fault->symptom,
                       .culprit = fault->culprit,
                       .suspect = fault->suspect,
                       .title = fault->rule    ? fault->rule->id
                                : fault->trade ? fault->trade
                                               : fault->title,
                       .title_kind = fault->rule    ? TITLE_RULE
                                     : fault->trade ? fault->trade_kind
                                                    : TITLE_MESSAGE,
                       .ops = operators_through_calls(arena, &test_case->model),
                       .traits = minimal_traits(arena, &test_case->model.graph, evaluation),
                       .needs = case_needs(arena, test_case, evaluation),
                       .options = options_of_spec(arena, fault->setting.target->spec.text)};
    FOR_EACH (option, test_case->model.options)
        names_add_once(arena, &failure.options, *option);
    FOR_EACH (pass, fault->setting.target->capabilities->passes)
        if (string_equal(pass->name, fault->culprit ? fault->culprit : fault->suspect))
            failure.code = pass->code;
    // The model that crashes is only the victim of those before it.
    if (test_case->earlier.count) {
        Names earlier = sequence_operators(arena, test_case->earlier);
        failure.ops = earlier.count ? earlier : failure.ops;
        failure.needs = needs_of_sequence(arena, !earlier.count);
        failure.traits =
            names_split(arena, earlier.count ? "Graph:after-others" : "Graph:after-many", " ");
        failure.title = arena_format(arena, "after earlier models: %s",
                                     failure.title ? failure.title : "a crash");
    }
    return failure;
}

static bool shrink_trial(Shrinking shrinking, Trial *trial, size_t set, Error *error) {
    Case *smaller = NEW(trial->arena, Case);
    if (!shrink(trial->arena, trial->test_case, set, &shrinking, smaller, error))
        return false;
    *trial = trial_begin(trial->arena, smaller);
    return true;
}

// A part of a graph may have a bug of its own, in a pass without which the whole fails as before.
static bool is_cause(Fault first, Trial *part, const Fault *later, Trial *whole, bool *causes,
                     Error *error) {
    bool stays = false;
    if (part->test_case->model.graph.nodes.count < whole->test_case->model.graph.nodes.count &&
        first.setting.level != LEVEL_NONE &&
        (!fault_blame(&first, part, error) ||
         (first.culprit && !fault_shows(later, whole, (Names){&first.culprit, 1}, &stays, error))))
        return false;
    *causes = !stays;
    return true;
}

// A wrong shape makes a later node fail, in a later pass, and memory that was never written makes
// runs differ. So while nodes are cut any bug will do, and the one that remains is the cause.
static bool follow_to_first_wrong_node(Fault *fault, Trial *trial, Effort effort, Error *error) {
    if (fault->verdict != VERDICT_BUG || fault->symptom == SYMPTOM_HANG)
        return true;
    Fault any = *fault;
    any.any_symptom = true;
    Trial smaller = *trial;
    // With other sources, a pattern may show another bug of its pass.
    bool of_kernel = false;
    if (!fault_shows_at(&any, trial, any.setting.target->levels[0], (Names){0}, &of_kernel,
                        error) ||
        !shrink_trial(
            (Shrinking){
                .fault = &any, .effort = effort, .cuts_only = true, .ends_only = !of_kernel},
            &smaller, 0, error))
        return false;
    const Level levels[] = {any.setting.target->levels[0], any.setting.level};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        Outcome outcome;
        bool shows = false, unchanged = false;
        any.setting.level = levels[i];
        if (!fault_run(&any, &smaller, &outcome, &shows, error) ||
            (shows && fault->culprit && !fault_persists(fault, &smaller, &unchanged, error)))
            return false;
        if (!shows)
            continue;
        Fault first = fault_of(trial->arena, &outcome);
        bool causes = true;
        first.tries = any.tries;
        if (!unchanged && !is_cause(first, &smaller, fault, trial, &causes, error))
            return false;
        if (causes) {
            *fault = unchanged ? *fault : first;
            *trial = smaller;
        }
        break;
    }
    return true;
}

// `first` is set to the case with the nodes that stay, and the operands that they had.
static bool reduce(Fault *fault, Trial *trial, size_t set, Effort effort, const Case **first,
                   Error *error) {
    if (trial->test_case->earlier.count)
        return shrink_trial((Shrinking){.fault = fault, .effort = effort}, trial, set, error);
    Shrinking whole = {.fault = fault, .effort = effort}, nodes = whole;
    nodes.nodes_only = true;
    if (!shrink_trial(nodes, trial, set, error) || !fault_renew(fault, trial, error) ||
        !follow_to_first_wrong_node(fault, trial, effort, error))
        return false;
    *first = trial->test_case;
    return fault->verdict == VERDICT_UNSUPPORTED ||
           (shrink_trial(whole, trial, 0, error) && fault_renew(fault, trial, error));
}

// NULL unless the oracle can run it on the same inputs.
static Trial *valid_optimized(const Fault *fault, const Trial *trial, Bytes model) {
    Trial *optimized = NULL;
    Error ignored;
    if (!model.size || !trial_of_optimized(trial, 0, model, &optimized, &ignored))
        return NULL;
    const Evaluation *evaluation = trial_evaluation(optimized, fault->setting.target->profile, 0);
    return evaluation->status == NODE_DONE && !evaluation->excuse ? optimized : NULL;
}

// A pass may write a valid graph that a kernel then gets wrong. The fix belongs in the kernel.
static bool follow_into_kernel(const Fault *fault, Trial *trial, Effort effort, Failure *failure,
                               Error *error) {
    Bytes model;
    Outcome outcome;
    if (!(fault->culprit || fault->suspect) || fault->verdict != VERDICT_BUG || fault->trade ||
        fault->symptom == SYMPTOM_HANG || fault->setting.target->capabilities->one_level ||
        case_is_large(&trial->test_case->model, trial->test_case->sets.items->inputs))
        return true;
    if (!optimized_model(trial, fault->setting, &model, error))
        return false;
    Trial *optimized = valid_optimized(fault, trial, model);
    Target *target = CLONE(trial->arena, fault->setting.target);
    target->baseline = NULL;
    if (optimized &&
        !trial_run(optimized, (Setting){target, LEVEL_NONE, .hasty = fault->setting.hasty},
                   &outcome, error))
        return false;
    if (!optimized || outcome.verdict != VERDICT_BUG ||
        !string_equal(symptom_class(outcome.symptom), symptom_class(fault->symptom)))
        return true;
    Fault kernel = fault_of(trial->arena, &outcome);
    const Case *first = NULL;
    effort.progress = NULL;
    if (!reduce(&kernel, optimized, 0, effort, &first, error))
        return false;
    Failure cause = failure_of(&kernel, optimized);
    failure->cause = kernel.verdict == VERDICT_BUG ? failure_signature(trial->arena, &cause) : NULL;
    return true;
}

bool diagnose(Fault *fault, Trial *trial, size_t set, Effort effort, Failure *failure,
              Error *error) {
    // Each further run of a hang that is waited out would cost the whole timeout.
    bool dear = fault->symptom == SYMPTOM_HANG && !fault->setting.hasty;
    ErrorSize size = {0};
    const Case *first = trial->test_case;
    bool going = reduce(fault, trial, set, effort, &first, error);
    bool goes_on = going && fault->verdict != VERDICT_UNSUPPORTED;
    if (goes_on && !dear)
        going = fault_blame(fault, trial, error) && enlarge_error(fault, trial, &size, error);
    *failure = failure_of(fault, trial);
    failure->error = size.share;
    failure->last_bits = size.last_bits;
    return going && (!goes_on || (add_tried_needs(fault, trial, first, &failure->needs, error) &&
                                  follow_into_kernel(fault, trial, effort, failure, error)));
}
