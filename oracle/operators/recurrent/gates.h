// The activation functions that a recurrent layer names in its attributes.
#pragma once

#include "oracle/call.h"

enum { MOST_GATE_FUNCTIONS = 3 }; // for one direction

typedef struct Activation Activation;

typedef struct {
    Call *call;
    const Activation *activation;
    float parameters[2]; // alpha and beta
    const Rule *open;    // set if the parameters are not certain
} GateFunction;

// `count` functions for each direction in turn. `defaults` names those of one direction.
const GateFunction *call_gate_functions(Call *call, const char *const *defaults, size_t count,
                                        size_t directions);

Cell gate_apply(const Arithmetic *math, const GateFunction *function, Cell x);
