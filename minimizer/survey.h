// Reads off a case all that could be a need of its failure. Nothing here runs a backend.
#pragma once

#include "minimizer/need.h"
#include "oracle/interpreter.h"

// Those of which NEED_VECTOR is said.
#define MATRIX_PRODUCTS "MatMul MatMulInteger FusedMatMul MatMulIntegerToFloat"

// Of the first data set. A case that is far from minimal has none.
Needs case_needs(Arena *arena, const Case *test_case, const Evaluation *evaluation);
