// Model-local functions, which runtimes inline with code of their own.
#pragma once

#include "generator/choices.h"
#include "model/graph.h"

// Moves a few neighbouring nodes into a function that the graph calls. No value changes.
void outline_function(Arena *arena, Choices *choices, Model *model);
