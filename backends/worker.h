// The inside of a worker process: it serves an engine on standard input and output.
#pragma once

#include "backends/engine.h"

// Returns the process's exit status, once standard input has ended.
int worker_main(const Engine *engine, Options options);
