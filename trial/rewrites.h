// What a backend's optimizer makes of a graph.
#pragma once

#include "trial/trial.h"

// Empty if the backend gives no model, as when it fails to load this one.
MUST_CHECK bool optimized_model(Trial *trial, Setting setting, Bytes *model, Error *error);

// A line for each layout operator that still lies between a DequantizeLinear and a QuantizeLinear
// with equal parameters, and so could work on the quantized tensor.
Names missed_optimizations(Arena *arena, const Profile *profile, const Graph *graph);
