// The rules of the ONNX IR on names and order, which all other code takes for granted.
#pragma once

#include "model/graph.h"

// Puts producers before consumers, and otherwise keeps the order. Fails on a cycle, and on a name
// that is defined twice.
MUST_CHECK bool graph_sort(Arena *arena, Graph *graph, Error *error);

// Checks that all that a sorted graph reads or returns is defined in it.
MUST_CHECK bool graph_check_closed(Arena *arena, const Graph *graph, Error *error);
