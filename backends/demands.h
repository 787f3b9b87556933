// What a model asks of a backend, to hold against what the backend is known to lack.
#pragma once

#include "backends/engine.h"

typedef struct {
    const Node *node;
    uint64_t computed; // a bit for each operand that is there, and is no constant
} Use;

typedef struct {
    Names operators, calls; // the latter are its own functions
    LIST(Use) uses;         // each node but Constant, in subgraphs and functions too
    TypeSet types;
    int opset;
    bool open_extent; // some extent is known only when the model runs
} Demands;

// Empty if the request's model cannot be read.
Demands demands_of(Arena *arena, const Request *request);
