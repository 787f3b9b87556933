// Some nodes may lawfully be refused, such as a Cast of -3 to uint8. That excuses only them.
#pragma once

#include "trial/verdict.h"

// Whether other values of the inputs leave no node of the main graph with an excuse. A runtime that
// loads the model cannot know which it will be fed.
bool excuses_rest_on_feeds(Arena *arena, const Case *test_case, size_t set,
                           const Evaluation *evaluation);

// The case without the nodes that have an excuse, but for the one in place `spared` among them, if
// there is one. Their nominal results are fed to the rest. Gives their number.
size_t case_without_excused(Arena *arena, const Case *test_case, size_t set,
                            const Evaluation *evaluation, size_t spared, Case *rest);
