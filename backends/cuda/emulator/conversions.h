// PTX's cvt instructions, where a cast in C does something else.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// cvt.rzi, to 32 or 64 bits.
uint64_t emulate_cut(double value, bool from_float32, int bits, bool is_signed);

float emulate_from_float16(uint16_t code);
// Both round to the nearest, and a tie to even.
uint16_t emulate_to_float16(float value);
uint16_t emulate_to_bfloat16(float value);
