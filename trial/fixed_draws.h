// Random nodes give each side other values. With fed values in their place, all compute the same.
#pragma once

#include "model/case.h"
#include "oracle/interpreter.h"

// The case with one data set, whose plain evaluation drew the values. False if no node draws.
bool case_fix_draws(Arena *arena, const Case *test_case, size_t set, const Evaluation *evaluation,
                    Case *fixed);
