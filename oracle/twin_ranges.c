#include "oracle/twin_ranges.h"

#include "oracle/manner.h"
#include "oracle/rounding.h"

enum { ULPS = 256 };

static bool is_rounded_in_twin(const Call *call, const Allowed *x) {
    const Plain *plain = call->evaluation->plain;
    return plain && plain->manner.loudness > 0 && (x->rounded || x->reads_rounded) &&
           type_is_float(x->type);
}

// A narrow float has so few values that a twin does land on each.
static bool may_tie(const Call *call, const Allowed *x) {
    return is_rounded_in_twin(call, x) && type_facts(x->type)->bits >= 32;
}

static bool is_small_case(const Call *call) {
    return call->evaluation->plain->manner.least_bulk == SIZE_MAX;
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
    if (!may_tie(call, x) || !is_small_case(call))
        return x;
    Number largest = allowed_largest_finite(x);
    Allowed *near = call_tensor(call, x->type, &x->shape);
    for (size_t i = 0; i < x->count; i++)
        near->cells[i] = with_neighbours(allowed_get(x, i), x->type, largest);
    return near;
}

const Allowed *call_kept_wider(Call *call, const Allowed *x) {
    if (!is_rounded_in_twin(call, x) || type_facts(x->type)->bits >= 32 || !is_small_case(call))
        return x;
    Allowed *wider = call_tensor(call, x->type, &x->shape);
    for (size_t i = 0; i < x->count; i++) {
        Cell cell = allowed_get(x, i);
        bool has_bits = cell_is_exact(cell) && isfinite(cell.nominal) && cell.nominal != 0;
        wider->cells[i] =
            has_bits ? cell_widen(cell, 0, spacing_at(x->type, cell.nominal) / 2) : cell;
    }
    return wider;
}
