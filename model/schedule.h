// When the nodes of a graph run, and how long their values are needed.
#pragma once

#include "model/graph.h"

// The names that depend on no input.
NameMap graph_constant_names(Arena *arena, const Graph *graph);

// The nodes, with each that reads only constants put off until its result is needed. Exporters put
// those first, so that all dequantized weights would be held at once.
Nodes graph_constants_last(Arena *arena, const Graph *graph);

// For each node, the computed values that nothing after it reads, and that are not among `kept`.
const Names *nodes_endings(Arena *arena, Nodes nodes, ValueInfos kept);
