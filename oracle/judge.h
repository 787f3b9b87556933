// Judges what a backend returned: against the allowed sets, or against other concrete values.
#pragma once

#include "model/symptom.h"
#include "oracle/allowed.h"

enum { SHOWN_ELEMENTS = 4 };

typedef struct {
    Symptom symptom; // SYMPTOM_NONE if all is well
    // The tensors that differ, or the containers if those differ in kind or length.
    const Allowed *allowed;
    const Value *actual, *expected;
    size_t wrong_count;
    size_t wrong[SHOWN_ELEMENTS]; // the first few
} Mismatch;

bool cell_allows(Cell cell, const Tensor *actual, size_t index, bool zero_sign_counts);

// A value that the oracle does not know, or whose shape is in doubt, allows anything.
Mismatch judge_value(const Allowed *allowed, const Value *actual);

typedef enum { ALL_ELEMENTS, DEFINED_ELEMENTS, OPEN_ELEMENTS } Selection;

// Compares within a tolerance, with NaN as one class. `allowed` tells which elements are open, and
// may be NULL if none is known to be. Random elements are never among the open ones.
Mismatch compare_values(const Value *expected, const Value *actual, Allowance tolerance,
                        const Allowed *allowed, Selection selection);

// SYMPTOM_NONE if they have the same type and shape.
Symptom values_differ_in_form(const Value *a, const Value *b);

// The rule that makes a mismatch against the allowed sets a fault.
const Rule *mismatch_rule(const Mismatch *mismatch);

// "-2.5", "0.1 to 0.10000002 or nan", "anything".
const char *describe_cell(Arena *arena, ElementType type, Cell cell);
