// Edits that make what is left of a table plainer.
#include "minimizer/table.h"
#include "minimizer/table_needs.h"
#include "model/schema.h"
#include "oracle/rounding.h"
#include "support/text.h"

#include <math.h>

static const Tensor *counting_list(Arena *arena, size_t count) {
    int64_t *numbers = NEW_ARRAY(arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (int64_t)i;
    Tensor list = {
        .type = TYPE_INT64, .shape = SHAPE((int64_t)count), .count = count, .data = numbers};
    return CLONE(arena, &list);
}

static size_t count_labels(const Table *table) {
    return node_list(table->node, "classlabels_*").count > 0;
}

static void number_labels(const Table *table, Stretch all) {
    const char *name = schema_attribute(table->node->schema, "classlabels_ints")
                           ? "classlabels_ints"
                           : "classlabels_int64s";
    list_replace(table->node, "classlabels_*", name,
                 counting_list(table->arena, node_list(table->node, "classlabels_*").count));
}

// These two make a node larger. One target, two classes or a leaf with few votes is then among
// the needs only if the failure goes without it.
static size_t count_sparse(const Table *table) {
    enum { MOST_VOTES = 256 };
    size_t targets = ensemble_voted_targets(table->node);
    return ensemble_is_sparse(table->node) && targets <= MOST_VOTES &&
           targets * table_count_nodes(table) <= MOST_VOTES;
}

// Of a list that has just been extended, and so has elements of its own.
static void set_last(const Table *table, const char *globs, Number value) {
    Tensor list = node_list(table->node, globs);
    tensor_set(&list, list.count - 1, value);
}

static void add_vote(const Table *table, const int64_t vote[3]) {
    static const char *const PARTS[] = {"class_treeids target_treeids",
                                        "class_nodeids target_nodeids", "class_ids target_ids"};
    size_t count = table_count_votes(table);
    const int64_t *parts[] = {node_list(table->node, PARTS[0]).data,
                              node_list(table->node, PARTS[1]).data,
                              node_list(table->node, PARTS[2]).data};
    for (size_t i = 0; i < count; i++)
        if (parts[0][i] == vote[0] && parts[1][i] == vote[1] && parts[2][i] == vote[2])
            return;
    lists_extend(table->arena, table->node, VOTES, 1);
    for (size_t part = 0; part < COUNT_OF(PARTS); part++)
        set_last(table, PARTS[part], vote[part]);
    set_last(table, "class_weights* target_weights*", 0);
}

// In TreeEnsemble, a target that has no leaf gets a tree of one, so that each sample votes for it.
static void add_leaf_tree(const Table *table, int64_t target) {
    Integers targets = node_ints(table->node, "leaf_targetids");
    FOR_EACH (other, targets)
        if (*other == target)
            return;
    lists_extend(table->arena, table->node, "nodes_* leaf_* tree_roots", 1);
    set_last(table, "tree_roots", table_count_nodes(table) - 1);
    set_last(table, "nodes_modes", 0);
    set_last(table, "nodes_trueleafs", 1);
    set_last(table, "nodes_falseleafs", 1);
    set_last(table, "nodes_truenodeids", targets.count);
    set_last(table, "nodes_falsenodeids", targets.count);
    set_last(table, "leaf_targetids", target);
    set_last(table, "leaf_weights", 0);
}

static void vote_for_all(const Table *table, Stretch all) {
    Node *node = table->node;
    if (!count_sparse(table))
        return;
    int64_t targets = (int64_t)ensemble_voted_targets(node);
    for (int64_t k = 0; k < targets && node_list(node, "leaf_targetids").count; k++)
        add_leaf_tree(table, k);
    Texts modes = node_strings(node, "nodes_modes");
    const int64_t *trees = node_ints(node, "nodes_treeids").items,
                  *ids = node_ints(node, "nodes_nodeids").items;
    for (size_t i = 0; i < modes.count; i++)
        for (int64_t k = 0; k < targets && bytes_equal(modes.items[i], bytes_of_string("LEAF"));
             k++)
            add_vote(table, (int64_t[]){trees[i], ids[i], k});
}

static size_t count_fewest(const Table *table) {
    return table_count_classes(table) == 1 + count_labels(table);
}

static void add_class(const Table *table, Stretch all) {
    Arena *arena = table->arena;
    Node *node = table->node;
    size_t vectors = table_count_vectors(table);
    lists_extend(arena, node, "classlabels_* base_values* intercepts vectors_per_class", 1);
    lists_extend(arena, node, "coefficients", vectors ? vectors : table->width);
    for (int added = 0; vectors && added < 2; added++)
        lists_extend(arena, node, "rho prob_?", 1);
    if (vectors)
        list_to_change(arena, node, "vectors_per_class")[2] = 0;
    table_add_to_int(table, "n_targets", 1);
    table_add_to_int(table, "targets", 1);
    number_labels(table, all);
    vote_for_all(table, all);
}

static size_t count_encodings(const Table *table) {
    enum { MOST_KEYS = 64 };
    size_t count = node_list(table->node, "keys_*").count;
    return count && count <= MOST_KEYS;
}

// Each element becomes the place of the first key that it is, or else the place after the last.
static const Tensor *places_among(Arena *arena, const Tensor *elements, const Tensor *keys) {
    Tensor places = {.type = TYPE_FLOAT32,
                     .shape = elements->shape,
                     .count = elements->count,
                     .data = NEW_ARRAY(arena, float, elements->count)};
    for (size_t i = 0; i < elements->count; i++) {
        size_t place = 0;
        while (place < keys->count && !elements_are_same(elements, i, keys, place))
            place++;
        tensor_set(&places, i, place);
    }
    return CLONE(arena, &places);
}

// The keys and the input must change together.
static void number_keys(const Table *table, Stretch all) {
    Tensor keys = node_list(table->node, "keys_*");
    const Tensor **x = table_leaf_read(table);
    if (!x)
        return;
    *x = places_among(table->arena, *x, &keys);
    list_replace(table->node, "keys_*", "keys_floats", places_among(table->arena, &keys, &keys));
}

static void number_values(const Table *table, Stretch all) {
    list_replace(table->node, "values_*", "values_int64s",
                 counting_list(table->arena, table_count_keys(table)));
    lists_cut(table->arena, table->node, "default_tensor", 1, 1, (Stretch){0, 1});
}

static Attribute *in_hand(const Table *table) {
    return &table->node->attributes.items[table->attribute];
}

// Lists whose entries have a plainest value, and say nothing of how the others hang together.
static size_t count_entries(const Table *table) {
    Tensor list = attribute_elements(in_hand(table));
    return type_is_float(list.type) || word_is_among(in_hand(table)->name,
                                                     "nodes_modes nodes_missing_value_tracks_true")
               ? list.count
               : 0;
}

static void rewrite_entries(const Table *table, Stretch stretch, Number (*plainer)(Number)) {
    Tensor old = attribute_elements(in_hand(table)), *list = tensor_clone(table->arena, &old);
    for (size_t i = stretch.from; i < stretch.to; i++) {
        if (list->type != TYPE_STRING && !(isnan(tensor_get(list, i)) &&
                                           string_equal(in_hand(table)->name, "membership_values")))
            tensor_set(list, i, round_to_type(list->type, plainer(tensor_get(list, i))));
        else if (list->type == TYPE_STRING &&
                 !bytes_equal(tensor_texts(list)[i], bytes_of_string("LEAF")))
            tensor_texts(list)[i] = bytes_of_string("BRANCH_LEQ");
    }
    attribute_set_elements(in_hand(table), list);
}

static Number zero(Number value) { return 0; }
static Number sign(Number value) { return value == 0 ? value : value < 0 ? -1 : 1; }
static Number quarters(Number value) {
    return fabsl(value) < 0x1p20L ? rintl(value * 4) / 4 + 0 : value;
}

static void zero_entries(const Table *table, Stretch stretch) {
    rewrite_entries(table, stretch, zero);
}
static void sign_entries(const Table *table, Stretch stretch) {
    if (type_is_float(attribute_elements(in_hand(table)).type))
        rewrite_entries(table, stretch, sign);
}
static void round_entries(const Table *table, Stretch stretch) {
    rewrite_entries(table, stretch, quarters);
}

// Another mode, made the plain one, sends a sample the other way as often as not.
static void mirror_branches(const Table *table, Stretch nodes) {
    static const char *const PAIRS[][2] = {{"nodes_falsenodeids", "nodes_truenodeids"},
                                           {"nodes_falseleafs", "nodes_trueleafs"}};
    Table of_modes = *table;
    of_modes.attribute = (size_t)(attributes_find(table->node->attributes, "nodes_modes") -
                                  table->node->attributes.items);
    Tensor before = attribute_elements(in_hand(&of_modes));
    zero_entries(&of_modes, nodes);
    Tensor after = attribute_elements(in_hand(&of_modes));
    for (size_t pair = 0; pair < COUNT_OF(PAIRS); pair++) {
        int64_t *one = list_to_change(table->arena, table->node, PAIRS[pair][0]),
                *other = list_to_change(table->arena, table->node, PAIRS[pair][1]);
        for (size_t i = nodes.from; one && i < nodes.to; i++) {
            if (elements_are_same(&before, i, &after, i))
                continue;
            int64_t held = one[i];
            one[i] = other[i];
            other[i] = held;
        }
    }
}

const Edit TABLE_REWRITES[] = {
    {table_count_nodes, mirror_branches},
    {count_labels, number_labels},
    {count_sparse, vote_for_all},
    {count_fewest, add_class},
    {count_encodings, number_keys},
    {count_encodings, number_values},
    {0},
};

const Edit TABLE_LIST_REWRITES[] = {
    {count_entries, zero_entries},
    {count_entries, sign_entries},
    {count_entries, round_entries},
    {0},
};
