#include "minimizer/table.h"

void table_add_to_int(const Table *table, const char *name, int64_t added) {
    if (node_attribute(table->node, name))
        node_set_attribute(
            table->arena, table->node,
            (Attribute){name, ATTRIBUTE_INT, .integer = node_int(table->node, name) + added});
}

size_t table_count_nodes(const Table *table) { return ensemble_node_count(table->node); }

size_t table_count_votes(const Table *table) { return node_list(table->node, VOTES).count; }

size_t table_count_keys(const Table *table) { return node_list(table->node, KEYS).count; }

size_t table_count_vectors(const Table *table) {
    return table->width ? node_list(table->node, "support_vectors").count / table->width : 0;
}

size_t table_count_classes(const Table *table) {
    const Node *node = table->node;
    return string_equal(node->op, "ZipMap")
               ? 0
               : node_list(node, "classlabels_*").count +
                     (size_t)(node_int(node, "n_targets") + node_int(node, "targets"));
}

const Tensor **table_leaf_read(const Table *table) {
    Leaves leaves = draft_leaves(table->draft);
    FOR_EACH (leaf, leaves)
        if (string_equal(leaf->name, node_input(table->node, 0)))
            return leaf->tensor;
    return NULL;
}
