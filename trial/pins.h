// A case folder may pin what an optimizer leaves of its graph, in its case.yaml:
//
//     optimized:
//       cpu: {Flatten: 1, QuantizeLinear: 0}
#pragma once

#include "trial/trial.h"

// `complaint` is set to NULL if the target meets the folder's pins, or if none applies.
MUST_CHECK bool pins_check(Arena *arena, const char *folder, const Case *test_case,
                           const Target *target, const char **complaint, Error *error);
