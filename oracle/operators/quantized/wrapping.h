// For operators that are a standard one with something before it and after it.
#pragma once

#include "oracle/composition.h"

// The result of `op` as of an opset, with those of the node's attributes that it has too.
const Allowed *call_wrapped(Call *call, const char *op, int opset, AllowedList inputs);

// These move the channels of an image from the last axis to the second, and back.
const Allowed *call_channels_first(Call *call, const Allowed *image);
const Allowed *call_channels_last(Call *call, const Allowed *image);

// A tensor of one element, as a scalar. NULL stays NULL.
const Allowed *call_as_scalar(Call *call, const Allowed *tensor);

// The tensor times a float attribute, rounded to the tensor's type.
const Allowed *call_times_attribute(Call *call, const Allowed *tensor, const char *name);
