// A case with one data set, being changed.
#pragma once

#include "model/case.h"
#include "model/schedule.h"

typedef struct {
    Arena *arena;
    Model model;
    Feeds feeds;
} Draft;

// A tensor that the main graph is given: a feed, an initializer or the value of a Constant.
typedef struct {
    const char *name;
    const Tensor **tensor;
    bool constant;
} Leaf;

typedef LIST(Leaf) Leaves;

Draft draft_of(Arena *arena, const Case *test_case, size_t set);

// Drops what no output needs, and declares each input as what it is fed.
Case draft_finish(Draft *draft);

// Copies of one case list their leaves in the same order. They are valid until a leaf is added.
Leaves draft_leaves(Draft *draft);

void draft_add_leaf(Draft *draft, const char *name, Value value, bool constant);

// Turns an input into an initializer with the value that it is fed. False if it is no such input.
bool draft_make_constant(Draft *draft, const char *name);

// Keeps nodes [from, to) and the constants that they need. What they read from earlier nodes
// becomes an input, which `values` maps to a Value, and what later nodes read becomes an output
// without a type. False if a value is missing or nothing would be returned.
MUST_CHECK bool draft_slice(Draft *draft, size_t from, size_t to, const NameMap *values);
