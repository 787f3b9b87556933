// Tells a person what is wrong with a case.
#pragma once

#include "diagnosis/diagnosis.h"

#include <stdio.h>

void print_graph(Arena *arena, FILE *stream, const Graph *graph, Feeds feeds);

// The first wrong elements or the runtime's message, then the node, the culprit and the rule.
void print_diagnosis(Arena *arena, FILE *stream, const Diagnosis *diagnosis);
