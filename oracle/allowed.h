// A value as the oracle knows it: a tensor of cells, or a sequence or optional of such values.
#pragma once

#include "model/graph.h"
#include "oracle/cell.h"

typedef struct Allowed {
    ValueKind kind;   // VALUE_OTHER if the oracle could not compute it
    ElementType type; // of a sequence or optional: that of its tensors
    const Arithmetic *math;
    Shape shape;
    size_t count;
    Cell *cells; // NULL while `concrete` holds the elements, which is far smaller
    const Tensor *concrete;
    LIST(const struct Allowed *) items;
    const Rule *doubt;     // set if even the shape is open; all else is then only nominal
    const Rule *opened;    // in a plain run: set if some elements are open, or follow from such
    const Rule *excuse;    // set if the node that made it may be refused with a clean error
    bool unsteady;         // it follows from such a node or a random one, so two runs may differ
    bool rounded;          // in a plain run: some element is not exactly what its node defines
    bool reads_rounded;    // the same holds for a value that it was computed from
    const Cell *if_finite; // see folded_scale.c
    struct Call *maker;    // while a kernel with a deadline fills the cells
    bool zero_sign_counts; // the operator defines the sign of a zero, so it is judged
    Number folded_operand; // see folded_scale.c
    ElementType
        key_type; // set in a map, which is laid out as in model/map.h, and in a sequence of them
} Allowed;

// A plain run lets go of the elements of large values that it no longer needs.
static inline bool allowed_has_elements(const Allowed *tensor) {
    return tensor->cells || tensor->concrete;
}

Cell allowed_get_concrete(const Allowed *tensor, size_t index);

static inline Cell allowed_get(const Allowed *tensor, size_t index) {
    return tensor->cells ? tensor->cells[index] : allowed_get_concrete(tensor, index);
}

// `declared` gives the element type of an empty sequence or optional, and may be NULL.
Allowed *allowed_from_value(Arena *arena, const Profile *profile, const Value *value,
                            const ValueType *declared);
Value allowed_nominal(Arena *arena, const Allowed *allowed);

// The greatest magnitude among the finite nominal values of a tensor of numbers.
Number allowed_largest_finite(const Allowed *tensor);

// What a graph would declare for this value. Dimensions in doubt are left unknown.
ValueType *allowed_type(Arena *arena, const Allowed *allowed);

// A declaration is false only if it says something that is known to be otherwise.
bool declaration_fits(const ValueType *type, const Allowed *value);
bool declaration_is_false(const ValueType *type, const Allowed *value);

typedef struct {
    size_t elements, tight, open;
} Tightness;

Tightness allowed_tightness(const Allowed *allowed);

// The rule behind the first open element or shape, or NULL.
const Rule *allowed_open_rule(const Allowed *allowed);

static inline void tightness_add(Tightness *total, Tightness part) {
    *total = (Tightness){total->elements + part.elements, total->tight + part.tight,
                         total->open + part.open};
}
