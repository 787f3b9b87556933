// Changes to a graph whose lists are its own; see graph_copy.
#pragma once

#include "model/graph.h"

// Drops the nodes that no output needs. Gives the set of names that are still read or returned.
NameMap graph_prune_nodes(Arena *arena, Graph *graph);

// Also drops the inputs, initializers and annotations that are left unused.
void graph_prune(Arena *arena, Graph *graph);

// Makes every computed value an output, without a type, so that no runtime may leave a node out.
void graph_return_all(Arena *arena, Graph *graph);

// Renames values wherever they appear, in subgraphs too. `names` maps old names to new ones.
void graph_rename(Arena *arena, Graph *graph, const NameMap *names);
