#include "minimizer/table_needs.h"

#include "minimizer/table_lists.h"
#include "model/node_attributes.h"
#include "support/checked.h"
#include "support/text.h"

#include <math.h>

// A node can do without these, and takes another path with them.
static const char OPTIONS[] =
    "base_values base_values_as_tensor classlabels_strings default_tensor keys_tensor multi_class "
    "nodes_missing_value_tracks_true one_class prob_a values_tensor zeros";

typedef struct {
    Arena *arena;
    const Node *node;
    Needs needs;
} Listing;

static void note(Listing *listing, Oddness oddness, const char *name, const char *value) {
    needs_add(
        listing->arena, &listing->needs,
        (Need){.kind = NEED_ATTRIBUTE,
               .oddness = oddness,
               .op = listing->node->op,
               .detail = value ? arena_format(listing->arena, "%s=%.40s", name, value) : name});
}

// TreeEnsemble numbers the choices that the other operators name.
static const char *choice_named(Arena *arena, const char *attribute, Number code) {
    Names names = names_split(
        arena,
        string_equal(attribute, "post_transform") ? "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT"
        : string_equal(attribute, "aggregate_function")
            ? "AVERAGE SUM MIN MAX"
            : "BRANCH_LEQ BRANCH_LT BRANCH_GTE BRANCH_GT BRANCH_EQ BRANCH_NEQ BRANCH_MEMBER",
        " ");
    return code >= 0 && code < names.count ? names.items[(size_t)code] : "?";
}

static void note_choice(Listing *listing, const char *name, const char *value) {
    const char *op = listing->node->op;
    bool usual = !word_is_among(value, "PROBIT SOFTMAX_ZERO BRANCH_NEQ") &&
                 (!string_equal(name, "post_transform") ||
                  word_is_among(op, "LinearClassifier TreeEnsemble TreeEnsembleClassifier"));
    // A softmax of one score is always 1.
    usual &=
        !string_equal(value, "SOFTMAX") || (node_int(listing->node, "n_targets") != 1 &&
                                            node_floats(listing->node, "intercepts").count != 1);
    if (!word_is_among(value, "NONE SUM LINEAR BRANCH_LEQ LEAF DENSE TO_FLOAT"))
        note(listing, usual ? ORDINARY : UNUSUAL, name, value);
}

static void note_special_values(Listing *listing, const char *name, const Tensor *list) {
    for (size_t i = 0; type_is_float(list->type) && i < list->count; i++) {
        Number value = tensor_get(list, i);
        const char *kind = isinf(value)                                               ? "infinite"
                           : isnan(value) && !string_equal(name, "membership_values") ? "NaN"
                           : value == 0 && signbit(value)                             ? "-0"
                                                                                      : NULL;
        if (kind)
            needs_add(listing->arena, &listing->needs,
                      (Need){NEED_SPECIAL_VALUE, ODD, listing->node->op, kind});
    }
}

static void note_attribute(Listing *listing, const Attribute *attribute) {
    const char *name = attribute->name;
    Tensor list = attribute_elements(attribute);
    if (word_is_among(name, OPTIONS))
        note(listing, ORDINARY, word_is_among(name, "base_values_as_tensor") ? "base_values" : name,
             NULL);
    if (word_is_among(name,
                      "aggregate_function cast_to kernel_type map_form norm post_transform") &&
        (attribute->kind == ATTRIBUTE_STRING || attribute->kind == ATTRIBUTE_INT))
        note_choice(listing, name,
                    attribute->kind == ATTRIBUTE_STRING
                        ? (const char *)attribute->text.data
                        : choice_named(listing->arena, name, attribute->integer));
    for (size_t i = 0; string_equal(name, "nodes_modes") && i < list.count; i++)
        note_choice(listing, name,
                    list.type == TYPE_STRING
                        ? arena_copy(listing->arena, tensor_texts(&list)[i].data,
                                     tensor_texts(&list)[i].size)
                        : choice_named(listing->arena, name, tensor_get(&list, i)));
    note_special_values(listing, name, &list);
}

size_t ensemble_voted_targets(const Node *node) {
    Integers voted = node_ints(node, "class_ids");
    size_t classes = node_list(node, "classlabels_*").count;
    bool one_score = classes == 2;
    FOR_EACH (id, voted)
        one_score &= *id == *voted.items;
    return classes ? classes - one_score : (size_t)node_int(node, "n_targets");
}

static size_t leaf_count(const Node *node) {
    Texts modes = node_strings(node, "nodes_modes");
    size_t leaves = 0;
    FOR_EACH (mode, modes)
        leaves += bytes_equal(*mode, bytes_of_string("LEAF"));
    return leaves;
}

bool ensemble_is_sparse(const Node *node) {
    Integers of_leaves = node_ints(node, "leaf_targetids");
    size_t targets = ensemble_voted_targets(node), leaves = leaf_count(node);
    for (size_t target = 0; of_leaves.count && target < targets; target++) {
        size_t i = 0;
        while (i < of_leaves.count && of_leaves.items[i] != (int64_t)target)
            i++;
        if (i == of_leaves.count)
            return true;
    }
    return leaves && node_list(node, "class_ids target_ids").count / leaves < targets;
}

// A booster's leaf votes for one target, but each target has its trees, and each tree its votes.
static bool has_idle_target(const Node *node) {
    Tensor voted = node_list(node, "class_ids target_ids leaf_targetids");
    size_t targets = ensemble_voted_targets(node), met = 0;
    for (size_t target = 0; target < LESSER(targets + 1, voted.count + 1); target++) {
        size_t i = 0;
        while (i < voted.count && tensor_get(&voted, i) != target)
            i++;
        met += i < voted.count;
    }
    return met < targets || voted.count < leaf_count(node);
}

static void note_classes(Listing *listing) {
    const Node *node = listing->node;
    Tensor labels = node_list(node, "classlabels_*");
    bool one_score = labels.count == 2 && (node_ints(node, "class_ids").count
                                               ? ensemble_voted_targets(node) == 1
                                               : node_floats(node, "intercepts").count == 1);
    for (size_t i = 0; labels.type == TYPE_INT64 && i < labels.count; i++)
        if (tensor_get(&labels, i) != i)
            note(listing, ORDINARY, "classlabels", "renumbered");
    bool sparse = ensemble_is_sparse(node);
    if (sparse)
        note(listing, ORDINARY, "voting", "sparse");
    // It bears on the rank alone, as does all geometry.
    if (sparse && has_idle_target(node))
        needs_add(listing->arena, &listing->needs,
                  (Need){.kind = NEED_GEOMETRY,
                         .oddness = UNUSUAL,
                         .op = node->op,
                         .detail = "vote=missing"});
    if (labels.count == 2 && !string_equal(node->op, "ZipMap"))
        note(listing, ORDINARY, one_score ? "total_scores" : "total_classes",
             one_score ? "1" : "2");
    if (node_int(node, "n_targets") == 1 || node_int(node, "targets") == 1)
        note(listing, ORDINARY, "total_targets", "1");
}

// Exporters give each leaf one vote for a target at most, and list a leaf's votes together.
static void note_votes(Listing *listing) {
    Tensor trees = node_list(listing->node, "class_treeids target_treeids"),
           voters = node_list(listing->node, "class_nodeids target_nodeids"),
           chosen = node_list(listing->node, "class_ids target_ids");
    bool whole = trees.type == TYPE_INT64 && voters.type == TYPE_INT64 && chosen.type == TYPE_INT64;
    for (size_t i = 1; whole && i < LESSER(trees.count, LESSER(voters.count, chosen.count)); i++)
        if (tensor_get(&trees, i) == tensor_get(&trees, i - 1) &&
            tensor_get(&voters, i) == tensor_get(&voters, i - 1) &&
            tensor_get(&chosen, i) == tensor_get(&chosen, i - 1))
            note(listing, UNUSUAL, "voting", "repeated");
}

static void note_keys(Listing *listing) {
    enum { MOST_COMPARED = 256 };
    Tensor keys = node_list(listing->node, "keys_*");
    for (size_t i = 0; type_set_has(REAL_TYPES, keys.type) && i < LESSER(keys.count, MOST_COMPARED);
         i++)
        for (size_t k = 0; k < i; k++)
            if (elements_are_same(&keys, i, &keys, k))
                note(listing, UNUSUAL, "keys", "repeated");
}

Needs table_needs(Arena *arena, const Node *node) {
    Listing listing = {arena, node};
    if (!node_is_ml(node))
        return listing.needs;
    FOR_EACH (attribute, node->attributes)
        if (!attribute->reference)
            note_attribute(&listing, attribute);
    note_classes(&listing);
    note_votes(&listing);
    note_keys(&listing);
    if (word_is_among(node->op, "SVMClassifier SVMRegressor") &&
        !node_list(node, "support_vectors").count)
        note(&listing, UNUSUAL, "support_vectors", "omitted");
    return listing.needs;
}
