// A hash table from the elements of a list to their places. Of equal keys the last counts.
#pragma once

#include "backends/cpu/operators/ml/lists.h"

typedef struct {
    Tensor keys;
    bool by_bits; // otherwise all NaNs are one key, and so are both zeros
    size_t mask;
    size_t slots[]; // each is a place plus one, or zero
} Dictionary;

#define NO_PLACE SIZE_MAX

// It becomes the memo.
MUST_CHECK const Dictionary *cpu_dictionary_create(Job *job, const Tensor *keys, bool by_bits);

// The tensor must have the type of the keys.
size_t cpu_dictionary_find(const Dictionary *dictionary, const Tensor *tensor, size_t index);
