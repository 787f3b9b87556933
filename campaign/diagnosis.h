// All that `replay` and `minimize` learn about one case.
#pragma once

#include "campaign/fault.h"

typedef struct {
    const Target *target;
    Trial *trial;    // of the case that the outcome is about
    Outcome outcome; // the worst
    // If that is a finding:
    Fault fault;
    double rate;
    const Node *node;
} Diagnosis;

typedef struct {
    Trial trial;
    Outcomes outcomes;
    LIST(Diagnosis) diagnoses; // one for each target
    const Diagnosis *worst;
} Examination;

MUST_CHECK bool examine_case(Arena *arena, const Case *test_case, Targets targets,
                             Examination *examination, Error *error);
