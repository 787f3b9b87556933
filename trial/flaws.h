// Faults of the user's model, which a runtime may refuse or be misled by.
#pragma once

#include "oracle/interpreter.h"

// Describes the first false declaration or repeated node name, or gives NULL. `mended` is the model
// without any of them.
const char *model_flaw(Arena *arena, const Model *model, const Evaluation *evaluation,
                       Model *mended);

// The same, or else a sequence that holds a tensor of another shape than it declares.
const char *any_flaw(Arena *arena, const Model *model, const Evaluation *evaluation);
