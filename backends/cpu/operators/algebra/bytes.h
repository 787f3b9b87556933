// The operands of a product of 8-bit tensors, as Words: quads where that is exact, and else pairs.
#pragma once

#include "backends/cpu/operators/algebra/product.h"

// An 8-bit tensor, whose zero point may be NULL and else broadcasts to it. Its lanes lie along the
// depth of the product.
typedef struct {
    const Tensor *codes, *zero;
    Lanes lanes;
} Coded;

// The panels that an earlier run left, if they suit this left operand.
const Panels *cpu_kept_byte_panels(const Job *job, const Coded *left);

// These give Words in the shape of the lanes, which become shorter. The first chooses the terms,
// and takes pairs if `left` is NULL. The left operand's lanes are its last axis.
MUST_CHECK const Tensor *cpu_right_words(Job *job, const Coded *left, const Coded *right,
                                         Terms *terms);
MUST_CHECK Tensor *cpu_left_words(Job *job, const Coded *left, Terms terms);

// The Word of the left operand that stands for zeros.
Word cpu_zero_word(const Coded *left, Terms terms);

// Sets what the sums of a product start from: the bias, which may be NULL, less the part of the
// left zero point. With quads, there must be one matrix, or the batches must lie side by side.
MUST_CHECK bool cpu_start_byte_sums(Job *job, const Coded *left, const Tensor *bias,
                                    Product *product);

// How the sums of a product become bytes.
typedef struct {
    double left_scale, y_scale, y_zero;
    const Tensor *scales; // one, or one for each column
    const Tensor *bias;   // real numbers, one for each column; may be NULL
} Rescaling;

static inline double cpu_unit_of_sums(const Rescaling *rescaling, size_t column) {
    const Tensor *scales = rescaling->scales;
    return rescaling->left_scale * cpu_real(scales, scales->count > 1 ? column : 0);
}

// Has the product give bytes, if each column's factor is a plain float32.
bool cpu_requantize_in_product(Job *job, const Rescaling *rescaling, Tensor *y, Product *product);
