// Operands for the operators that work element by element.
#pragma once

#include "generator/step.h"

// One operand, in the row's domain.
void draw_unary(Step *step);

// Two operands that broadcast. The row's domain is that of the second.
void draw_binary(Step *step);

// Either may be drawn first, so either may be the one that continues the graph.
void draw_broadcasting_pair(Step *step, Need first, Need second);

// Extends `shape` to the one that it and `operand` broadcast to.
void extend_broadcast(Shape *shape, const Allowed *operand);
