#include "trial/flaws.h"

#include "model/describe.h"

typedef struct {
    Arena *arena;
    const Evaluation *evaluation;
    NameMap extents; // of the symbols met so far
    const char *flaw;
} Search;

static const char *symbol_with_two_extents(Search *search, const ValueType *type,
                                           const Allowed *value) {
    for (int axis = 0;
         type->symbols && !value->doubt && axis < LESSER(type->shape.rank, value->shape.rank);
         axis++) {
        const char *symbol = type->symbols[axis];
        const int64_t *known = symbol ? name_map_get(&search->extents, symbol) : NULL;
        if (known && *known != value->shape.dims[axis])
            return symbol;
        if (symbol)
            name_map_set(&search->extents, symbol, &value->shape.dims[axis]);
    }
    return NULL;
}

static void mend_declaration(Search *search, ValueInfo *info) {
    Arena *arena = search->arena;
    const Allowed *value = evaluation_value(search->evaluation, info->name);
    const ValueType *type = info->type;
    if (!type || value->kind == VALUE_OTHER)
        return;
    bool fits = !declaration_is_false(type, value);
    const char *symbol = fits ? symbol_with_two_extents(search, type, value) : NULL;
    if (fits && !symbol)
        return;
    // Other data sets may give other extents.
    ValueType *found = allowed_type(arena, value), *loose = CLONE(arena, found);
    for (int axis = 0; axis < loose->shape.rank; axis++)
        loose->shape.dims[axis] = UNKNOWN_DIM;
    info->type = loose;
    if (!search->flaw)
        search->flaw = arena_format(
            arena, "the model declares '%s' as %s, but it is %s%s", info->name,
            describe_type(arena, type), describe_type(arena, found),
            symbol ? arena_format(arena, ", and '%s' has another extent elsewhere", symbol) : "");
}

// Annotations are only hints, so a body can do without them all.
static void mend_graph(Search *search, Graph *graph, bool is_body) {
    if (is_body && search->evaluation->stale)
        graph->annotations.count = 0;
    NameMap seen = {.arena = search->arena};
    FOR_EACH (node, graph->nodes) {
        if (node->name && name_map_get(&seen, node->name)) {
            if (!search->flaw)
                search->flaw =
                    arena_format(search->arena, "the model has two nodes named '%s'", node->name);
            node->name = NULL;
        } else if (node->name) {
            name_map_add(&seen, node->name);
        }
        FOR_EACH (attribute, node->attributes) {
            if (attribute->kind != ATTRIBUTE_GRAPH || attribute->reference)
                continue;
            Graph body = graph_copy(search->arena, attribute->graph);
            mend_graph(search, &body, true);
            attribute->graph = CLONE(search->arena, &body);
        }
    }
}

const char *model_flaw(Arena *arena, const Model *model, const Evaluation *evaluation,
                       Model *mended) {
    Search search = {.arena = arena, .evaluation = evaluation, .extents.arena = arena};
    if (evaluation->stale)
        search.flaw =
            arena_format(arena, "a body in the model declares '%s' as %s, which it is not",
                         evaluation->stale->name, describe_type(arena, evaluation->stale->type));
    *mended = *model;
    mended->graph = graph_copy(arena, &mended->graph);
    FOR_EACH (input, mended->graph.inputs)
        mend_declaration(&search, input);
    FOR_EACH (output, mended->graph.outputs)
        mend_declaration(&search, output);
    FOR_EACH (annotation, mended->graph.annotations)
        mend_declaration(&search, annotation);
    mend_graph(&search, &mended->graph, false);
    LIST_DETACH(arena, mended->functions);
    FOR_EACH (function, mended->functions) {
        function->body = graph_copy(arena, &function->body);
        mend_graph(&search, &function->body, true);
    }
    return search.flaw;
}

// Runtimes ignore the shape that a sequence declares for its tensors, but shape inference reads it.
static const char *false_item_shape(Arena *arena, ValueInfos infos, const Evaluation *evaluation) {
    FOR_EACH (info, infos) {
        const Allowed *value = evaluation_value(evaluation, info->name);
        if (!info->type || info->type->kind != VALUE_SEQUENCE || value->doubt)
            continue;
        FOR_EACH (item, value->items)
            if (declaration_is_false(info->type->item, *item))
                return arena_format(arena, "the model declares '%s' as %s, but it holds %s",
                                    info->name, describe_type(arena, info->type),
                                    describe_type(arena, allowed_type(arena, *item)));
    }
    return NULL;
}

const char *any_flaw(Arena *arena, const Model *model, const Evaluation *evaluation) {
    Model mended;
    const char *flaw = model_flaw(arena, model, evaluation, &mended);
    flaw = flaw ? flaw : false_item_shape(arena, model->graph.outputs, evaluation);
    return flaw ? flaw : false_item_shape(arena, model->graph.annotations, evaluation);
}
