// Loading costs a runtime far more than running, so one load serves a second set of inputs.
#pragma once

#include "generator/aim.h"
#include "generator/choices.h"
#include "generator/generated.h"

// The same inputs with other extents where the model leaves those open, if any such are valid.
bool add_run_with_other_extents(Arena *arena, const Aim *aim, Choices *choices,
                                Generated *generated);

// Adds the feeds if they are valid and, unless `reshapes`, give outputs of the same shapes.
bool add_run(Arena *arena, const Aim *aim, Feeds feeds, bool reshapes, Generated *generated);
