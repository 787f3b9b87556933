// A runtime may take a scalar factor off an operand of a matrix product, and apply it last.
// That rounds no worse, but the sum then overflows and underflows at other values.
#pragma once

#include "oracle/call.h"
#include "oracle/sum.h"

// How much smaller and larger the factors may have made the sum. Each is at least 1.
typedef struct {
    Number shrinkage, growth;
} DeferredScale;

// Follows the node's operands back through the main graph, by way of Mul, Div and Transpose.
DeferredScale call_deferred_scale(Call *call);

// As sum_end, with what the sum may come to if the factors are applied last.
Cell sum_end_deferred(const Sum *sum, DeferredScale scale);
