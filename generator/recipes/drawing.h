// Small draws that the image and text recipes share.
#pragma once

#include "generator/step.h"
#include "oracle/rounding.h"

// Sets a string attribute to one of the names, and gives the value in force.
#define STEP_ONE_OF(step, name, ...) \
    step_string(step, name, CHOOSE((step)->choices, const char *, __VA_ARGS__))

static inline void tensor_set_rounded(Tensor *tensor, size_t index, Number value) {
    tensor_set(tensor, index, round_to_type(tensor->type, value));
}

// A number on a lattice of `spacing`, where ties lie, or anywhere if the spacing is 0.
static inline double choose_spaced(Choices *choices, double least, double most, double spacing) {
    double value = choose_real(choices, least, most);
    return spacing > 0 ? rint(value / spacing) * spacing : value;
}
