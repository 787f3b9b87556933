#include "oracle/near_ties.h"

#include "oracle/manner.h"

enum { ULPS = 256 };

// A narrow float has so few values that a twin does land on each.
static bool may_tie(const Call *call, const Allowed *x) {
    const Plain *plain = call->evaluation->plain;
    return plain && plain->manner.loudness > 0 && (x->rounded || x->reads_rounded) &&
           type_is_float(x->type) && type_facts(x->type)->bits >= 32;
}

// A twin does land on zero.
static Cell with_neighbours(Cell cell, ElementType type, Number size) {
    Number reach = ldexpl(size, 1 - type_facts(type)->precision) * ULPS;
    return cell_is_exact(cell) && isfinite(cell.nominal) && cell.nominal != 0
               ? cell_range(cell.nominal, cell.nominal - reach, cell.nominal + reach)
               : cell;
}

Cell call_near_tie(const Call *call, const Allowed *x, Cell cell) {
    return may_tie(call, x) ? with_neighbours(cell, x->type, fabsl(cell.nominal)) : cell;
}

const Allowed *call_near_ties(Call *call, const Allowed *x) {
    if (!may_tie(call, x) || call->evaluation->plain->manner.least_bulk != SIZE_MAX)
        return x;
    Number largest = 0;
    for (size_t i = 0; i < x->count; i++) {
        Number size = fabsl(allowed_get(x, i).nominal);
        largest = isfinite(size) ? GREATER(largest, size) : largest;
    }
    Allowed *near = call_tensor(call, x->type, &x->shape);
    for (size_t i = 0; i < x->count; i++)
        near->cells[i] = with_neighbours(allowed_get(x, i), x->type, largest);
    return near;
}
