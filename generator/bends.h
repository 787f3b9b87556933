// The small departures from a motif that any of its parts may undergo.
#pragma once

#include "generator/step.h"

typedef struct {
    Builder *builder;
    int percent; // at each opportunity
    int left;
} Bends;

Bends bends_begin(Builder *builder);
bool bend_now(Bends *bends);

// Each of these changes its subject now and then.
Number bend_number(Bends *bends, Number number);
void bend_shape(Bends *bends, Shape *shape);

// A constant may become an input, or be computed from one. Any value may pass through another node.
Slot *bend_constant(Bends *bends, Tensor *tensor);
Slot *bend_edge(Bends *bends, Slot *slot);

// Puts another operator with the same recipe in the step's place, before it has operands.
void bend_operator(Bends *bends, Step *step);
