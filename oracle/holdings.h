// The elements of a plain run's tensors. Each array is freed once no value holds it.
#pragma once

#include "oracle/allowed.h"

typedef struct Holdings Holdings;

// Headers go into the arena, and with `keeps_all` so do the arrays.
Holdings *holdings_create(Arena *arena, bool keeps_all);
void holdings_destroy(Holdings *holdings);

// Zeroed. NULL if there is no memory. It lasts until the next sweep, unless a value holds it.
void *holdings_allocate(Holdings *holdings, size_t count, size_t size);
void holdings_sweep(Holdings *holdings);
size_t holdings_bytes(const Holdings *holdings);

// A copy of a value that outlives the node that made it.
Allowed *holdings_keep(Holdings *holdings, const Allowed *value);

// Ends the hold of a kept value. If it is small or `still_wanted`, it keeps a copy of its elements
// in the arena; otherwise it is left with its type and shape alone.
void holdings_release(Holdings *holdings, Allowed *value, bool still_wanted);
