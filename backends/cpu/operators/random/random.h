// Random draws, for the operators of other families.
#pragma once

#include "backends/cpu/job.h"

// Dropout while training. It declines a probe, so the optimizer leaves the node alone.
MUST_CHECK bool cpu_drop_at_random(Job *job, double ratio);
