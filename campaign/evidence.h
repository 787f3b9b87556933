// From a case that shows a fault to the record of it that is stored and reported.
#pragma once

#include "campaign/fault.h"
#include "triage/finding.h"

// Names the finding, without running anything. The fault has been blamed.
Sighting sighting_of(Arena *arena, const Fault *fault, const Case *test_case);

// Adds the case, and the results at each level.
MUST_CHECK bool sighting_add_evidence(Sighting *sighting, const Fault *fault, Trial *trial,
                                      double rate, Error *error);

// "defined: the operators' definitions give exactly one result"
const char *describe_rule(Arena *arena, const Rule *rule);
