// Edits that take a part of a table away: trees, branches, votes, classes, support vectors, keys
// and features.
#include "minimizer/table.h"
#include "model/map.h"

#include <math.h>

static size_t count_trees(const Table *table) { return ensemble_tree_count(table->node); }
static void drop_trees(const Table *table, Stretch gone) {
    ensemble_drop_trees(table->arena, table->node, gone);
}

static void take_false_branches(const Table *table, Stretch nodes) {
    ensemble_skip_branches(table->arena, table->node, nodes, false);
}
static void take_true_branches(const Table *table, Stretch nodes) {
    ensemble_skip_branches(table->arena, table->node, nodes, true);
}

static void drop_votes(const Table *table, Stretch gone) {
    lists_cut(table->arena, table->node, VOTES, table_count_votes(table), 1, gone);
}

static size_t count_members(const Table *table) {
    return node_list(table->node, "membership_values").count;
}
static void drop_members(const Table *table, Stretch gone) {
    Tensor members = node_list(table->node, "membership_values");
    bool *kept = NEW_ARRAY(table->arena, bool, members.count);
    for (size_t i = 0; i < members.count; i++) {
        bool is_last = i + 1 == members.count || isnan(tensor_get(&members, i + 1));
        kept[i] = !stretch_has(gone, i) || isnan(tensor_get(&members, i)) ||
                  (is_last && (!i || !kept[i - 1] || isnan(tensor_get(&members, i - 1))));
    }
    lists_keep(table->arena, table->node, "membership_values", kept, members.count);
}

static void drop_keys(const Table *table, Stretch gone) {
    lists_cut(table->arena, table->node, KEYS, table_count_keys(table), 1, gone);
}

static void drop_vectors(const Table *table, Stretch gone) {
    size_t count = table_count_vectors(table),
           classes = node_ints(table->node, "vectors_per_class").count;
    int64_t *sizes = list_to_change(table->arena, table->node, "vectors_per_class");
    for (size_t k = 0, start = 0, end = 0; k < classes; k++, start = end) {
        end = start + (size_t)sizes[k];
        if (start < gone.to && gone.from < end)
            sizes[k] -= (int64_t)(LESSER(end, gone.to) - GREATER(start, gone.from));
    }
    table_add_to_int(table, "n_supports", (int64_t)gone.from - (int64_t)gone.to);
    lists_cut(table->arena, table->node, "support_vectors", count, table->width, gone);
    lists_cut(table->arena, table->node, "coefficients", count, 1, gone);
}

// A vector has a coefficient for each other class, and each pair of classes has a rho.
static void drop_contestants(const Table *table, Stretch gone) {
    Integers sizes = node_ints(table->node, "vectors_per_class");
    size_t classes = sizes.count, vectors = table_count_vectors(table), pair = 0, vector = 0;
    bool *pairs = NEW_ARRAY(table->arena, bool, classes *classes),
         *weights = NEW_ARRAY(table->arena, bool, classes *vectors);
    Stretch own = {0};
    for (size_t i = 0; i < classes; i++) {
        for (size_t j = i + 1; j < classes; j++)
            pairs[pair++] = !stretch_has(gone, i) && !stretch_has(gone, j);
        own.from = i == gone.from ? vector : own.from;
        for (size_t end = vector + (size_t)sizes.items[i]; vector < end; vector++)
            for (size_t line = 0; line + 1 < classes; line++)
                weights[line * vectors + vector] =
                    !stretch_has(gone, i) && !stretch_has(gone, line + (line >= i));
        own.to = i < gone.to ? vector : own.to;
    }
    lists_keep(table->arena, table->node, "rho prob_?", pairs, pair);
    lists_keep(table->arena, table->node, "coefficients", weights, (classes - 1) * vectors);
    lists_cut(table->arena, table->node, "support_vectors", vectors, table->width, own);
}

static void drop_classes(const Table *table, Stretch gone) {
    Arena *arena = table->arena;
    Node *node = table->node;
    size_t count = table_count_classes(table);
    Tensor voted = node_list(node, "class_ids target_ids");
    bool *kept = NEW_ARRAY(arena, bool, voted.count);
    for (size_t i = 0; i < voted.count; i++)
        kept[i] = !stretch_has(gone, (size_t)tensor_get(&voted, i));
    lists_keep(arena, node, VOTES, kept, voted.count);
    list_close_gap(arena, node, "class_ids target_ids leaf_targetids", gone);
    if (table_count_vectors(table))
        drop_contestants(table, gone);
    else
        lists_cut(arena, node, "coefficients", count, table->width, gone);
    lists_cut(arena, node, "classlabels_* base_values* intercepts vectors_per_class", count, 1,
              gone);
    table_add_to_int(table, "n_targets", (int64_t)gone.from - (int64_t)gone.to);
    table_add_to_int(table, "targets", (int64_t)gone.from - (int64_t)gone.to);
}

static size_t count_features(const Table *table) {
    bool has_columns =
        node_list(table->node, "coefficients nodes_featureids scale imputed_*").count ||
        string_equal(table->node->op, "ZipMap");
    return has_columns ? table->width : 0;
}

static void drop_features(const Table *table, Stretch gone) {
    Arena *arena = table->arena;
    Node *node = table->node;
    const Tensor **x = table_leaf_read(table);
    if (!x)
        return;
    Shape shape = (*x)->shape;
    shape.dims[shape.rank - 1] -= (int64_t)(gone.to - gone.from);
    Tensor *narrow = elements_cut(arena, *x, table->width, 1, gone);
    narrow->shape = shape;
    *x = narrow;
    lists_cut(arena, node,
              table_count_vectors(table)         ? "support_vectors"
              : string_equal(node->op, "ZipMap") ? "classlabels_*"
                                                 : "coefficients scale offset imputed_*",
              table->width, 1, gone);
    list_close_gap(arena, node, "nodes_featureids", gone);
}

static Value *fed_map(const Table *table) {
    Value *value = (Value *)feeds_find(table->draft->feeds, node_input(table->node, 0));
    return value && value->kind == VALUE_MAP ? value : NULL;
}

static size_t count_map_entries(const Table *table) {
    return fed_map(table) ? map_keys(fed_map(table))->count : 0;
}
static void drop_map_entries(const Table *table, Stretch gone) {
    for (size_t i = gone.to; i-- > gone.from;)
        *fed_map(table) = map_without(table->arena, fed_map(table), i);
}

const Edit TABLE_CUTS[] = {
    {count_trees, drop_trees, true},
    {table_count_nodes, take_false_branches},
    {table_count_nodes, take_true_branches},
    {table_count_classes, drop_classes, true},
    {table_count_vectors, drop_vectors, true},
    {count_features, drop_features, true},
    {table_count_votes, drop_votes, true},
    {count_members, drop_members},
    {count_map_entries, drop_map_entries, true},
    {table_count_keys, drop_keys, true},
    {0},
};
