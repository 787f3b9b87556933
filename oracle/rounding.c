#include "oracle/rounding.h"

#include "model/tensor.h"
#include "support/checked.h"

#include <math.h>
#include <string.h>

Number spacing_at(ElementType type, Number value) {
    const TypeFacts *facts = type_facts(type);
    if (type == TYPE_FLOAT64) {
        int exponent = ilogbl(fminl(fabsl(value), DBL_MAX));
        return ldexpl(1, GREATER(exponent, facts->least_exponent) + 1 - facts->precision);
    }
    // The exponent field of a double is the quickest way to the binade.
    double binade = (double)LESSER(DBL_MAX, fabsl(value));
    uint64_t bits = 0;
    memcpy(&bits, &binade, sizeof bits);
    int field = GREATER((int)(bits >> 52), facts->least_exponent + 1023);
    bits = (uint64_t)(field + 1 - facts->precision) << 52;
    memcpy(&binade, &bits, sizeof bits);
    return binade;
}

Number round_to_float(ElementType type, Number value) {
    if (type == TYPE_FLOAT32)
        return (float)value;
    if (type == TYPE_FLOAT64)
        return (double)value;
    if (!isfinite(value))
        return value;
    // Beside this offset, the addition itself rounds to a multiple of the spacing.
    Number offset = spacing_at(type, value) / LDBL_EPSILON;
    Number magnitude = (fabsl(value) + offset) - offset;
    return copysignl(magnitude > type_facts(type)->largest ? INFINITY : magnitude, value);
}

Number wrap_to_integer(ElementType type, Number value) {
    if (type == TYPE_BOOL)
        return value != 0;
    if (!isfinite(value))
        return 0;
    Number magnitude = fabsl(value);
    uint64_t bits = (uint64_t)(magnitude < 0x1p64L ? magnitude : fmodl(magnitude, 0x1p64L));
    bits = value < 0 ? -bits : bits;
    return number_from_bits(type, bits & (UINT64_MAX >> (64 - type_facts(type)->bits)));
}

Number round_to_type(ElementType type, Number value) {
    if (!type_is_float(type))
        return wrap_to_integer(type, value);
    const TypeFacts *facts = type_facts(type);
    Number rounded = round_to_float(type, value);
    if (facts->has_infinity)
        return rounded;
    if (isnan(rounded))
        return facts->has_nan ? rounded : 0;
    return fminl(fmaxl(rounded, facts->lowest), facts->largest);
}
