// Some nodes may lawfully be refused, such as a Cast of -3 to uint8. That excuses only them, even
// inside a subgraph or a function.
#pragma once

#include "oracle/interpreter.h"

// Whether other values of the inputs take away each node's excuse. A runtime that loads the model
// cannot know which it will be fed.
bool excuses_rest_on_feeds(Arena *arena, const Profile *profile, const Case *test_case, size_t set);

// The case with nominal values in the place of each node that has an excuse, but for the one whose
// first output is `spared`. `removed` gets those of the others. False if no node is left.
bool case_without_excused(Arena *arena, const Profile *profile, const Case *test_case, size_t set,
                          const char *spared, Case *rest, Names *removed);
