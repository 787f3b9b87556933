// What sets a node apart, as words: "Resize", "Resize:mode=cubic", "Reduce:empty". A minimal case
// keeps only the traits that its fault needs, so any case with that fault is likely to have them.
//
// After the operator's family comes an attribute off its default, a type other than float32, or an
// oddity: "empty" (a tensor), "extreme" (NaN, or beyond 2^24), "unnamed" (an
// omitted input or output that is spelled out), and for quantization "per-axis" and "rare-type".
#pragma once

#include "oracle/interpreter.h"

void node_add_traits(Arena *arena, const Node *node, const Scope *values, Names *traits);

// Those of all nodes that `output` depends on, or of all nodes if it is NULL. They are sorted.
Names graph_traits(Arena *arena, const Graph *graph, const Evaluation *evaluation,
                   const char *output);

// Those of a minimal case, with some of the whole graph: "Graph:apart" if nothing connects its
// parts, "Graph:activations" if it dequantizes an input, "Graph:overridable" if one has a default.
Names minimal_traits(Arena *arena, const Graph *graph, const Evaluation *evaluation);
