#include "minimizer/pruning.h"

#include "model/node_attributes.h"

#include <inttypes.h>
#include <math.h>

enum { MEMBER_MODE = 6 };

static const char *const CHILDREN[] = {"nodes_falsenodeids", "nodes_truenodeids"};
static const char *const ARE_LEAVES[] = {"nodes_falseleafs", "nodes_trueleafs"};

// How the nodes hang together, by their places. TreeEnsemble's leaves come after its other nodes.
typedef struct {
    Arena *arena;
    Node *node;
    bool in_arrays;
    size_t listed, count;
    bool *branches, *kept;
    size_t *children[2];
    LIST(size_t) roots;
    NameMap places; // by the ids of the tree and the node
} Wiring;

static bool is_in_arrays(const Node *node) { return string_equal(node->op, "TreeEnsemble"); }

size_t ensemble_node_count(const Node *node) { return node_ints(node, "nodes_featureids").count; }

size_t ensemble_tree_count(const Node *node) {
    Integers trees = node_ints(node, "nodes_treeids");
    size_t count = node_ints(node, "tree_roots").count;
    for (size_t i = 0; i < trees.count; i++)
        count += !i || trees.items[i] != trees.items[i - 1];
    return count;
}

static const char *key_of(Arena *arena, int64_t tree, int64_t id) {
    return arena_format(arena, "%" PRId64 " %" PRId64, tree, id);
}

static size_t place_of(const Wiring *wiring, int64_t tree, int64_t id) {
    return (size_t)((const bool *)name_map_get(&wiring->places, key_of(wiring->arena, tree, id)) -
                    wiring->kept);
}

static void read_tuples(Wiring *wiring) {
    const Node *node = wiring->node;
    const int64_t *trees = node_ints(node, "nodes_treeids").items,
                  *ids = node_ints(node, "nodes_nodeids").items;
    const Bytes *modes = node_strings(node, "nodes_modes").items;
    for (size_t i = 0; i < wiring->count; i++) {
        name_map_set(&wiring->places, key_of(wiring->arena, trees[i], ids[i]), &wiring->kept[i]);
        wiring->branches[i] = !bytes_equal(modes[i], bytes_of_string("LEAF"));
        if (!i || trees[i] != trees[i - 1])
            LIST_PUSH(wiring->arena, wiring->roots, i);
    }
    for (size_t side = 0; side < 2; side++) {
        const int64_t *children = node_ints(node, CHILDREN[side]).items;
        for (size_t i = 0; i < wiring->count; i++)
            wiring->children[side][i] =
                wiring->branches[i] ? place_of(wiring, trees[i], children[i]) : i;
    }
}

static void read_arrays(Wiring *wiring) {
    Integers roots = node_ints(wiring->node, "tree_roots");
    FOR_EACH (root, roots)
        LIST_PUSH(wiring->arena, wiring->roots, (size_t)*root);
    for (size_t side = 0; side < 2; side++) {
        const int64_t *children = node_ints(wiring->node, CHILDREN[side]).items,
                      *are_leaves = node_ints(wiring->node, ARE_LEAVES[side]).items;
        for (size_t i = 0; i < wiring->listed; i++) {
            wiring->branches[i] = true;
            wiring->children[side][i] = (size_t)children[i] + (are_leaves[i] ? wiring->listed : 0);
        }
    }
}

static Wiring wiring_of(Arena *arena, Node *node) {
    size_t listed = ensemble_node_count(node),
           count = listed + node_ints(node, "leaf_targetids").count;
    Wiring wiring = {.arena = arena,
                     .node = node,
                     .in_arrays = is_in_arrays(node),
                     .listed = listed,
                     .count = count,
                     .branches = NEW_ARRAY(arena, bool, count),
                     .kept = NEW_ARRAY(arena, bool, count),
                     .children = {NEW_ARRAY(arena, size_t, count), NEW_ARRAY(arena, size_t, count)},
                     .places.arena = arena};
    (wiring.in_arrays ? read_arrays : read_tuples)(&wiring);
    return wiring;
}

static void keep_what_is_reached(const Wiring *wiring) {
    LIST(size_t) pending = {0};
    FOR_EACH (root, wiring->roots)
        LIST_PUSH(wiring->arena, pending, *root);
    while (pending.count) {
        size_t at = pending.items[--pending.count];
        for (size_t side = 0; !wiring->kept[at] && wiring->branches[at] && side < 2; side++)
            LIST_PUSH(wiring->arena, pending, wiring->children[side][at]);
        wiring->kept[at] = true;
    }
}

// Trees, and the nodes of each, are counted from zero again.
static void write_tuples(const Wiring *wiring) {
    Arena *arena = wiring->arena;
    Node *node = wiring->node;
    const int64_t *old_trees = node_ints(node, "nodes_treeids").items;
    int64_t *trees = list_to_change(arena, node, "nodes_treeids"),
            *ids = list_to_change(arena, node, "nodes_nodeids");
    for (size_t i = 0, last = SIZE_MAX; i < wiring->count; i++) {
        if (!wiring->kept[i])
            continue;
        bool starts = last == SIZE_MAX || old_trees[i] != old_trees[last];
        trees[i] = last == SIZE_MAX ? 0 : trees[last] + starts;
        ids[i] = starts ? 0 : ids[last] + 1;
        last = i;
    }
    for (size_t side = 0; side < 2; side++) {
        int64_t *children = list_to_change(arena, node, CHILDREN[side]);
        for (size_t i = 0; i < wiring->count; i++)
            children[i] = wiring->branches[i] ? ids[wiring->children[side][i]] : 0;
    }
    size_t votes = node_list(node, "class_ids target_ids").count;
    int64_t *vote_trees = list_to_change(arena, node, "class_treeids target_treeids"),
            *voters = list_to_change(arena, node, "class_nodeids target_nodeids");
    bool *counted = NEW_ARRAY(arena, bool, votes);
    for (size_t i = 0; i < votes; i++) {
        size_t place = place_of(wiring, vote_trees[i], voters[i]);
        counted[i] = wiring->kept[place];
        vote_trees[i] = trees[place];
        voters[i] = ids[place];
    }
    lists_keep(arena, node, "class_* target_*", counted, votes);
}

static void keep_sets(const Wiring *wiring) {
    Tensor members = node_list(wiring->node, "membership_values"),
           modes = node_list(wiring->node, "nodes_modes");
    bool *kept = NEW_ARRAY(wiring->arena, bool, members.count);
    for (size_t i = 0, at = 0; i < modes.count; i++) {
        for (bool in_set = tensor_get(&modes, i) == MEMBER_MODE; in_set && at < members.count;
             at++) {
            kept[at] = wiring->kept[i];
            in_set = !isnan(tensor_get(&members, at));
        }
    }
    lists_keep(wiring->arena, wiring->node, "membership_values", kept, members.count);
}

static void write_arrays(const Wiring *wiring) {
    Arena *arena = wiring->arena;
    Node *node = wiring->node;
    int64_t *places = NEW_ARRAY(arena, int64_t, wiring->count),
            *roots = NEW_ARRAY(arena, int64_t, wiring->roots.count);
    for (size_t i = 1; i < wiring->count; i++)
        places[i] = i == wiring->listed ? 0 : places[i - 1] + wiring->kept[i - 1];
    for (size_t side = 0; side < 2; side++) {
        int64_t *children = list_to_change(arena, node, CHILDREN[side]),
                *are_leaves = list_to_change(arena, node, ARE_LEAVES[side]);
        for (size_t i = 0; i < wiring->listed; i++) {
            children[i] = places[wiring->children[side][i]];
            are_leaves[i] = wiring->children[side][i] >= wiring->listed;
        }
    }
    for (size_t i = 0; i < wiring->roots.count; i++)
        roots[i] = places[wiring->roots.items[i]];
    node_set_attribute(
        arena, node,
        (Attribute){"tree_roots", ATTRIBUTE_INTS, .integers = {roots, wiring->roots.count}});
    keep_sets(wiring);
    lists_keep(arena, node, "leaf_*", wiring->kept + wiring->listed,
               wiring->count - wiring->listed);
}

static void write_back(const Wiring *wiring) {
    keep_what_is_reached(wiring);
    (wiring->in_arrays ? write_arrays : write_tuples)(wiring);
    lists_keep(wiring->arena, wiring->node, "nodes_*", wiring->kept, wiring->listed);
}

void ensemble_drop_trees(Arena *arena, Node *node, Stretch trees) {
    Wiring wiring = wiring_of(arena, node);
    for (size_t i = trees.to; i-- > trees.from;)
        LIST_ERASE(wiring.roots, i);
    write_back(&wiring);
}

// Where a node leads once the branches are skipped. A root of TreeEnsemble cannot be a leaf.
static size_t beyond(const Wiring *wiring, size_t at, Stretch nodes, bool side, bool is_root) {
    while (stretch_has(nodes, at) && wiring->branches[at] &&
           !(is_root && wiring->in_arrays && !wiring->branches[wiring->children[side][at]]))
        at = wiring->children[side][at];
    return at;
}

void ensemble_skip_branches(Arena *arena, Node *node, Stretch nodes, bool side) {
    Wiring wiring = wiring_of(arena, node);
    FOR_EACH (root, wiring.roots)
        *root = beyond(&wiring, *root, nodes, side, true);
    // Children mostly follow their parents, so from the back each path is followed only once.
    for (size_t i = wiring.listed; i-- > 0;)
        for (size_t each = 0; wiring.branches[i] && each < 2; each++)
            wiring.children[each][i] =
                beyond(&wiring, wiring.children[each][i], nodes, side, false);
    write_back(&wiring);
}
