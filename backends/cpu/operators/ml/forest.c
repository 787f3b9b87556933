#include "backends/cpu/operators/ml/forest.h"

#include <glib.h>
#include <math.h>

// The votes as the attributes list them.
typedef struct {
    uint32_t *leaves;
    Integers targets;
    Tensor weights;
} Ballots;

static bool holds_reals(const Tensor *list, size_t count) {
    return list->count == count && (!count || type_is_float(list->type));
}

static bool make_room(Job *job, size_t nodes, size_t trees, Forest *forest) {
    if (nodes >= INT32_MAX)
        return JOB_DECLINE(job, "so many nodes are not supported");
    forest->nodes = nodes;
    return (forest->roots = cpu_lasting(job, trees, sizeof *forest->roots)) &&
           (forest->forks = cpu_lasting(job, nodes, sizeof *forest->forks)) &&
           (forest->tests = cpu_lasting(job, nodes, sizeof *forest->tests)) &&
           (forest->first_votes = cpu_lasting(job, nodes + 1, sizeof *forest->first_votes));
}

static void set_leaf(Forest *forest, size_t node) {
    forest->tests[node].kind = TEST_NONE;
    forest->forks[node] = (Fork){.next = {(uint32_t)node, (uint32_t)node}};
}

// The lists that both layouts have.
typedef struct {
    Integers features, tracks_nan, children[2];
    Tensor thresholds;
} Branches;

static bool read_branches(Job *job, Branches *branches) {
    const Node *node = job->node;
    *branches =
        (Branches){node_ints(node, "nodes_featureids"),
                   node_ints(node, "nodes_missing_value_tracks_true"),
                   {node_ints(node, "nodes_falsenodeids"), node_ints(node, "nodes_truenodeids")},
                   FIRST_LISTED(job, "nodes_splits", "nodes_values_as_tensor", "nodes_values")};
    size_t count = branches->features.count;
    REQUIRE(job,
            branches->children[0].count == count && branches->children[1].count == count &&
                holds_reals(&branches->thresholds, count) &&
                (!branches->tracks_nan.count || branches->tracks_nan.count == count),
            "the lists of the nodes differ in length");
    return true;
}

static bool set_test(Job *job, const Branches *branches, size_t node, TestKind kind,
                     Forest *forest) {
    int64_t feature = branches->features.items[node];
    REQUIRE(job, feature >= 0 && feature < INT32_MAX, "feature %ld is out of range", (long)feature);
    Test test = {kind, branches->tracks_nan.count && branches->tracks_nan.items[node],
                 cpu_real(&branches->thresholds, node)};
    forest->tests[node] = test;
    forest->forks[node] = (Fork){(float)test.threshold, (uint32_t)feature};
    forest->features = GREATER(forest->features, (size_t)feature + 1);
    forest->is_plain &=
        kind == TEST_AT_MOST && !test.holds_for_nan && test.threshold == (float)test.threshold;
    return true;
}

typedef struct {
    int64_t tree, node;
} NodeName;

static guint hash_name(const void *key) {
    const NodeName *name = key;
    return (guint)((uint64_t)name->tree * 0x9e3779b1 + (uint64_t)name->node);
}

static gboolean names_equal(const void *a, const void *b) {
    return memcmp(a, b, sizeof(NodeName)) == 0;
}

typedef struct {
    const NodeName *names;
    GHashTable *set; // of pointers into those
} Directory;

static bool find_node(Job *job, const Directory *directory, NodeName name, uint32_t *place) {
    const NodeName *found = g_hash_table_lookup(directory->set, &name);
    REQUIRE(job, found, "tree %ld has no node %ld", (long)name.tree, (long)name.node);
    *place = (uint32_t)(found - directory->names);
    return true;
}

static bool kind_named(Job *job, Bytes mode, TestKind *kind) {
    static const char *const MODES[] = {
        "BRANCH_LEQ", "BRANCH_LT",  "BRANCH_GTE",        "BRANCH_GT",
        "BRANCH_EQ",  "BRANCH_NEQ", [TEST_NONE] = "LEAF"};
    for (*kind = 0; *kind < COUNT_OF(MODES); ++*kind)
        if (MODES[*kind] && bytes_equal(mode, bytes_of_string(MODES[*kind])))
            return true;
    return JOB_FAIL(job, "'%s' is no mode", (const char *)mode.data);
}

static bool read_named_votes(Job *job, const Directory *directory, Ballots *ballots) {
    const Node *node = job->node;
    bool classes = job_has(job, "class_ids");
    Integers trees = node_ints(node, classes ? "class_treeids" : "target_treeids");
    Integers leaves = node_ints(node, classes ? "class_nodeids" : "target_nodeids");
    *ballots = (Ballots){job_buffer(job, leaves.count, sizeof *ballots->leaves),
                         node_ints(node, classes ? "class_ids" : "target_ids"),
                         FIRST_LISTED(job, "class_weights_as_tensor", "class_weights",
                                      "target_weights_as_tensor", "target_weights")};
    REQUIRE(job, trees.count == leaves.count && ballots->targets.count == leaves.count,
            "the lists of the votes differ in length");
    for (size_t i = 0; ballots->leaves && i < leaves.count; i++) {
        if (i && trees.items[i] == trees.items[i - 1] && leaves.items[i] == leaves.items[i - 1])
            ballots->leaves[i] = ballots->leaves[i - 1];
        else if (!find_node(job, directory, (NodeName){trees.items[i], leaves.items[i]},
                            &ballots->leaves[i]))
            return false;
    }
    return ballots->leaves != NULL;
}

// TreeEnsembleClassifier and TreeEnsembleRegressor name each node by its tree and an id.
static bool read_named_nodes(Job *job, const Branches *branches, Forest *forest, Ballots *ballots) {
    Integers trees = node_ints(job->node, "nodes_treeids"),
             ids = node_ints(job->node, "nodes_nodeids");
    Texts modes = node_strings(job->node, "nodes_modes");
    size_t count = branches->features.count;
    REQUIRE(job, trees.count == count && ids.count == count && modes.count == count,
            "the lists of the nodes differ in length");
    NodeName *names = job_buffer(job, count, sizeof *names);
    if (!names || !make_room(job, count, count, forest))
        return false;
    g_autoptr(GHashTable) set = g_hash_table_new(hash_name, names_equal);
    Directory directory = {names, set};
    for (size_t i = 0; i < count; i++) {
        names[i] = (NodeName){trees.items[i], ids.items[i]};
        REQUIRE(job, g_hash_table_add(set, &names[i]), "a node id comes twice");
        if (!i || trees.items[i] != trees.items[i - 1])
            forest->roots[forest->trees++] = (uint32_t)i;
    }
    for (size_t i = 0; i < count; i++) {
        TestKind kind = TEST_NONE;
        set_leaf(forest, i);
        if (!kind_named(job, modes.items[i], &kind) ||
            (kind != TEST_NONE && !set_test(job, branches, i, kind, forest)))
            return false;
        for (int side = 0; side < 2 && kind != TEST_NONE; side++)
            if (!find_node(job, &directory,
                           (NodeName){trees.items[i], branches->children[side].items[i]},
                           &forest->forks[i].next[side]))
                return false;
    }
    return read_named_votes(job, &directory, ballots);
}

static bool place_members(Job *job, Forest *forest) {
    const Tensor *members = &forest->members;
    size_t next = 0;
    REQUIRE(job, holds_reals(members, members->count), "membership_values must be floats");
    for (size_t i = 0; i < forest->nodes; i++) {
        if (forest->tests[i].kind != TEST_MEMBER)
            continue;
        REQUIRE(job, next <= members->count, "membership_values has too few sets");
        forest->tests[i].first_member = next;
        while (next < members->count && !isnan(cpu_real(members, next)))
            next++;
        next++;
    }
    return true;
}

// TreeEnsemble numbers its branches and its leaves apart. Here the leaves follow the branches.
static bool read_numbered_nodes(Job *job, const Branches *branches, Forest *forest,
                                Ballots *ballots) {
    const Node *node = job->node;
    Integers roots = node_ints(node, "tree_roots"), targets = node_ints(node, "leaf_targetids");
    Integers ends[] = {node_ints(node, "nodes_falseleafs"), node_ints(node, "nodes_trueleafs")};
    Tensor modes = cpu_listed(job, "nodes_modes");
    size_t count = branches->features.count;
    REQUIRE(job, modes.type == TYPE_UINT8, "nodes_modes must be uint8");
    REQUIRE(job, modes.count == count && ends[0].count == count && ends[1].count == count,
            "the lists of the nodes differ in length");
    *ballots = (Ballots){job_buffer(job, targets.count, sizeof *ballots->leaves), targets,
                         cpu_listed(job, "leaf_weights")};
    if (!ballots->leaves || !make_room(job, count + targets.count, roots.count, forest))
        return false;
    FOR_EACH (root, roots) {
        REQUIRE(job, (size_t)*root < count, "a root is out of range");
        forest->roots[forest->trees++] = (uint32_t)*root;
    }
    for (size_t i = 0; i < count; i++) {
        REQUIRE(job, cpu_whole(&modes, i) < TEST_NONE, "a mode is out of range");
        if (!set_test(job, branches, i, (TestKind)cpu_whole(&modes, i), forest))
            return false;
        for (int side = 0; side < 2; side++) {
            size_t child = (size_t)branches->children[side].items[i];
            bool is_leaf = ends[side].items[i];
            REQUIRE(job, child < (is_leaf ? targets.count : count), "a child is out of range");
            forest->forks[i].next[side] = (uint32_t)(is_leaf ? count + child : child);
        }
    }
    for (size_t i = 0; i < targets.count; i++) {
        ballots->leaves[i] = (uint32_t)(count + i);
        set_leaf(forest, count + i);
    }
    forest->members = cpu_listed(job, "membership_values");
    return place_members(job, forest);
}

// Takes away nodes that nothing leads to. Those of a cycle stay.
static bool check_for_cycles(Job *job, const Forest *forest) {
    uint32_t *parents = job_scratch(job, forest->nodes, 2 * sizeof *parents);
    if (!parents)
        return false;
    uint32_t *taken = parents + forest->nodes;
    size_t count = 0;
    for (size_t i = 0; i < forest->nodes; i++)
        for (int side = 0; side < 2 && forest->tests[i].kind != TEST_NONE; side++)
            parents[forest->forks[i].next[side]]++;
    for (uint32_t i = 0; i < forest->nodes; i++)
        if (!parents[i])
            taken[count++] = i;
    for (size_t i = 0; i < count; i++)
        for (int side = 0; side < 2 && forest->tests[taken[i]].kind != TEST_NONE; side++)
            if (!--parents[forest->forks[taken[i]].next[side]])
                taken[count++] = forest->forks[taken[i]].next[side];
    return count == forest->nodes || JOB_FAIL(job, "a tree has a cycle");
}

// Exporters list a vote for each class, and most of those add nothing to a sum.
static bool vote_counts(const Forest *forest, double weight) {
    return weight != 0 || forest->aggregate >= AGGREGATE_MIN;
}

static bool sort_votes(Job *job, const Ballots *ballots, Forest *forest) {
    size_t count = ballots->targets.count;
    REQUIRE(job, holds_reals(&ballots->weights, count), "the lists of the votes differ in length");
    forest->has_one_target = count > 0;
    for (size_t i = 0; i < count; i++) {
        double weight = cpu_real(&ballots->weights, i);
        REQUIRE(job, (size_t)ballots->targets.items[i] < forest->targets,
                "a vote's target is out of range");
        forest->has_one_target &= ballots->targets.items[i] == ballots->targets.items[0];
        forest->has_negative_weight |= weight < 0;
        forest->first_votes[ballots->leaves[i]] += vote_counts(forest, weight);
    }
    for (size_t i = 0; i < forest->nodes; i++)
        forest->first_votes[i + 1] += forest->first_votes[i];
    forest->votes = cpu_lasting(job, forest->first_votes[forest->nodes], sizeof *forest->votes);
    for (size_t i = count; forest->votes && i-- > 0;) {
        Vote vote = {(size_t)ballots->targets.items[i], cpu_real(&ballots->weights, i)};
        if (vote_counts(forest, vote.weight))
            forest->votes[--forest->first_votes[ballots->leaves[i]]] = vote;
    }
    return forest->votes != NULL;
}

static bool read_aggregate(Job *job, Forest *forest) {
    const Attribute *given = node_attribute(job->node, "aggregate_function");
    int choice = AGGREGATE_SUM;
    if (given && given->kind == ATTRIBUTE_INT) {
        REQUIRE(job, given->integer >= 0 && given->integer <= AGGREGATE_MAX,
                "aggregate_function is out of range");
        choice = (int)given->integer;
    } else if (given && !job_choice(job, "aggregate_function", "AVERAGE SUM MIN MAX", &choice)) {
        return false;
    }
    forest->aggregate = (Aggregate)choice;
    return true;
}

const Forest *cpu_forest_of(Job *job, size_t targets) {
    Forest forest = {.targets = targets, .is_plain = true};
    Branches branches;
    Ballots ballots;
    if (!job->memo && read_aggregate(job, &forest) && read_branches(job, &branches) &&
        (job_has(job, "tree_roots") ? read_numbered_nodes : read_named_nodes)(job, &branches,
                                                                              &forest, &ballots) &&
        check_for_cycles(job, &forest) && sort_votes(job, &ballots, &forest))
        job->memo = CLONE(job->context->arena, &forest);
    return job->memo;
}
