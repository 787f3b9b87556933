// A graph made ready to run: names resolved to slots, a kernel for each node, and a plan of the
// job after which each buffer is free.
#pragma once

#include "backends/cpu/job.h"

// The graph must outlast the program. Each of its inputs is an argument, initializer or not.
Program *cpu_program_compile(Context *context, const Graph *graph);
const Graph *cpu_program_graph(const Program *program);

// Takes over the references of the arguments, and gives the caller those of the results. The two
// may overlap. After a failure, buffers are held until the pool is reclaimed.
MUST_CHECK bool cpu_program_run(Program *program, const Slot *arguments, Slot *results);
