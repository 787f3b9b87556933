// A plain run gives each element one value where the interpreter gives a set, and so works at the
// sizes of real models. Each node is computed in float64 or better, and its result is rounded to
// its type. In a twin, the result is first moved at random by the error of a careful runtime.
#pragma once

#include "oracle/interpreter.h"
#include "oracle/manner.h"

// The size from which bulk kernels are quicker than cells.
enum { USUAL_LEAST_BULK = 64 };

// The result has no cells. It stops at the profile's budget, and at an interrupt.
Evaluation *evaluate_plainly(Arena *arena, const Profile *profile, const Model *model, Feeds feeds,
                             Manner manner);

// The steps that a plain run took, such as multiplications.
double plain_work(const Evaluation *evaluation);

// By allowed sets if that is quick, and else plainly.
Evaluation *evaluate_any(Arena *arena, const Profile *profile, const Model *model, Feeds feeds,
                         bool keeps_all);

// Computes a node from the backend's own inputs to it. False if the oracle cannot.
bool screen_node(Arena *scratch, const Profile *profile, const Model *model, const Node *node,
                 Screening *screening);
