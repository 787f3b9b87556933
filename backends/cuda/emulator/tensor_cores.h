// PTX's ldmatrix and mma. All lanes of a warp call each together.
#pragma once

#include "backends/cuda/device/work.h"

// ldmatrix.m8n8.x4.b16. A bank conflict is a fault here, since no kernel is meant to have one.
void emulate_load_matrices(uint32_t words[4], const char *row);

// mma.mROWSn8kDEPTH.row.col, which adds in 32 bits.
typedef struct {
    Factors factors;
    int rows, depth;
    int architecture; // floats round in its way
} MatrixShape;

// Each array has as many words as the shape gives to a lane.
void emulate_multiply(const MatrixShape *shape, Bits32 *sums, const uint32_t *a, const uint32_t *b);
