// Experiments on a minimal case that the minimizer does not make, since they make it no plainer.
#pragma once

#include "diagnosis/fault.h"
#include "minimizer/need.h"

typedef struct {
    double share;   // of the output's largest magnitude
    bool last_bits; // it is what a few more roundings, or one step of quantization, would do
} ErrorSize;

// Measures a wrong value. If it is small, and other magnitudes of the inputs make it large, the
// trial becomes that of such a case.
MUST_CHECK bool enlarge_error(const Fault *fault, Trial *trial, ErrorSize *size, Error *error);

// Adds a need if the same graph is right on data of a higher rank, or at a newer opset that
// exporters write, or if the runtime infers a wrong shape. `first` is the case before its operands
// were made smaller.
MUST_CHECK bool add_tried_needs(const Fault *fault, Trial *trial, const Case *first, Needs *needs,
                                Error *error);
