// Linear quantization of one cell, for every operator whose result is quantized.
#pragma once

#include "oracle/call.h"

// A kernel for 8-bit integers holds each ratio of scales in fixed point, with at least 16 bits.
static const Number MULTIPLIER_ERROR = 0x1p-15L;

// A fused kernel folds all zero points into one float32 addend, which it applies before rounding.
// This is, in steps, the error of a few roundings on 8-bit operands at 16 times the result's scale.
static const Number FOLDED_ERROR = 0x1p-10L;

typedef struct {
    const Arithmetic *math; // the float type in which scales are applied
    ElementType type;       // of the quantized result
    bool saturate;          // matters for float8 types only
    bool fused;             // a runtime may fold the quantization into the node before it
} Quantizer;

// saturate(round(x / scale) + zero_point). A float result keeps the fraction.
Cell cell_quantize(const Quantizer *quantizer, Cell x, Cell scale, Cell zero_point);

// The last step of QLinearMatMul and QLinearConv. `total` is the sum of the products of operands
// less their zero points, with any bias, and so counts in units of a_scale * b_scale.
Cell cell_requantize(const Quantizer *quantizer, Cell total, Cell a_scale, Cell b_scale,
                     Cell y_scale, Cell y_zero_point);
