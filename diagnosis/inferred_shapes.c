#include "diagnosis/inferred_shapes.h"

#include "minimizer/draft.h"
#include "model/editing.h"
#include "model/schema.h"

#define PROBE "inferred_shape"

static Trial probe_of(const Trial *trial, const char *value) {
    Arena *arena = trial->arena;
    Draft draft = draft_of(arena, trial->test_case, 0);
    Graph *graph = &draft.model.graph;
    Node shape = {.op = "Shape",
                  .schema = schema_find("Shape", opsets_default_version(draft.model.opsets))};
    LIST_PUSH(arena, shape.inputs, value);
    LIST_PUSH(arena, shape.outputs, PROBE);
    LIST_PUSH(arena, graph->nodes, shape);
    graph->outputs.count = graph->annotations.count = 0;
    LIST_PUSH(arena, graph->outputs,
              (ValueInfo){PROBE, type_of_tensor(arena, TYPE_INT64, &SHAPE(UNKNOWN_DIM))});
    graph_prune_nodes(arena, graph);
    Case probe = draft_finish(&draft);
    return trial_begin(arena, CLONE(arena, &probe));
}

// Unoptimized, the Shape node reads the tensor that the kernel made.
static bool is_wrong_only_if_folded(const Fault *fault, Trial *probe, bool *wrong, Error *error) {
    Target *target = CLONE(probe->arena, fault->setting.target);
    target->baseline = NULL;
    const Evaluation *evaluation = trial_evaluation(probe, target->profile, 0);
    Outcome folded, run;
    if (evaluation->status != NODE_DONE || evaluation->excuse)
        return true;
    if (!trial_run(probe, (Setting){target, LEVEL_BASIC, .hasty = true}, &folded, error))
        return false;
    if (folded.symptom != SYMPTOM_WRONG_VALUE && folded.symptom != SYMPTOM_WRONG_SHAPE)
        return true;
    if (!trial_run(probe, (Setting){target, LEVEL_NONE, .hasty = true}, &run, error))
        return false;
    *wrong = run.verdict == VERDICT_PASS;
    return true;
}

bool add_inferred_shape(const Fault *fault, Trial *trial, Needs *needs, Error *error) {
    Arena *arena = trial->arena;
    const Graph *graph = &trial->test_case->model.graph;
    // A pass that gives a value a wrong shape would also fail the probe.
    if (fault->verdict != VERDICT_BUG || fault->trade || fault->setting.level != LEVEL_NONE ||
        fault->setting.target->capabilities->one_level)
        return true;
    FOR_EACH (node, graph->nodes) {
        for (size_t i = 0; node->schema && i < node->outputs.count; i++) {
            const char *name = node->outputs.items[i];
            if (!*name || value_infos_find(graph->outputs, name))
                continue;
            Trial probe = probe_of(trial, name);
            bool wrong = false;
            if (!is_wrong_only_if_folded(fault, &probe, &wrong, error))
                return false;
            if (!wrong)
                continue;
            const char *detail =
                arena_format(arena, "%s of %s", schema_output(node->schema, i)->name, node->op);
            needs_add(arena, needs, (Need){NEED_INFERRED_SHAPE, ORDINARY, node->op, detail});
            return true;
        }
    }
    return true;
}
