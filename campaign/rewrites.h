// What a backend's optimizer makes of a graph.
#pragma once

#include "campaign/fault.h"

// Empty if the backend gives no model, as when it fails to load this one.
MUST_CHECK bool optimized_model(const Trial *trial, Setting setting, Bytes *model, Error *error);
// The model just before the fault's culprit runs, and just after.
MUST_CHECK bool models_round_culprit(const Fault *fault, const Trial *trial, Bytes *before,
                                     Bytes *after, Error *error);

// A line for each layout operator that still lies between a DequantizeLinear and a QuantizeLinear
// with equal parameters, and so could work on the quantized tensor.
Names missed_optimizations(Arena *arena, const Profile *profile, const Graph *graph);
