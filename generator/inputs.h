// Inputs for a model that came without any.
#pragma once

#include "generator/extents.h"

// What the inputs are made from.
typedef struct {
    const Model *model;
    Feeds given;
    ShapeChoices shapes;
    uint64_t variation; // each gives other values
    bool tame;          // integers whose use is not known are all zero
} InputOrder;

// The given feeds, and an input for each that is missing.
MUST_CHECK bool generate_inputs(Arena *arena, const InputOrder *order, Feeds *feeds, Error *error);
