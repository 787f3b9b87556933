// The machine's processor, as far as it decides which kernels a runtime takes.
#pragma once

#include "support/arena.h"

// Its name and then its instruction sets, as in "AMD EPYC: avx avx2".
const char *processor_describe(Arena *arena);

// Whether two such texts name the same instruction sets. One that is empty is like any.
bool processors_are_alike(const char *first, const char *second);
