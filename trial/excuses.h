// Some nodes may lawfully be refused, such as a Cast of -3 to uint8. That excuses only them.
#pragma once

#include "trial/verdict.h"

// Whether other values of the inputs leave no node of the main graph with an excuse. A runtime that
// loads the model cannot know which it will be fed.
bool excuses_rest_on_feeds(Arena *arena, const Case *test_case, size_t set,
                           const Evaluation *evaluation);

// The case without the nodes that have an excuse. Their nominal results are fed to the rest. False
// if nothing is left.
bool case_without_excused(Arena *arena, const Case *test_case, size_t set,
                          const Evaluation *evaluation, Case *rest);
