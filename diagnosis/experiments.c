#include "diagnosis/experiments.h"

#include "diagnosis/blame.h"
#include "diagnosis/inferred_shapes.h"
#include "minimizer/draft.h"
#include "minimizer/survey.h"
#include "model/operator_kinds.h"
#include "model/schema.h"
#include "oracle/rounding.h"

#include <glib.h>

enum { MOST_LEAVES = 12, FEW_ROUNDINGS = 8, OLDEST_USUAL_OPSET = 11, NEWEST_USUAL_OPSET = 21 };
// The tolerance of the ONNX test runner.
#define VISIBLE_SHARE 1e-3

static bool is_quantized(const Case *test_case, const Outcome *outcome) {
    const Node *producer =
        graph_producer(&test_case->model.graph, outcome_output_name(test_case, outcome));
    return producer && (string_equal(node_type(producer), "QuantizeLinear") ||
                        g_str_has_prefix(producer->op, "QLinear"));
}

static ErrorSize size_of_error(const Case *test_case, const Outcome *outcome) {
    const Mismatch *mismatch = &outcome->mismatch;
    if (mismatch->symptom != SYMPTOM_WRONG_VALUE)
        return (ErrorSize){0};
    const Tensor *actual = mismatch->actual->tensor;
    if (!type_set_has(REAL_TYPES & ~TYPES(STRING), actual->type))
        return (ErrorSize){1};
    Number worst = 0, scale = 0;
    for (size_t i = 0; i < actual->count; i++) {
        Number got = tensor_get(actual, i);
        Cell wanted = mismatch->expected ? cell_exact(tensor_get(mismatch->expected->tensor, i))
                                         : allowed_get(mismatch->allowed, i);
        scale = fmaxl(scale, fmaxl(isfinite(got) ? fabsl(got) : 0,
                                   isfinite(wanted.nominal) ? fabsl(wanted.nominal) : 0));
        if (!cell_allows(wanted, actual, i, false))
            worst =
                fmaxl(worst, isnan(got - wanted.nominal) ? INFINITY : fabsl(got - wanted.nominal));
    }
    const TypeFacts *facts = type_facts(actual->type);
    if (!type_is_float(actual->type) && is_quantized(test_case, outcome))
        return (ErrorSize){(double)(worst / (facts->largest - facts->lowest)), worst <= 1};
    double share = !isfinite(worst) ? 1
                   : scale > 0      ? (double)(worst / scale)
                                    : 0,
           roundings = type_set_has(FLOAT_TYPES, actual->type)
                           ? ldexp(FEW_ROUNDINGS, -facts->precision)
                           : 0;
    return (ErrorSize){share, share < fmax(VISIBLE_SHARE, roundings)};
}

static bool is_valid(const Fault *fault, Trial *trial) {
    const Evaluation *evaluation = trial_evaluation(trial, fault->setting.target->profile, 0);
    return evaluation->status == NODE_DONE && !evaluation->excuse;
}

// Leaf `chosen`, or each one that is fed if there is no such leaf. Lists of indices stay.
static const Case *scaled_case(Arena *arena, const Case *test_case, size_t chosen, Number factor) {
    Draft draft = draft_of(arena, test_case, 0);
    Leaves leaves = draft_leaves(&draft);
    FOR_EACH (leaf, leaves) {
        ElementType type = (*leaf->tensor)->type;
        const TypeFacts *facts = type_facts(type);
        if ((chosen < leaves.count ? leaf != &leaves.items[chosen] : leaf->constant) ||
            !(type_is_float(type) || (type_is_integer(type) && type != TYPE_INT64 && factor > 1)))
            continue;
        Tensor *scaled = tensor_clone(arena, *leaf->tensor);
        for (size_t i = 0; i < scaled->count; i++) {
            Number value = factor * tensor_get(scaled, i);
            if (isfinite(value))
                tensor_set(scaled, i,
                           round_to_type(type, fminl(fmaxl(value, facts->lowest), facts->largest)));
        }
        *leaf->tensor = scaled;
    }
    Case scaled = draft_finish(&draft);
    return CLONE(arena, &scaled);
}

static size_t need_count(const Fault *fault, Trial *trial) {
    return case_needs(trial->arena, trial->test_case,
                      trial_evaluation(trial, fault->setting.target->profile, 0))
        .count;
}

static bool measure(const Fault *fault, Trial *trial, ErrorSize *size, Error *error) {
    Outcome outcome;
    bool shows = false;
    if (!fault_run(fault, trial, &outcome, &shows, error))
        return false;
    *size = shows ? size_of_error(trial->test_case, &outcome) : *size;
    return true;
}

bool enlarge_error(const Fault *fault, Trial *trial, ErrorSize *size, Error *error) {
    static const Number FACTORS[] = {100, 0.01L, 0.001L};
    if (fault->symptom != SYMPTOM_WRONG_VALUE && fault->symptom != SYMPTOM_NONDETERMINISTIC)
        return true;
    if (!measure(fault, trial, size, error))
        return false;
    if (fault->verdict != VERDICT_BUG || fault->trade ||
        case_is_large(&trial->test_case->model, trial->test_case->sets.items->inputs))
        return true;
    Draft draft = draft_of(trial->arena, trial->test_case, 0);
    size_t choices = LESSER(draft_leaves(&draft).count + 1, MOST_LEAVES),
           needs = need_count(fault, trial);
    for (size_t turn = 0; size->last_bits && turn < choices * COUNT_OF(FACTORS); turn++) {
        Trial other =
            trial_begin(trial->arena, scaled_case(trial->arena, trial->test_case, turn % choices,
                                                  FACTORS[turn / choices]));
        ErrorSize found = *size;
        bool persists = false;
        if (!is_valid(fault, &other) || need_count(fault, &other) != needs)
            continue;
        if (!measure(fault, &other, &found, error) ||
            (!found.last_bits && !fault_persists(fault, &other, &persists, error)))
            return false;
        if (persists) {
            *trial = other;
            *size = found;
        }
    }
    return true;
}

// Reading it back gives each node the schema of that opset.
static const Case *case_at_opset(Arena *arena, const Case *test_case, int version) {
    Case changed = *test_case, *read = NEW(arena, Case);
    Error ignored;
    LIST_DETACH(arena, changed.model.opsets);
    FOR_EACH (opset, changed.model.opsets)
        opset->version = opset->domain ? opset->version : version;
    changed.model.ir_version = GREATER(changed.model.ir_version, ir_version_for_opset(version));
    return case_parse(arena, case_serialize(arena, &changed), read, &ignored) ? read : NULL;
}

// Neither is set if the case is not valid, or is declined.
static bool try_case(const Fault *fault, Arena *arena, const Case *test_case, bool *shows,
                     bool *right, Error *error) {
    Trial trial = trial_begin(arena, test_case);
    *shows = *right = false;
    return !test_case || !is_valid(fault, &trial) ||
           (fault_shows(fault, &trial, (Names){0}, shows, error) &&
            (*shows || fault_is_cured(fault, &trial, (Names){0}, right, error)));
}

static bool try_newer_opsets(const Fault *fault, Trial *trial, Needs *needs, Error *error) {
    const Case *test_case = trial->test_case;
    int own = opsets_default_version(test_case->model.opsets), oldest_right = 0;
    bool shows = test_case->model.functions.count;
    for (int version = NEWEST_USUAL_OPSET; own && version > own && !shows; version--) {
        bool right = false;
        if (!try_case(fault, trial->arena, case_at_opset(trial->arena, test_case, version), &shows,
                      &right, error))
            return false;
        oldest_right = right ? version : oldest_right;
    }
    if (oldest_right)
        needs_add(trial->arena, needs,
                  (Need){.kind = NEED_OLD_OPSET,
                         .oddness = oldest_right <= OLDEST_USUAL_OPSET ? UNUSUAL : ORDINARY,
                         .detail = arena_format(trial->arena, "%d", oldest_right)});
    return true;
}

// With another axis in front, one that is counted from the front would mean something else.
static bool counts_from_front(const Graph *graph, Needs needs) {
    bool has_axes = false;
    FOR_EACH (node, graph->nodes)
        has_axes |=
            node->schema && !operator_quantizes(node->op) &&
            (schema_attribute(node->schema, "axis") || schema_attribute(node->schema, "axes") ||
             schema_input_index(node->schema, "axes") >= 0);
    return needs_have(needs, NEED_PER_AXIS) || (has_axes && !needs_have(needs, NEED_NEGATIVE_AXIS));
}

static bool try_higher_rank(const Fault *fault, Trial *trial, Needs *needs, Error *error) {
    Draft draft = draft_of(trial->arena, trial->test_case, 0);
    const Graph *graph = &draft.model.graph;
    Leaves leaves = draft_leaves(&draft);
    const Tensor **data = NULL;
    FOR_EACH (leaf, leaves)
        if (graph->nodes.count && string_equal(leaf->name, node_input(graph->nodes.items, 0)))
            data = leaf->tensor;
    if (!data || (*data)->shape.rank > 1 || counts_from_front(graph, *needs))
        return true;
    Tensor *row = CLONE(trial->arena, *data);
    int rank = row->shape.rank;
    row->shape = SHAPE(1, (int64_t)row->count);
    *data = row;
    FOR_EACH (output, graph->outputs)
        if (output->type && output->type->kind == VALUE_TENSOR)
            output->type = type_of_tensor(trial->arena, output->type->element, NULL);
    Case raised = draft_finish(&draft);
    bool shows = false, right = false;
    if (!try_case(fault, trial->arena, &raised, &shows, &right, error))
        return false;
    if (right)
        needs_add(trial->arena, needs, (Need){NEED_LOW_RANK, UNUSUAL, .detail = rank ? "1" : "0"});
    return true;
}

static bool has_matrix(Arena *arena, const Case *test_case) {
    Draft draft = draft_of(arena, test_case, 0);
    Leaves leaves = draft_leaves(&draft);
    FOR_EACH (leaf, leaves)
        if ((*leaf->tensor)->shape.rank > 1)
            return true;
    return false;
}

bool add_tried_needs(const Fault *fault, Trial *trial, const Case *first, Needs *needs,
                     Error *error) {
    const Case *test_case = trial->test_case;
    return fault->symptom == SYMPTOM_HANG || test_case->earlier.count ||
           case_is_large(&test_case->model, test_case->sets.items->inputs) ||
           ((has_matrix(trial->arena, first) || try_higher_rank(fault, trial, needs, error)) &&
            try_newer_opsets(fault, trial, needs, error) &&
            add_inferred_shape(fault, trial, needs, error));
}
