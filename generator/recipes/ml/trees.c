// Ensembles of trees. A forest is grown in one form, and then listed as the operator wants it.
#include "generator/recipes/ml/tables.h"
#include "oracle/operators/ml/forest.h"

typedef struct {
    TreeMode mode;
    int64_t tree, feature, children[2]; // the children are places in the forest
    bool missing_is_true;
    Number threshold;
} Grown;

typedef LIST(Number) Numbers;

typedef struct {
    Step *step;
    const Allowed *x;
    ElementType type; // of thresholds and weights
    TreeMode usual_mode, last_mode;
    int other_mode_percent, missing_percent;
    int64_t tree_count;
    const Tensor *weights; // those that the leaves choose from
    LIST(Grown) nodes;
} Grove;

static void split(Grove *grove, size_t place, const Grown *like) {
    Step *step = grove->step;
    Choices *choices = step->choices;
    Grown node = like ? *like : grove->nodes.items[place];
    if (!like) {
        node.feature = (int64_t)choose_below(choices, (uint64_t)feature_count(grove->x));
        node.mode = choose_percent(choices, grove->other_mode_percent)
                        ? (TreeMode)choose_between(choices, 0, grove->last_mode)
                        : grove->usual_mode;
    }
    node.threshold = draw_near_feature(step, grove->x, node.feature, grove->type);
    node.missing_is_true = choose_percent(choices, grove->missing_percent);
    bool true_first = choose_percent(choices, 80);
    for (int side = 0; side < 2; side++) {
        node.children[side != true_first] = (int64_t)grove->nodes.count;
        LIST_PUSH(step->arena, grove->nodes, (Grown){TREE_LEAF, node.tree});
    }
    grove->nodes.items[place] = node;
}

// A chain asks one question of one feature again and again, as a split by categories does.
static void grow_tree(Grove *grove, int64_t tree, int64_t splits) {
    Choices *choices = grove->step->choices;
    size_t root = grove->nodes.count, place = root;
    LIST_PUSH(grove->step->arena, grove->nodes, (Grown){TREE_LEAF, tree});
    bool chain = choose_percent(choices, 30), side = choose_percent(choices, 25);
    for (int64_t i = 0; i < splits; i++) {
        Grown previous = grove->nodes.items[place];
        place = chain && i ? (size_t)previous.children[side] : root;
        while (grove->nodes.items[place].mode != TREE_LEAF)
            place = (size_t)grove->nodes.items[place].children[choose_below(choices, 2)];
        split(grove, place, chain && i ? &previous : NULL);
    }
}

static Grove grow(Step *step, bool in_arrays) {
    Choices *choices = step->choices;
    const Allowed *x = step_features(step, (Need){RANKS(2, 2)}, 50);
    EXPECT(step, feature_count(x));
    bool own_type =
        in_arrays || (x->type == TYPE_FLOAT64 && step->version >= 3 && choose_percent(choices, 70));
    Grove grove = {.step = step,
                   .x = x,
                   .type = own_type ? x->type : TYPE_FLOAT32,
                   .last_mode = in_arrays ? BRANCH_MEMBER : BRANCH_NEQ};
    grove.usual_mode = CHOOSE(choices, TreeMode, BRANCH_LEQ, BRANCH_LEQ, BRANCH_LT, BRANCH_EQ,
                              (TreeMode)choose_between(choices, 0, grove.last_mode),
                              in_arrays ? BRANCH_MEMBER : BRANCH_LEQ);
    grove.other_mode_percent = CHOOSE(choices, int, 0, 0, 30, 100);
    grove.missing_percent = CHOOSE(choices, int, 0, 0, 50, 50, 100);
    // Runtimes divide their work in another way for many trees.
    grove.tree_count = choose_percent(choices, 12) ? choose_between(choices, 65, 130)
                                                   : CHOOSE(choices, int64_t, 1, 1, 2, 2, 3, 5);
    for (int64_t tree = 0; tree < grove.tree_count; tree++)
        grow_tree(&grove, tree,
                  grove.tree_count > 8 ? 1 : CHOOSE(choices, int64_t, 0, 1, 1, 2, 2, 3, 3, 4, 7));
    Domain domain = choose_percent(choices, 30) ? BETWEEN(0, 1) : (Domain){0};
    if (step_post_transform(step))
        domain = BETWEEN(0.05 / (double)grove.tree_count, 0.45 / (double)grove.tree_count);
    grove.weights =
        step_drawn_list(step, grove.type, CHOOSE(choices, int64_t, 2, 3, 16, 16), domain);
    return grove;
}

static Number draw_weight(const Grove *grove) {
    return tensor_get(grove->weights, choose_below(grove->step->choices, grove->weights->count));
}

static void set_numbers(Step *step, const char *name, ElementType type, Numbers numbers) {
    Tensor *list = step_list(step, type, (int64_t)numbers.count);
    for (size_t i = 0; i < numbers.count; i++)
        tensor_set(list, i, numbers.items[i]);
    const char *wider = arena_format(step->arena, "%s_as_tensor", name);
    step_set_list(step, type == TYPE_FLOAT64 && step_has(step, wider) ? wider : name, list);
}

// What both forms say of a node in the same way.
static void set_tests(const Grove *grove, const char *thresholds_name, bool of_leaves) {
    Step *step = grove->step;
    Numbers features = {0}, thresholds = {0}, missing = {0}, rates = {0};
    FOR_EACH (node, grove->nodes) {
        if (node->mode == TREE_LEAF && !of_leaves)
            continue;
        LIST_PUSH(step->arena, features, node->feature);
        LIST_PUSH(step->arena, thresholds, node->threshold);
        LIST_PUSH(step->arena, missing, node->missing_is_true);
        LIST_PUSH(step->arena, rates, 1);
    }
    set_numbers(step, "nodes_featureids", TYPE_INT64, features);
    set_numbers(step, thresholds_name, grove->type, thresholds);
    if (grove->missing_percent || choose_percent(step->choices, 30))
        set_numbers(step, "nodes_missing_value_tracks_true", TYPE_INT64, missing);
    if (choose_percent(step->choices, 15))
        set_numbers(step, "nodes_hitrates", of_leaves ? grove->type : TYPE_FLOAT32, rates);
}

typedef struct {
    Numbers trees, ids;
} Ids;

static Ids set_node_tuples(const Grove *grove, bool may_run_on) {
    static const char *const MODES[] = {
        "BRANCH_LEQ", "BRANCH_LT",  "BRANCH_GTE",        "BRANCH_GT",
        "BRANCH_EQ",  "BRANCH_NEQ", [TREE_LEAF] = "LEAF"};
    Step *step = grove->step;
    bool runs_on = may_run_on && choose_percent(step->choices, 15);
    int64_t spacing = CHOOSE(step->choices, int64_t, 1, 1, 1, 1, 3), root = 0;
    Tensor *modes = step_list(step, TYPE_STRING, (int64_t)grove->nodes.count);
    Ids listed = {0};
    Numbers children[2] = {0};
    FOR_EACH (node, grove->nodes) {
        int64_t place = node - grove->nodes.items;
        root = place && !runs_on && node->tree != node[-1].tree ? place : root;
        tensor_texts(modes)[place] = bytes_of_string(MODES[node->mode]);
        LIST_PUSH(step->arena, listed.trees, node->tree * spacing);
        LIST_PUSH(step->arena, listed.ids, place - root);
        for (int side = 0; side < 2; side++)
            LIST_PUSH(step->arena, children[side],
                      node->mode == TREE_LEAF ? 0 : node->children[side] - root);
    }
    step_set_list(step, "nodes_modes", modes);
    set_numbers(step, "nodes_treeids", TYPE_INT64, listed.trees);
    set_numbers(step, "nodes_nodeids", TYPE_INT64, listed.ids);
    set_numbers(step, "nodes_falsenodeids", TYPE_INT64, children[0]);
    set_numbers(step, "nodes_truenodeids", TYPE_INT64, children[1]);
    set_tests(grove, "nodes_values", true);
    return listed;
}

// A forest votes for every target at each leaf, and boosting has trees for each target.
typedef enum { VOTES_FOR_ALL, VOTES_BY_TREE, VOTES_AT_RANDOM } Voting;

static Voting choose_voting(Choices *choices) {
    return CHOOSE(choices, Voting, VOTES_FOR_ALL, VOTES_FOR_ALL, VOTES_FOR_ALL, VOTES_BY_TREE,
                  VOTES_AT_RANDOM);
}

static void set_vote_tuples(const Grove *grove, Ids listed, const char *prefix, int64_t targets) {
    Step *step = grove->step;
    Arena *arena = step->arena;
    Voting voting = choose_voting(step->choices);
    Numbers trees = {0}, ids = {0}, chosen = {0}, weights = {0};
    bool backward = choose_percent(step->choices, 15);
    for (size_t i = 0; i < grove->nodes.count; i++) {
        size_t place = backward ? grove->nodes.count - 1 - i : i;
        const Grown *node = &grove->nodes.items[place];
        int64_t votes = voting == VOTES_FOR_ALL   ? targets
                        : voting == VOTES_BY_TREE ? 1
                                                  : CHOOSE(step->choices, int64_t, 0, 1, 1, 1, 2);
        for (int64_t k = 0; node->mode == TREE_LEAF && k < votes; k++) {
            LIST_PUSH(arena, trees, listed.trees.items[place]);
            LIST_PUSH(arena, ids, listed.ids.items[place]);
            LIST_PUSH(arena, chosen,
                      voting == VOTES_FOR_ALL   ? k
                      : voting == VOTES_BY_TREE ? node->tree % targets
                                                : choose_between(step->choices, 0, targets - 1));
            LIST_PUSH(arena, weights, draw_weight(grove));
        }
    }
    set_numbers(step, arena_format(arena, "%s_treeids", prefix), TYPE_INT64, trees);
    set_numbers(step, arena_format(arena, "%s_nodeids", prefix), TYPE_INT64, ids);
    set_numbers(step, arena_format(arena, "%s_ids", prefix), TYPE_INT64, chosen);
    set_numbers(step, arena_format(arena, "%s_weights", prefix), grove->type, weights);
    Numbers bases = {0};
    for (int64_t k = 0; k < targets; k++)
        LIST_PUSH(arena, bases, draw_weight(grove));
    if (choose_percent(step->choices, 35))
        set_numbers(step, "base_values", grove->type, bases);
}

static void draw_tree_classifier(Step *step) {
    Grove grove = grow(step, false);
    int64_t classes = CHOOSE(step->choices, int64_t, 2, 2, 2, 3, 3, 4);
    step_class_labels(step, "classlabels_int64s", classes);
    set_vote_tuples(&grove, set_node_tuples(&grove, true), "class",
                    classes == 2 && choose_percent(step->choices, 60) ? 1 : classes);
}

static void draw_tree_regressor(Step *step) {
    Grove grove = grow(step, false);
    int64_t targets = step_int(step, "n_targets", CHOOSE(step->choices, int64_t, 1, 1, 2, 3));
    STEP_ONE_OF(step, "aggregate_function", "SUM", "SUM", "SUM", "AVERAGE", "MIN", "MAX");
    set_vote_tuples(&grove, set_node_tuples(&grove, false), "target", targets);
}

static void add_members(const Grove *grove, const Grown *node, Numbers *members) {
    Step *step = grove->step;
    for (int left = CHOOSE(step->choices, int, 1, 1, 2, 2, 3, 6); left; left--)
        LIST_PUSH(step->arena, *members,
                  draw_near_feature(step, grove->x, node->feature, grove->type));
    LIST_PUSH(step->arena, *members, NAN);
}

// A tree of one leaf is a node whose branches both lead to that leaf.
static void branch_single_leaves(Grove *grove) {
    for (size_t i = 0, count = grove->nodes.count; i < count; i++) {
        Grown *node = &grove->nodes.items[i];
        if (node->mode != TREE_LEAF || (i && node[-1].tree == node->tree))
            continue;
        Grown leaf = *node;
        *node = (Grown){BRANCH_LEQ, leaf.tree,
                        .children = {(int64_t)grove->nodes.count, (int64_t)grove->nodes.count}};
        LIST_PUSH(grove->step->arena, grove->nodes, leaf);
    }
}

static void draw_tree_ensemble(Step *step) {
    Arena *arena = step->arena;
    Grove grove = grow(step, true);
    int64_t targets = step_int(step, "n_targets", CHOOSE(step->choices, int64_t, 1, 1, 2, 3));
    step_int(step, "aggregate_function", CHOOSE(step->choices, int64_t, 1, 1, 1, 0, 2, 3));
    branch_single_leaves(&grove);
    bool by_tree = choose_percent(step->choices, 50),
         shares_leaves = choose_percent(step->choices, 20);
    Numbers places = {0}, modes = {0}, roots = {0}, members = {0}, chosen = {0}, weights = {0},
            children[2] = {0}, are_leaves[2] = {0};
    FOR_EACH (node, grove.nodes) {
        LIST_PUSH(arena, places, node->mode == TREE_LEAF ? chosen.count : modes.count);
        if (node->mode == TREE_LEAF) {
            LIST_PUSH(arena, chosen,
                      by_tree ? node->tree % targets
                              : choose_between(step->choices, 0, targets - 1));
            LIST_PUSH(arena, weights, draw_weight(&grove));
            continue;
        }
        if (node->tree == (int64_t)roots.count)
            LIST_PUSH(arena, roots, modes.count);
        if (node->mode == BRANCH_MEMBER)
            add_members(&grove, node, &members);
        LIST_PUSH(arena, modes, node->mode);
    }
    FOR_EACH (node, grove.nodes) {
        for (int side = 0; node->mode != TREE_LEAF && side < 2; side++) {
            bool is_leaf = grove.nodes.items[node->children[side]].mode == TREE_LEAF;
            LIST_PUSH(arena, are_leaves[side], is_leaf);
            LIST_PUSH(arena, children[side],
                      is_leaf && shares_leaves ? choose_below(step->choices, chosen.count)
                                               : places.items[node->children[side]]);
        }
    }
    set_numbers(step, "tree_roots", TYPE_INT64, roots);
    set_numbers(step, "nodes_modes", TYPE_UINT8, modes);
    set_numbers(step, "nodes_falsenodeids", TYPE_INT64, children[0]);
    set_numbers(step, "nodes_truenodeids", TYPE_INT64, children[1]);
    set_numbers(step, "nodes_falseleafs", TYPE_INT64, are_leaves[0]);
    set_numbers(step, "nodes_trueleafs", TYPE_INT64, are_leaves[1]);
    set_numbers(step, "leaf_targetids", TYPE_INT64, chosen);
    set_numbers(step, "leaf_weights", grove.type, weights);
    set_tests(&grove, "nodes_splits", false);
    if (members.count)
        set_numbers(step, "membership_values", grove.type, members);
}

const Recipe TREES_RECIPES[] = {
    {"TreeEnsemble", draw_tree_ensemble, .percent = 400},
    {"TreeEnsembleClassifier", draw_tree_classifier, .percent = 150},
    {"TreeEnsembleRegressor", draw_tree_regressor, .percent = 150},
    {0},
};
