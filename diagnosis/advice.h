// How to change a model so that it no longer rests on what the specification leaves open.
#pragma once

#include "trial/trial.h"

// NULL unless the outcome is a portability finding.
const char *portability_advice(const Outcome *outcome);
