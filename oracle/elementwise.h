// Kernels that apply the scalar function of an operator's row to each element.
#pragma once

#include "oracle/indexing.h"

void run_unary(Call *call);

// Broadcasts, and folds from the left if there are more than two inputs.
void run_binary(Call *call);

// `function` on two tensors that broadcast, computed in the type of the first.
Allowed *call_combine(Call *call, Cell (*function)(const Arithmetic *, Cell, Cell),
                      const Allowed *a, const Allowed *b, ElementType result_type);
