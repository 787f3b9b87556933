// What the numerical tests share: profiles, seeded values and sets, and checks on a cell.
#pragma once

#include "oracle/cell.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

// These need the standard headers above.
#include <cmocka.h>
#include <mpfr.h>

enum { DEFAULT_PROFILE, STRICT_PROFILE, PROFILE_COUNT };

// The state of each test in a group.
typedef struct {
    Arena *arena;
    const Profile *profiles[PROFILE_COUNT];
    GRand *random;
} Sampler;

int sampler_set_up(void **state);
int sampler_tear_down(void **state);

#define SAMPLED_TEST(test) cmocka_unit_test_setup_teardown(test, sampler_set_up, sampler_tear_down)

int draw_below(Sampler *sampler, int limit);
uint64_t draw_bits(Sampler *sampler);

// That of a float type of 16 bits or more, under either profile.
const Arithmetic *draw_float_arithmetic(Sampler *sampler);
const Arithmetic *draw_integer_arithmetic(Sampler *sampler);

// A value of the type: ordinary, extreme or special, but not NaN.
Number draw_value(Sampler *sampler, ElementType type);

// A point or a range, which for floats may also hold NaN, or only NaN.
Cell draw_cell(Sampler *sampler, const Arithmetic *math);

// A value of the type that is in the set.
Number draw_member(Sampler *sampler, const Arithmetic *math, Cell cell);

// Zero for a subnormal, if the profile allows that.
Number flushed(const Arithmetic *math, Number value);

bool cell_holds(Cell cell, Number value);

// Whether the set holds an exact result as a runtime may keep it: in its type, flushed, or wider.
bool cell_holds_rounded(const Arithmetic *math, Cell cell, Number exact);

const char *show_cell(Sampler *sampler, Cell cell);
