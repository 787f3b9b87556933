// Runs a graph on the device, node by node. Only outputs, and what decides a shape, come back.
#pragma once

#include "backends/cuda/memory.h"

// The graph has been loaded by the planner, and the feeds checked.
Run cuda_run_graph(Gpu *gpu, const Graph *graph, Feeds feeds);
