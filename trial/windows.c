#include "trial/windows.h"

#include "minimizer/declarations.h"
#include "model/describe.h"
#include "model/onnx_file.h"
#include "oracle/plain.h"
#include "support/process.h"
#include "trial/observation.h"

// In a small model these overlap by half, so any 13 neighbouring nodes lie together in one. A large
// model has only the long ones, end to end.
enum { SHORT_WINDOW = 4, LONG_WINDOW = 24, FEW_ELEMENTS = 1024 };

// A long sum is seldom tight, yet a set within this share of its tensor's largest value tells much.
#define TELLING_WIDTH 0.02

static bool is_telling(const Allowed *value) {
    bool telling = value->kind != VALUE_OTHER && !value->doubt;
    FOR_EACH (item, value->items)
        telling = telling && is_telling(*item);
    if (!value->cells)
        return telling;
    Number largest = 0;
    for (size_t i = 0; type_is_float(value->type) && i < value->count; i++)
        if (isfinite(value->cells[i].nominal))
            largest = GREATER(largest, fabsl(value->cells[i].nominal));
    size_t vague = 0;
    for (size_t i = 0; i < value->count; i++) {
        Cell cell = value->cells[i];
        vague += cell.open || (!cell_is_tight(value->type, cell) &&
                               !(cell.high - cell.low <= TELLING_WIDTH * largest));
    }
    return telling && vague <= value->count / 10;
}

bool needs_windows(const Evaluation *evaluation) {
    bool telling = !evaluation->plain;
    FOR_EACH (output, evaluation->outputs)
        telling = telling && is_telling(*output);
    return evaluation->status != NODE_INVALID && !telling;
}

typedef struct {
    Trial *whole;
    Arena *scratch;
    Observation observation;
    Windows *windows;
} Survey;

static bool keep_failure(Survey *survey, const Case *window, Setting setting, Error *error) {
    Arena *arena = survey->whole->arena;
    Case *kept = NEW(arena, Case);
    if (!case_parse(arena, case_serialize(survey->scratch, window), kept, error))
        return false;
    Trial trial = trial_begin(arena, kept);
    trial.watcher = survey->whole->watcher;
    if (!trial_run(&trial, setting, &survey->windows->outcome, error))
        return false;
    if (verdict_fails(survey->windows->outcome.verdict))
        survey->windows->trial = CLONE(arena, &trial);
    return true;
}

// `checked` tells whether the window passed with results that could have shown a fault.
static bool judge_window(Survey *survey, size_t from, size_t to, Level level, bool *checked,
                         Error *error) {
    Arena *scratch = survey->scratch;
    const Observation *observation = &survey->observation;
    const Target *target = observation->target;
    arena_reset(scratch);
    Case window;
    *checked = false;
    if (!excerpt_case(scratch, &observation->excerpts, from, to, false, observation->evaluation,
                      &window))
        return true;
    Feeds feeds = window.sets.items->inputs;
    // Allowed sets for every window of a large model would take far longer than all the rest.
    bool plainly = observation->evaluation->plain &&
                   (to - from > 1 || case_elements(&window.model, feeds) > FEW_ELEMENTS);
    const Evaluation *evaluation =
        plainly ? evaluate_plainly(scratch, target->profile, &window.model, feeds,
                                   (Manner){.least_bulk = USUAL_LEAST_BULK})
                : evaluate_any(scratch, target->profile, &window.model, feeds, false);
    if (evaluation->status != NODE_DONE)
        return true;
    declarations_correct(scratch, &window.model.graph, evaluation, &observation->excerpts.values);
    Trial trial = trial_begin(scratch, &window);
    trial.once = true;
    LIST_PUSH(scratch, trial.judgements, (Judgement){target->profile, 0, evaluation});
    Outcome outcome;
    if (!trial_run(&trial, (Setting){target, level}, &outcome, error))
        return false;
    if (verdict_fails(outcome.verdict)) {
        if (!keep_failure(survey, &window, outcome.setting, error))
            return false;
        outcome = survey->windows->outcome;
    }
    *checked = outcome.verdict == VERDICT_PASS && !outcome.blurred && !outcome.message;
    return true;
}

// A runtime may have handed the node wider values than it showed, so a suspect is run again alone.
static bool judge_node(Survey *survey, size_t index, Error *error) {
    const Observation *observation = &survey->observation;
    const Excerpts *excerpts = &observation->excerpts;
    const Node *node = &excerpts->nodes.items[index];
    Screening screening = {&excerpts->values};
    arena_reset(survey->scratch);
    bool checked = screen_node(survey->scratch, observation->target->profile, excerpts->model, node,
                               &screening);
    if (checked && screening.suspect &&
        !judge_window(survey, index, index + 1, observation->target->levels[0], &checked, error))
        return false;
    Windows *windows = survey->windows;
    windows->checked += checked;
    if (!checked && !windows->problem)
        windows->problem = arena_format(survey->whole->arena, "the oracle cannot judge %s",
                                        describe_node(survey->scratch, node));
    return true;
}

static bool judge_windows_of(Survey *survey, size_t length, size_t stride, Error *error) {
    const Observation *observation = &survey->observation;
    const Target *target = observation->target;
    for (size_t from = observation->from; from < observation->to && !survey->windows->trial;
         from += stride) {
        bool checked = false;
        size_t to = LESSER(from + length, observation->to);
        if (!judge_window(survey, from, to, target->levels[target->level_count - 1], &checked,
                          error))
            return false;
        if (to == observation->to)
            break;
    }
    return true;
}

static bool judge_segment(Survey *survey, bool nodes_only, Error *error) {
    const Observation *observation = &survey->observation;
    Windows *windows = survey->windows;
    for (size_t i = observation->from; i < observation->to && !windows->trial; i++) {
        if (interrupted())
            return FAIL(error, "interrupted");
        trial_tell_stage(survey->whole, arena_format(survey->scratch, "judging node %zu of %zu",
                                                     i + 1, windows->nodes));
        if (!judge_node(survey, i, error))
            return false;
    }
    if (nodes_only || windows->nodes == 1)
        return true;
    if (observation->evaluation->plain)
        return judge_windows_of(survey, LONG_WINDOW, LONG_WINDOW, error);
    return judge_windows_of(survey, SHORT_WINDOW, SHORT_WINDOW / 2, error) &&
           judge_windows_of(survey, LONG_WINDOW, LONG_WINDOW / 2, error);
}

bool judge_in_windows(Trial *whole, size_t set, const Target *target, bool nodes_only,
                      Windows *windows, Error *error) {
    Survey survey = {.whole = whole,
                     .scratch = arena_create(MAX_CASE_BYTES),
                     .observation =
                         observation_begin(whole->arena, target, whole->test_case, set,
                                           trial_evaluation(whole, target->profile, set)),
                     .windows = windows};
    *windows = (Windows){survey.observation.excerpts.nodes.count};
    bool judged = true, more = true;
    while (judged && more && !windows->trial)
        judged = observation_next(&survey.observation, &more, error) &&
                 (!more || judge_segment(&survey, nodes_only, error));
    if (!more && survey.observation.problem && !windows->problem)
        windows->problem =
            arena_format(whole->arena, "the backend does not show the values inside: %s",
                         survey.observation.problem);
    observation_end(&survey.observation);
    arena_destroy(survey.scratch);
    return judged && (!interrupted() || FAIL(error, "interrupted"));
}
