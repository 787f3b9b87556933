// All that `replay` and `minimize` learn about one case.
#pragma once

#include "diagnosis/fault.h"
#include "trial/windows.h"

typedef struct {
    const Target *target;
    Trial *trial;    // of the case that the outcome is about: the whole, or a window of it
    Outcome outcome; // the worst
    Windows windows; // empty if the whole could be judged
    // If the outcome is a finding:
    Fault fault;
    double rate;
    const Node *node;
    Bytes before, after; // the models round the culprit; either may be empty
} Diagnosis;

typedef struct {
    Trial trial;
    Outcomes outcomes;
    LIST(Diagnosis) diagnoses; // one for each target
    const Diagnosis *worst;
} Examination;

MUST_CHECK bool examine_case(Arena *arena, const Case *test_case, Targets targets,
                             Examination *examination, Error *error);
