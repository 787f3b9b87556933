// Runs of neighbouring nodes as cases of their own, fed with the values that they had in the whole.
#pragma once

#include "oracle/interpreter.h"

typedef struct {
    const Model *model;
    Nodes nodes;          // without Constant, and with other constants just before their readers
    const Names *endings; // for each node, the values that no later one reads
    NameMap values;       // Values: of the inputs and constants, and whichever others the user adds
    NameMap constants, producers, last_readers;
} Excerpts;

Excerpts excerpts_of(Arena *arena, const Profile *profile, const Case *test_case, size_t set);

// Nodes [from, to). It returns every value, or else those that are needed later. `evaluation`, of
// the whole, gives the outputs their types. False if a value is missing, or nothing is returned.
MUST_CHECK bool excerpt_case(Arena *arena, const Excerpts *excerpts, size_t from, size_t to,
                             bool returns_all, const Evaluation *evaluation, Case *excerpt);
