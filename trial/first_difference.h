// Where two models that give different outputs part.
#pragma once

#include "trial/model_pair.h"

// Sets `first_difference` to the earliest value that differs, and whose difference reaches an
// output that does. `noisy` tells for each model whether its noise counts.
MUST_CHECK bool find_first_difference(Comparison *comparison, const bool noisy[2], Error *error);
