// The inside of a worker process: it serves an engine on standard input and output.
#pragma once

#include "backends/engine.h"

// Returns the process's exit status, once standard input has ended.
// A built-in worker ends with this status if the machine has no memory left for it.
enum { EXIT_NO_MEMORY = 86 };

int worker_main(const Engine *engine, Options options);
