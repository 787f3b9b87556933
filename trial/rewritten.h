// The results of a tool that turns a model into another: those of the model that it wrote.
#pragma once

#include "backends/engine.h"

// Fills in the runs of a reply from its optimized model. One that is not valid makes it an error.
void run_rewritten_model(Arena *arena, const Request *request, Reply *reply);
