#include "cli/case_operand.h"

#include "corpus/case_folder.h"
#include "corpus/numpy_file.h"
#include "generator/fitting.h"
#include "support/files.h"
#include "support/pages.h"
#include "support/process.h"
#include "support/text.h"
#include "triage/archive.h"
#include "triage/store.h"
#include "trial/flaws.h"

#include <string.h>

enum { GENERATED_SETS = 3, LARGE_MODEL_NODES = 200 };

const char *store_path(const Invocation *invocation) {
    const char *path = flag_value(invocation, "store");
    return path ? path : "harness.db";
}

bool finding_read(Invocation *invocation, const char *prefix, const Finding **finding) {
    Archive archive;
    return archive_load(store_path(invocation), invocation->arena, WITH_CASES, &archive,
                        &invocation->error) &&
           findings_find(archive.findings, prefix, finding, &invocation->error);
}

static bool read_finding(Invocation *invocation, const char *prefix, Case *test_case,
                         TargetChoice *choice) {
    const Finding *finding = NULL;
    if (!finding_read(invocation, prefix, &finding))
        return false;
    const Failure *failure = finding_top(finding);
    const char *specs[] = {failure->evidence.other_spec, failure->evidence.spec};
    for (size_t i = 0; i < 2 && !flag_value(invocation, "backend"); i++) {
        Spec spec;
        if (!specs[i])
            continue;
        if (!spec_parse(invocation->arena, specs[i], &spec, &invocation->error))
            return false;
        // A store may come from a stranger, so it never chooses a program or a library to run.
        if (spec_names_code(&spec))
            return FAIL(&invocation->error,
                        "finding %s names a program or a library; to run it, add -b %s",
                        finding->id, text_for_shell(invocation->arena, specs[i]));
        LIST_PUSH(invocation->arena, choice->specs, specs[i]);
    }
    return case_parse(invocation->arena, failure->model, test_case, &invocation->error);
}

static bool is_known_name(const Graph *graph, const char *name, Names *known, Arena *arena) {
    FOR_EACH (input, graph->inputs) {
        names_add_once(arena, known, input->name);
        for (int axis = 0; input->type->symbols && axis < input->type->shape.rank; axis++)
            if (input->type->symbols[axis])
                names_add_once(arena, known, input->type->symbols[axis]);
    }
    return names_contain(*known, name);
}

static bool read_shapes(Invocation *invocation, const Graph *graph, ShapeChoices *shapes) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    Names arguments = flag_values(invocation, "shape");
    FOR_EACH (argument, arguments) {
        const char *equals = strrchr(*argument, '=');
        if (!equals)
            return FAIL(error, "'%s' is not of the form NAME=DIMS", *argument);
        ShapeChoice choice = {arena_copy(arena, *argument, (size_t)(equals - *argument))};
        Names dims = names_split(arena, equals + 1, "x,[]()"), known = {0};
        if (!is_known_name(graph, choice.name, &known, arena))
            return fail_unknown(error, "input or symbol", choice.name, known);
        if (value_infos_find(graph->inputs, choice.name) ? dims.count > MAX_RANK : dims.count != 1)
            return FAIL(error, "'%s' has the wrong number of extents", *argument);
        FOR_EACH (dim, dims)
            if (!parse_count(*dim, 0, INT32_MAX,
                             (uint64_t *)&choice.shape.dims[choice.shape.rank++], error))
                return false;
        LIST_PUSH(arena, *shapes, choice);
    }
    return true;
}

static bool settle_inputs(Invocation *invocation, const char *path, Operand *operand) {
    Arena *arena = invocation->arena;
    Case *test_case = &operand->test_case;
    const Graph *graph = &test_case->model.graph;
    Names files = flag_values(invocation, "input");
    ShapeChoices shapes = {0};
    if (!read_shapes(invocation, graph, &shapes))
        return FAIL_IN(&invocation->error, "--shape");
    if (test_case->sets.count && !files.count && !shapes.count)
        return true;
    Feeds given =
        test_case->sets.count && !shapes.count ? test_case->sets.items->inputs : (Feeds){0};
    FOR_EACH (file, files)
        if (!feeds_read(arena, graph, *file, &given, &invocation->error))
            return false;
    test_case->sets.count = 0;
    operand->order = (InputOrder){&test_case->model, given, shapes};
    uint64_t count = 1;
    for (InputOrder order = operand->order; order.variation < count; order.variation++) {
        DataSet set = {0};
        if (!generate_inputs(arena, &order, &set.inputs, &invocation->error))
            return FAIL_IN(&invocation->error, "%s", files.count == 1 ? files.items[0] : path);
        operand->generated = set.inputs.count > given.count;
        LIST_PUSH(arena, test_case->sets, set);
        if (operand->generated && graph->nodes.count < LARGE_MODEL_NODES &&
            !case_is_large(&test_case->model, set.inputs))
            count = GENERATED_SETS;
    }
    operand->origin = !operand->generated ? "inputs from --input"
                      : files.count       ? "inputs from --input, and the rest generated"
                                          : "generated inputs";
    return true;
}

bool operand_read(Invocation *invocation, Operand *operand, TargetChoice *choice) {
    const char *path = invocation->operands.items[0];
    bool is_id =
        !path_exists(path) && strlen(path) >= 4 && !path[strspn(path, "0123456789abcdefABCDEF")];
    pages_reuse();
    *operand = (Operand){.origin = "stored inputs"};
    *choice = SINGLE_CASE_DEFAULTS;
    return (is_id ? read_finding(invocation, path, &operand->test_case, choice)
                  : case_read(invocation->arena, path, &operand->test_case, &invocation->error)) &&
           settle_inputs(invocation, path, operand) && flag_targets(invocation, choice);
}

static void advise(Arena *arena, Operand *operand, const Evaluation *evaluation) {
    const char *flags = describe_needed_shapes(arena, &operand->order);
    if (evaluation->flawed && !flags)
        return;
    operand->advice = arena_format(
        arena, "no generated inputs fit the model (%s); give %s%s--input",
        evaluation->status == NODE_INVALID ? text_printable(arena, evaluation->problem.message)
                                           : "an index is out of range",
        flags ? flags : "", flags ? ", or " : "them with ");
}

bool operand_fit(Invocation *invocation, Operand *operand, const Profile *profile, Trial *trial) {
    Arena *arena = invocation->arena;
    Case *test_case = &operand->test_case;
    __typeof__(test_case->sets) fitting = {0};
    bool changed = false;
    for (size_t set = 0; operand->generated && set < test_case->sets.count; set++) {
        DataSet data = test_case->sets.items[set];
        InputOrder order = operand->order;
        Error ignored;
        order.variation = set;
        bool misfits = inputs_misfit(trial_evaluation(trial, profile, set));
        if (misfits)
            trial_tell_stage(trial, "looking for inputs that fit the model");
        changed |= misfits;
        if (!misfits || (fit_inputs(arena, profile, &order) &&
                         generate_inputs(arena, &order, &data.inputs, &ignored)))
            LIST_PUSH(arena, fitting, data);
    }
    if (changed && !fitting.count && !interrupted())
        advise(arena, operand, trial_evaluation(trial, profile, 0));
    if (!changed || !fitting.count)
        return false;
    test_case->sets = fitting;
    *trial = (Trial){.arena = arena, .test_case = test_case, .watcher = trial->watcher};
    return true;
}

// A failure is the runtime's only if it stays once the model's own faults are mended.
static bool rule_out_flaws(Invocation *invocation, Operand *operand, const Watcher *watcher,
                           Examination *examination) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    const char *name = invocation->operands.items[0];
    Targets targets = examination->targets;
    Case *test_case = &operand->test_case;
    Model mended = test_case->model;
    for (size_t set = 0; set < test_case->sets.count && !examination->stopped; set++) {
        const Evaluation *evaluation =
            trial_evaluation(&examination->trial, targets.items->profile, set);
        if (evaluation->flawed && !operand->advice)
            return FAIL(error, "%s: %s", name, evaluation->problem.message);
        const char *flaw = model_flaw(arena, &mended, evaluation, &mended);
        operand->flaw = operand->flaw ? operand->flaw : flaw;
    }
    const Outcome *worst = &examination->worst->outcome;
    bool refused = worst->verdict == VERDICT_INCONCLUSIVE && worst->reply.status == STATUS_ERROR;
    if (!operand->flaw || !(verdict_fails(worst->verdict) || refused))
        return true;
    test_case->model = mended;
    if (!examination_begin(arena, test_case, targets, watcher, examination, error) ||
        !examination_finish(examination, error))
        return false;
    return verdict_fails(examination->worst->outcome.verdict) ||
           FAIL(error, "%s: %s; that is no fault of the runtime", name, operand->flaw);
}

bool operand_examine(Invocation *invocation, Activity *activity, Operand *operand, Targets targets,
                     Examination *examination) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    const Watcher *watcher = activity_watcher(activity, operand->generated);
    if (!examination_begin(arena, &operand->test_case, targets, watcher, examination, error))
        return false;
    if (!interrupted() &&
        operand_fit(invocation, operand, targets.items->profile, &examination->trial) &&
        !examination_begin(arena, &operand->test_case, targets, watcher, examination, error))
        return false;
    return examination_finish(examination, error) &&
           rule_out_flaws(invocation, operand, watcher, examination);
}
