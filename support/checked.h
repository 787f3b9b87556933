// Arithmetic on sizes that come from files, and the small macros that every folder uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each stores the result and is true, unless the result does not fit.
#define checked_add(a, b, result) (!__builtin_add_overflow(a, b, result))
#define checked_multiply(a, b, result) (!__builtin_mul_overflow(a, b, result))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LESSER(a, b) ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))
