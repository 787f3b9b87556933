// From a runtime's message to a short title that is the same for every case with the same cause.
#pragma once

#include "support/arena.h"

// Leaves out paths, line numbers, C++ signatures, names from the model, shapes, types and numbers.
const char *title_of(Arena *arena, const char *message);

// The same, at its full length.
const char *message_pattern(Arena *arena, const char *message);

// For a list: the runtime's own words, without the wrappers and the C++ signature before them.
const char *message_gist(Arena *arena, const char *message);
