// Keeps what a graph declares about its values true after a change.
#pragma once

#include "oracle/interpreter.h"

// Corrects the types of outputs and annotations from an evaluation of the graph. For a value that
// the oracle does not know, `observed` may give the element type and rank.
void declarations_correct(Arena *arena, Graph *graph, const Evaluation *evaluation,
                          const NameMap *observed);
