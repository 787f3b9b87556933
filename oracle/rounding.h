// From any number to the values that an element type holds.
#pragma once

#include "model/element_type.h"

// The distance between neighbouring values of a float type, at the magnitude of `value`.
Number spacing_at(ElementType type, Number value);

// To nearest-even in a float type's precision. Beyond the type's range this gives infinity, even
// for a type that has none.
Number round_to_float(ElementType type, Number value);

// Cuts toward zero and keeps the low bits. NaN and infinity give zero.
Number wrap_to_integer(ElementType type, Number value);

// The one of the two that suits the type. Without infinity, a float type saturates.
Number round_to_type(ElementType type, Number value);
