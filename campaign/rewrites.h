// What a backend's optimizer makes of a graph.
#pragma once

#include "campaign/fault.h"

// NULL if the backend gives no graph, as when it fails to load the model.
MUST_CHECK bool optimized_graph(const Trial *trial, Setting setting, const Graph **graph,
                                Error *error);

// The graph just before the fault's culprit runs, and just after.
MUST_CHECK bool graphs_round_culprit(const Fault *fault, const Trial *trial, const Graph **before,
                                     const Graph **after, Error *error);

// A line for each layout operator that still lies between a DequantizeLinear and a QuantizeLinear
// with equal parameters, and so could work on the quantized tensor.
Names missed_optimizations(Arena *arena, const Profile *profile, const Graph *graph);
