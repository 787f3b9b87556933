// The pass that shrinks the models of ai.onnx.ml, by trying each edit on ever shorter stretches.
#include "minimizer/reducer.h"
#include "minimizer/table.h"
#include "minimizer/table_needs.h"

static Table table_of(Reducer *reducer, Draft *draft, size_t index, size_t attribute) {
    Node *node = &draft->model.graph.nodes.items[index];
    const Shape *shape = reducer_shape(reducer, node_input(node, 0));
    return (Table){.draft = draft,
                   .arena = draft->arena,
                   .node = node,
                   .attribute = attribute,
                   .width = shape && shape->rank ? (size_t)shape->dims[shape->rank - 1] : 0};
}

// With two classes in place of three, say, a case might show another bug.
static bool has_new_need(Arena *arena, const Node *before, const Node *after) {
    Needs old = table_needs(arena, before), now = table_needs(arena, after);
    Names had = needs_names(arena, old);
    return !names_contain_all(had, needs_names(arena, now));
}

static size_t count_in_best(Reducer *reducer, size_t index, size_t attribute, Edit edit) {
    Draft view = {reducer->arena, reducer->best.model, reducer->best.sets.items->inputs};
    Table table = table_of(reducer, &view, index, attribute);
    return reducer->stopped ? 0 : edit.count(&table);
}

static bool try_edit(Reducer *reducer, size_t index, size_t attribute, Edit edit, Stretch stretch) {
    Draft draft = reducer_draft(reducer);
    Table table = table_of(reducer, &draft, index, attribute);
    edit.change(&table, stretch);
    if (!has_new_need(draft.arena, &reducer->best.model.graph.nodes.items[index], table.node))
        return reducer_try(reducer, &draft);
    arena_rewind(reducer->arena, reducer->draft_mark);
    return false;
}

// From long stretches to single things. Only a list that has become short is gone through whole.
static void apply(Reducer *reducer, size_t index, size_t attribute, Edit edit) {
    enum { MOST_STRETCHES = 64 };
    size_t length = count_in_best(reducer, index, attribute, edit);
    for (; length; length = length > 1 ? (length + 1) / 2 : 0) {
        size_t count = count_in_best(reducer, index, attribute, edit);
        for (size_t from = 0; from < count && count <= MOST_STRETCHES * length;) {
            Stretch stretch = {from, LESSER(from + length, count)};
            size_t before = count;
            if ((!edit.leaves_one || stretch.to - stretch.from < count) &&
                try_edit(reducer, index, attribute, edit, stretch))
                count = count_in_best(reducer, index, attribute, edit);
            from += count < before ? 0 : length;
        }
    }
}

// The edits rely on the oracle's checks of the lists.
static bool is_sound_table(const Reducer *reducer, const Node *node) {
    const Allowed *result = evaluation_value(reducer->evaluation, node_output(node, 0));
    return node_is_ml(node) && result->kind != VALUE_OTHER && !result->doubt;
}

static void apply_to_node(Reducer *reducer, size_t index, const Edit *edits) {
    const Nodes *nodes = &reducer->best.model.graph.nodes;
    for (; edits->count && is_sound_table(reducer, &nodes->items[index]); edits++)
        apply(reducer, index, 0, *edits);
}

void shrink_tables(Reducer *reducer) {
    const Nodes *nodes = &reducer->best.model.graph.nodes;
    // A draft drops the nodes that no output needs, which would move the others.
    Draft pruned = reducer_draft(reducer);
    if (draft_finish(&pruned).model.graph.nodes.count < nodes->count &&
        !reducer_try(reducer, &pruned))
        return;
    for (size_t i = 0; i < nodes->count; i++) {
        apply_to_node(reducer, i, TABLE_CUTS);
        apply_to_node(reducer, i, TABLE_REWRITES);
        for (size_t list = 0;
             is_sound_table(reducer, &nodes->items[i]) && list < nodes->items[i].attributes.count;
             list++)
            for (const Edit *edit = TABLE_LIST_REWRITES; edit->count; edit++)
                apply(reducer, i, list, *edit);
    }
}
