// The one stream that every choice comes from: a seed's, or the bytes that libFuzzer mutates.
#pragma once

#include "support/arena.h"
#include "support/checked.h"

typedef struct {
    Bytes bytes; // used up first
    uint64_t state;
} Choices;

// Each index gives a stream of its own, so that case N is the same however a run is divided.
Choices choices_from_seed(uint64_t seed, uint64_t index);

uint64_t choose_below(Choices *choices, uint64_t bound);
int64_t choose_between(Choices *choices, int64_t least, int64_t most);
bool choose_percent(Choices *choices, int percent);
double choose_real(Choices *choices, double least, double most);

// An index, in proportion to its weight. `count` if all weights are zero.
size_t choose_weighted(Choices *choices, const uint32_t *weights, size_t count);
void choose_shuffle(Choices *choices, void *items, size_t count, size_t size);

// A stream for bulk data, which takes only a few bytes from its parent.
Choices choices_branch(Choices *choices);

// One of the arguments, all of which are evaluated. Repeat one to favour it.
#define CHOOSE(choices, Type, ...) \
    ((Type[]){__VA_ARGS__}[choose_below(choices, COUNT_OF(((Type[]){__VA_ARGS__})))])
