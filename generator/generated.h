// A new case, with what the generator knows of it.
#pragma once

#include "oracle/interpreter.h"

typedef struct {
    Case test_case;
    LIST(const Evaluation *) evaluations; // one for each data set
    ElementType float_type;
    LIST(size_t) motifs; // those that went in, by their place in the aim
    Nodes nodes;         // those of the main graph, before any moved into a function
} Generated;
