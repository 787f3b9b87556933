// A shape that a runtime infers wrongly is refused or misused by whichever node comes next, so one
// cause has many looks. Its optimizer gives the shape away, when it folds a Shape node.
#pragma once

#include "diagnosis/fault.h"

// Adds a need for the first value of a minimal case whose shape the runtime infers wrongly.
MUST_CHECK bool add_inferred_shape(const Fault *fault, Trial *trial, Needs *needs, Error *error);
