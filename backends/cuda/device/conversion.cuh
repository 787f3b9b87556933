// Elements in memory, and conversions between formats.
#pragma once

DEVICE Scalar of_whole(int64_t value) {
    Scalar scalar;
    scalar.whole = value;
    return scalar;
}
DEVICE Scalar of_wide(double value) {
    Scalar scalar;
    scalar.wide = value;
    return scalar;
}
DEVICE Scalar of_real(float value) {
    Scalar scalar = {0};
    scalar.real = value;
    return scalar;
}

DEVICE bool is_float(Format format) { return format.kind >= KIND_REAL; }
DEVICE bool is_narrow(Format format) { return format.kind == KIND_REAL && format.bits < 32; }
DEVICE bool is_uint64(Format format) { return format.kind == KIND_UNSIGNED && format.bits == 64; }

DEVICE int64_t wrapped(Format format, uint64_t value) {
    int spare = 64 - format.bits;
    if (format.kind == KIND_BOOL)
        return value != 0;
    return format.kind == KIND_SIGNED ? (int64_t)(value << spare) >> spare
                                      : (int64_t)(value << spare >> spare);
}

// The greatest code of a finite magnitude.
DEVICE uint32_t top_code(Format format) {
    uint32_t ones = (1U << (format.bits - 1)) - 1;
    return format.has_infinity ? ones - (1U << (format.precision - 1))
                               : ones - (format.has_nan && format.has_negative_zero);
}

OUT_OF_LINE float decode_any(Format format, uint32_t code) {
    if (format.precision == 1)
        return code == 0xff ? NAN : ldexpf(1, (int)code - 127);
    uint32_t sign = 1U << (format.bits - 1), size = code & (sign - 1),
             hidden = 1U << (format.precision - 1);
    if (code == sign && !format.has_negative_zero)
        return NAN;
    float value = size == top_code(format) + 1 && format.has_infinity ? INFINITY : NAN;
    int unit = format.least_exponent - format.precision + 1;
    if (size <= top_code(format))
        value = size < hidden
                    ? ldexpf((float)size, unit)
                    : ldexpf((float)(size % hidden + hidden), unit + (int)(size / hidden) - 1);
    return code & sign ? -value : value;
}

DEVICE uint32_t encode_power(double value, Saturation saturation, PowerRounding rounding) {
    int exponent = 0;
    double size = fabs(value), fraction = frexp(size, &exponent);
    if (isnan(value) || size < 0x1p-127 || size > 0x1p127)
        return isnan(value) || !saturation ? 0xff : size < 1 ? 0 : 0xfe;
    return (uint32_t)(exponent + 126 +
                      (rounding == ROUND_UP ? fraction > 0.5
                                            : rounding == ROUND_NEAREST && fraction >= 0.75));
}

OUT_OF_LINE uint32_t encode_any(Format format, double value, Saturation saturation,
                                PowerRounding rounding) {
    if (format.precision == 1)
        return encode_power(value, saturation, rounding);
    uint32_t sign_bit = 1U << (format.bits - 1), sign = signbit(value) ? sign_bit : 0,
             top = top_code(format);
    uint32_t not_a_number =
        format.has_nan && format.has_negative_zero ? sign | (sign_bit - 1) : sign_bit;
    if (isnan(value))
        return not_a_number;
    int exponent = 0;
    frexp(fmin(fabs(value), 0x1p200), &exponent);
    int binade = value != 0 && exponent - 1 > format.least_exponent
                     ? exponent - 1 - format.least_exponent
                     : 0;
    double units = rint(
        ldexp(fmin(fabs(value), 0x1p200), format.precision - 1 - binade - format.least_exponent));
    uint32_t size = ((uint32_t)binade << (format.precision - 1)) + (uint32_t)units;
    if (size <= top)
        return size || format.has_negative_zero ? sign | size : 0;
    if (saturation > (isinf(value) ? SATURATE_FINITE : SATURATE_NOTHING) || !format.has_nan)
        return sign | top;
    return format.has_infinity ? sign | (top + 1) : not_a_number;
}

DEVICE bool is_float16(Format format) { return format.precision == 11; }

// The 16-bit floats have instructions of their own.
DEVICE float decode(Format format, uint32_t code) {
    if (format.bits != 16)
        return decode_any(format, code);
    Bits32 widened = {code << 16};
    return is_float16(format) ? from_float16((uint16_t)code) : widened.real;
}

DEVICE uint32_t encode(Format format, float value) {
    if (format.bits != 16)
        return encode_any(format, value, SATURATE_NOTHING, ROUND_DOWN);
    return is_float16(format) ? to_float16(value) : to_bfloat16(value);
}

DEVICE uint64_t load_bits(int bits, const char *data, int64_t at) {
    return bits == 64   ? ((const uint64_t *)data)[at]
           : bits == 32 ? ((const uint32_t *)data)[at]
           : bits == 16 ? ((const uint16_t *)data)[at]
                        : ((const uint8_t *)data)[at];
}

DEVICE void store_bits(int bits, char *data, int64_t at, uint64_t code) {
    if (bits == 64)
        ((uint64_t *)data)[at] = code;
    else if (bits == 32)
        ((uint32_t *)data)[at] = (uint32_t)code;
    else if (bits == 16)
        ((uint16_t *)data)[at] = (uint16_t)code;
    else
        ((uint8_t *)data)[at] = (uint8_t)(code & ((1U << bits) - 1));
}

DEVICE Scalar load(Format format, const char *data, int64_t at) {
    uint64_t code = load_bits(format.bits, data, at);
    if (is_narrow(format))
        return of_real(decode(format, (uint32_t)code));
    return of_whole(is_float(format) ? (int64_t)code : wrapped(format, code));
}

DEVICE void store(Format format, char *data, int64_t at, Scalar value) {
    store_bits(format.bits, data, at,
               is_narrow(format) ? encode(format, value.real) : (uint64_t)value.whole);
}

// What a C cast compiles to: it saturates at 32 or 64 bits, and a narrower type keeps the low bits.
DEVICE uint64_t truncated(Format from, Format to, Scalar value) {
    bool wide = from.kind == KIND_WIDE;
    if (to.bits == 64 && to.kind == KIND_SIGNED)
        return (uint64_t)(wide ? __double2ll_rz(value.wide) : __float2ll_rz(value.real));
    if (to.bits == 64)
        return wide ? __double2ull_rz(value.wide) : __float2ull_rz(value.real);
    if (to.kind == KIND_SIGNED)
        return (uint64_t)(wide ? __double2int_rz(value.wide) : __float2int_rz(value.real));
    return wide ? __double2uint_rz(value.wide) : __float2uint_rz(value.real);
}

DEVICE Scalar convert(Format from, Format to, Scalar value, Saturation saturation,
                      PowerRounding rounding) {
    if (!is_float(from) && !is_float(to))
        return of_whole(wrapped(to, (uint64_t)value.whole));
    if (!is_float(from) && to.bits == 32)
        return of_real(is_uint64(from) ? (float)(uint64_t)value.whole : (float)value.whole);
    double exact = from.kind == KIND_WIDE   ? value.wide
                   : from.kind == KIND_REAL ? value.real
                   : is_uint64(from)        ? (double)(uint64_t)value.whole
                                            : (double)value.whole;
    if (!is_float(to))
        return of_whole(to.kind == KIND_BOOL ? exact != 0
                                             : wrapped(to, truncated(from, to, value)));
    if (is_narrow(to))
        return of_real(decode(to, from.kind == KIND_REAL && to.bits == 16
                                      ? encode(to, value.real)
                                      : encode_any(to, exact, saturation, rounding)));
    return to.kind == KIND_WIDE ? of_wide(exact) : of_real((float)exact);
}
