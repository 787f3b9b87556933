// Rounds the values of a plain run as a narrower type would hold them. It first surveys the exact
// runs, since a quantizer's step follows from a tensor's range. It never sees what a tool wrote, so
// a tool that chooses a bad scale gets no more room for it.
#pragma once

#include "model/narrowing.h"
#include "oracle/call.h"

typedef struct Rounder Rounder;

Rounder *rounder_create(Arena *arena, const Narrowing *narrowing, const Model *model);

// Before each run. Twin 0 is exact, and adds to the survey. Twin 1 rounds to nearest, and the later
// ones in other ways. Gives how much the differences of that twin count.
double rounder_begin(Rounder *rounder, int twin);

// For the interpreter, before and after a node's kernel.
void round_operands(Rounder *rounder, Call *call);
void watch_results(Rounder *rounder, const Call *call);

// An output of the main graph, which no node may have read.
const Allowed *round_output(Rounder *rounder, Arena *arena, const char *name, const Allowed *value);

// Whether the survey met any value that the narrowing applies to.
bool rounder_applies(const Rounder *rounder);
// Whether it met one that is to be quantized, and that no scale suits.
bool rounder_lacks_scale(const Rounder *rounder);
// A hash of all the shapes in the last run.
uint64_t rounder_shapes(const Rounder *rounder);
