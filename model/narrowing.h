// What a tool that rewrites models gives up on purpose: it holds floats in a narrower type.
#pragma once

#include "model/graph.h"

#define NARROWING_TYPES (TYPES(FLOAT16) | TYPES(BFLOAT16) | TYPES(INT8))

typedef struct {
    // A float type takes the place of float32 everywhere. TYPE_INT8 stands for quantization to 8
    // bits, signed or not. TYPE_UNDEFINED if the tool is exact.
    ElementType type;
    // Those whose operands it quantizes. If not all, their indices follow: "Resize 0".
    Names operators;
    // It quantizes their results too, and takes each scale from all the runs that it is given.
    bool calibrates;
} Narrowing;
