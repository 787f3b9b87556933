// What a valid model may do without, but exporters always write.
#pragma once

#include "minimizer/need.h"
#include "model/graph.h"

Needs shortcut_needs(Arena *arena, const Node *node);

// The place of the first zero point, from `start` on, that a vendor's QLinear node lacks, or -1.
int missing_zero_point(const Node *node, int start);
// How many outputs the node would have with those of its cache, or 0 if it lacks none.
size_t outputs_with_cache(const Node *node);
// Whether that input of a vendor's node describes its weights, and yet is an input of the graph.
bool is_fed_weight(const Graph *graph, const Node *node, size_t index);
bool lacks_hidden_size(const Node *node);
// NEED_RETURNS_INPUT or NEED_RETURNS_TWICE if that output of the node's body is no new value.
bool body_output_is_reused(const Node *node, const Graph *body, size_t index, NeedKind *kind);
