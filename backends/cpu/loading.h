// From a parsed model to a graph that the engine can run: calls of the model's functions are
// replaced by their bodies, and every node is checked against its schema and has a kernel.
#pragma once

#include "backends/engine.h"

// The newest opset whose changes the kernels have. A later onnx package does not raise it.
enum { CPU_NEWEST_OPSET = 29 };

MUST_CHECK Status cpu_load(Arena *arena, const Model *model, Graph *graph, Error *error);

// A stem that no name in the graph, or in its subgraphs, starts with.
const char *cpu_unused_stem(Arena *arena, const Graph *graph, char mark);
