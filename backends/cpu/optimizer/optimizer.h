// The passes, and the order in which they run.
#pragma once

#include "backends/cpu/job.h"

Names cpu_pass_names(Arena *arena);

// Runs the passes that the request allows, and adds those that change the graph to `fired`. They
// rely on the shapes that the graph's inputs declare, and leave subgraphs as they are.
void cpu_optimize(Context *context, Graph *graph, const Request *request, Names *fired);
