// Extents for the dimensions that a model's inputs leave open.
#pragma once

#include "model/case.h"

// An extent for a symbol, or a whole shape for an input.
typedef struct {
    const char *name;
    Shape shape;
} ShapeChoice;

typedef LIST(ShapeChoice) ShapeChoices;

typedef struct {
    const char *name;  // the symbol or, for a dimension without one, "input[axis]"
    const char *input; // the first that has it
    int axis;
    int64_t value;
    bool free; // neither the user nor the other extents have settled it
} Extent;

typedef struct {
    Extent *items;
    size_t count;
    NameMap by_name;
} Extents;

// A symbol such as "past + sequence" or "total_sequence" is the sum of the extents that it names.
Extents extents_choose(Arena *arena, const Model *model, Feeds given, ShapeChoices shapes,
                       uint64_t variation);

// The shape of an input's tensor, or of those in its container.
Shape extents_shape(Arena *arena, Extents extents, ShapeChoices shapes, const ValueInfo *input);

// Whether the name holds the word, in any case.
bool name_mentions(const char *name, const char *word);
