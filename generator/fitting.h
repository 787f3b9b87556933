// A search for the extents under which a model's generated inputs fit its weights and each other.
#pragma once

#include "generator/inputs.h"
#include "oracle/interpreter.h"

// Whether the evaluation met a node that its inputs do not fit, or an index out of range.
bool inputs_misfit(const Evaluation *evaluation);

// Changes the order until its inputs fit. If none do, it stays as it is, and the result is false.
bool fit_inputs(Arena *arena, const Profile *profile, InputOrder *order);

// What to tell the user then: "--shape height=N --shape width=N", or NULL if no extent is free.
const char *describe_needed_shapes(Arena *arena, const InputOrder *order);
