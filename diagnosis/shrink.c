#include "diagnosis/shrink.h"

#include "diagnosis/blame.h"
#include "trial/observation.h"

Case case_with_set(Arena *arena, const Case *test_case, size_t set) {
    Case single = {.model = test_case->model, .earlier = test_case->earlier};
    LIST_PUSH(arena, single.sets, (DataSet){test_case->sets.items[set].inputs});
    return single;
}

static bool still_fails(void *context, Arena *arena, const Case *candidate,
                        const Evaluation *evaluation, bool *fails, Error *error) {
    const Shrinking *shrinking = context;
    Case whole = *candidate;
    whole.earlier = shrinking->earlier;
    Trial trial = trial_begin(arena, &whole);
    LIST_PUSH(arena, trial.judgements, (Judgement){evaluation->profile, 0, evaluation});
    return fault_persists(shrinking->fault, &trial, shrinking->same_culprit, fails, error);
}

static bool observe(void *context, Arena *arena, const Case *test_case, NameMap *values,
                    Error *error) {
    const Shrinking *shrinking = context;
    return observe_values(arena, shrinking->fault->setting.target, test_case, 0, values, error);
}

static void pass_on_progress(void *context, const Case *best, size_t tries) {
    const Shrinking *shrinking = context;
    if (shrinking->progress)
        shrinking->progress(shrinking->context, best, tries);
}

bool shrink(Arena *arena, const Case *test_case, size_t set, const Shrinking *shrinking,
            Case *result, Error *error) {
    Case single = case_with_set(arena, test_case, set);
    Shrinking own = *shrinking;
    own.earlier = test_case->earlier;
    Problem problem = {still_fails,
                       observe,
                       pass_on_progress,
                       &own,
                       shrinking->fault->setting.target->profile,
                       shrinking->deadline,
                       shrinking->nodes_only || shrinking->cuts_only,
                       shrinking->cuts_only};
    bool done = minimize(arena, &single, &problem, result, error);
    result->earlier = test_case->earlier;
    return done;
}
