// Inputs for a model that came without any.
#pragma once

#include "model/case.h"

// An extent for a symbol, or a whole shape for an input.
typedef struct {
    const char *name;
    Shape shape;
} ShapeChoice;

typedef LIST(ShapeChoice) ShapeChoices;

// Completes `feeds` with an input for each that is missing. Each `variation` gives other values.
// Integers stay small, since they are mostly indices, masks or lengths.
MUST_CHECK bool generate_inputs(Arena *arena, const Graph *graph, ShapeChoices shapes,
                                uint64_t variation, Feeds *feeds, Error *error);
