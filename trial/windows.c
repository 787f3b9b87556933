#include "trial/windows.h"

#include "minimizer/declarations.h"
#include "minimizer/draft.h"
#include "model/onnx_file.h"
#include "trial/observation.h"

// Single nodes give the sharpest test of kernels. The longer windows, which overlap by half, let
// optimizers fuse: any 13 neighbouring nodes lie together in one.
static const size_t LENGTHS[] = {1, 4, 24};

// A long sum is seldom tight, yet a set within this share of its tensor's largest value tells much.
#define TELLING_WIDTH 0.02

static bool is_telling(const Allowed *value, bool open_counts) {
    bool telling = value->kind != VALUE_OTHER && (open_counts || !value->doubt);
    FOR_EACH (item, value->items)
        telling = telling && is_telling(*item, open_counts);
    if (!value->cells)
        return telling;
    Number largest = 0;
    for (size_t i = 0; type_is_float(value->type) && i < value->count; i++)
        if (isfinite(value->cells[i].nominal))
            largest = GREATER(largest, fabsl(value->cells[i].nominal));
    size_t vague = 0;
    for (size_t i = 0; i < value->count; i++) {
        Cell cell = value->cells[i];
        // An integer that straddles one step was rounded from a tight float.
        Number width = type_is_float(value->type) ? TELLING_WIDTH * largest
                                                  : value->type != TYPE_BOOL && open_counts;
        vague += cell.open ? !open_counts
                           : !cell_is_tight(value->type, cell) && !(cell.high - cell.low <= width);
    }
    return telling && vague <= value->count / 10;
}

static bool outputs_tell(const Evaluation *evaluation, bool open_counts) {
    FOR_EACH (output, evaluation->outputs)
        if (!is_telling(*output, open_counts))
            return false;
    return true;
}

bool needs_windows(const Evaluation *evaluation) {
    return evaluation->status != NODE_INVALID && !outputs_tell(evaluation, false);
}

typedef struct {
    Arena *arena, *scratch;
    const Case *test_case;
    size_t set;
    const Target *target;
    NameMap values;
    Windows *windows;
} Survey;

static bool keep_failure(Survey *survey, const Case *window, Setting setting, Error *error) {
    Case *kept = NEW(survey->arena, Case);
    if (!case_parse(survey->arena, case_serialize(survey->scratch, window), kept, error))
        return false;
    Trial trial = trial_begin(survey->arena, kept);
    survey->windows->trial = CLONE(survey->arena, &trial);
    if (!trial_run(survey->windows->trial, setting, &survey->windows->outcome, error))
        return false;
    if (survey->windows->outcome.verdict != VERDICT_BUG)
        survey->windows->trial = NULL;
    return true;
}

// `checked` tells whether the window passed with results that could have shown a fault.
static bool judge_window(Survey *survey, size_t from, size_t to, bool *checked, Error *error) {
    Arena *scratch = survey->scratch;
    const Target *target = survey->target;
    arena_reset(scratch);
    Draft draft = draft_of(scratch, survey->test_case, survey->set);
    draft.model.graph.annotations.count = 0;
    *checked = false;
    if (!draft_slice(&draft, from, to, &survey->values))
        return true;
    Case window = draft_finish(&draft);
    const Evaluation *evaluation =
        evaluate(scratch, target->profile, &window.model, window.sets.items->inputs);
    if (evaluation->status != NODE_DONE)
        return true;
    declarations_correct(scratch, &window.model.graph, evaluation, &survey->values);
    Trial trial = trial_begin(scratch, &window);
    LIST_PUSH(scratch, trial.judgements, (Judgement){target->profile, 0, evaluation});
    Outcomes outcomes;
    if (!trial_run_all(&trial, (Targets){(Target *)target, 1}, false, &outcomes, error))
        return false;
    const Outcome *worst = outcomes_worst(outcomes, NULL);
    *checked = worst->verdict == VERDICT_PASS && outputs_tell(evaluation, true);
    return worst->verdict != VERDICT_BUG || keep_failure(survey, &window, worst->setting, error);
}

static bool judge_all(Survey *survey, Error *error) {
    Nodes nodes = survey->test_case->model.graph.nodes;
    Windows *windows = survey->windows;
    for (size_t i = 0; i < COUNT_OF(LENGTHS) && LENGTHS[i] <= nodes.count; i++) {
        size_t length = LENGTHS[i], stride = (length + 1) / 2;
        for (size_t from = 0; from + length < nodes.count + stride && !windows->trial;
             from += stride) {
            bool checked = false;
            if (length == 1 && node_is(&nodes.items[from], "Constant"))
                continue;
            if (!judge_window(survey, from, LESSER(from + length, nodes.count), &checked, error))
                return false;
            windows->checked += length == 1 && checked;
        }
    }
    return true;
}

bool judge_in_windows(Arena *arena, const Case *test_case, size_t set, const Target *target,
                      Windows *windows, Error *error) {
    *windows = (Windows){0};
    FOR_EACH (node, test_case->model.graph.nodes)
        windows->nodes += !node_is(node, "Constant");
    Arena *recorded = arena_create(MAX_CASE_BYTES);
    Survey survey = {arena,  arena_create(MAX_CASE_BYTES), test_case, set,
                     target, {.arena = recorded},          windows};
    bool judged = observe_values(recorded, target, test_case, set, &survey.values, error) &&
                  judge_all(&survey, error);
    arena_destroy(survey.scratch);
    arena_destroy(recorded);
    return judged;
}
