// Inputs that the specification calls scalars. Kernels take any tensor of one element for them.
#pragma once

#include "oracle/call.h"

// Excuses a runtime that refuses the node for the shape of such an input.
void call_check_scalar_inputs(Call *call);
