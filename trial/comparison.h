// Two models on the same inputs and the same backend.
#pragma once

#include "trial/model_pair.h"

// The feeds under the names and types that `to` takes. Inputs are paired by name, or else by place.
MUST_CHECK bool feeds_translate(Arena *arena, const Graph *from, const Graph *to, Feeds feeds,
                                Feeds *translated, Error *error);

// Fails if the backend cannot run either model. An interrupt leaves the results so far.
MUST_CHECK bool compare_models(Comparison *comparison, Error *error);
