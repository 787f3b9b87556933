// Where a tensor of indices leads in a tensor of data. A gather reads along these routes, and a
// scatter writes along them. An index that is not exact leads to several places.
#pragma once

#include "oracle/operators/tensor/moving.h"

// What one index, or one tuple of them, may stand for. `nominal` is among the items.
typedef struct {
    size_t nominal;
    const size_t *items;
    size_t count;
} Places;

// Element i of `shape` is tied to element starts[i] + p of the data, for a p in places[tuples[i]].
typedef struct {
    Shape shape;
    size_t count;
    const size_t *starts, *tuples;
    const Places *places;
    bool exact;        // each tuple has one place
    const Rule *fault; // set if an index may be out of range; only nominal places are then known
} Routes;

Routes routes_to_slices(Call *call, const Shape *data, const Allowed *indices, int axis);
Routes routes_to_elements(Call *call, const Shape *data, const Allowed *indices, int axis);
Routes routes_by_tuples(Call *call, const Shape *data, const Allowed *indices, int64_t batch_rank);

// NULL if the index is sure to lie in [least, most]. Otherwise the rule that opens the result.
const Rule *call_index_fault(Call *call, Cell index, Number least, Number most);
