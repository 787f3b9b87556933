// Takes trees and branches out of an ensemble. The node is a draft's own, and is valid.
#pragma once

#include "minimizer/table_lists.h"

// These give zero for any other operator.
size_t ensemble_tree_count(const Node *node);
size_t ensemble_node_count(const Node *node);

void ensemble_drop_trees(Arena *arena, Node *node, Stretch trees);
// Each branch among those nodes gives way to its false child, or to its true one.
void ensemble_skip_branches(Arena *arena, Node *node, Stretch nodes, bool side);
