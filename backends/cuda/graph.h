// Runs a graph on the device, node by node. Only outputs, and what decides a shape, come back.
//
// Weights stay on the device from run to run. So does all that follows from them and from the
// shapes of the inputs, until those change.
#pragma once

#include "backends/cuda/memory.h"

typedef struct CudaRunner CudaRunner;

// The graph has been loaded by the planner. The runner lives in the model's arena, as do outputs.
CudaRunner *cuda_runner_create(Gpu *gpu, const Graph *graph);
// The feeds have been checked.
Run cuda_run_graph(CudaRunner *runner, Feeds feeds);
