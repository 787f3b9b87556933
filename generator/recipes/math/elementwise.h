// Operands for the operators that work element by element.
#pragma once

#include "generator/step.h"

// One operand, in the row's domain.
void draw_unary(Step *step);

// Two operands that broadcast. The row's domain is that of the second.
void draw_binary(Step *step);

// Extends `shape` to the one that it and `operand` broadcast to.
void extend_broadcast(Shape *shape, const Allowed *operand);
