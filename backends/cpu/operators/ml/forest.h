// The trees of an ensemble, read once from either layout of attributes, and checked.
#pragma once

#include "backends/cpu/operators/ml/lists.h"

// Numbered as TreeEnsemble has them.
typedef enum {
    TEST_AT_MOST,
    TEST_BELOW,
    TEST_AT_LEAST,
    TEST_ABOVE,
    TEST_EQUAL,
    TEST_UNEQUAL,
    TEST_MEMBER,
    TEST_NONE, // of a leaf
} TestKind;

typedef enum { AGGREGATE_AVERAGE, AGGREGATE_SUM, AGGREGATE_MIN, AGGREGATE_MAX } Aggregate;

// All that a plain forest needs of a node. A leaf leads to itself.
typedef struct {
    float threshold;
    uint32_t feature;
    uint32_t next[2]; // if the test fails, and if it holds
} Fork;

typedef struct {
    TestKind kind;
    bool holds_for_nan;
    double threshold;
    size_t first_member; // of a set that ends with NaN or with the list
} Test;

typedef struct {
    size_t target;
    double weight;
} Vote;

typedef struct {
    Aggregate aggregate;
    size_t nodes, trees, targets;
    size_t features; // that an input must have
    bool is_plain;   // each test is TEST_AT_MOST a float32, and fails for NaN
    bool has_one_target, has_negative_weight;
    uint32_t *roots;
    Fork *forks;
    Test *tests;
    Tensor members;
    uint32_t *first_votes; // for each node, and one more
    Vote *votes;
} Forest;

// It takes the memo if there is one.
MUST_CHECK const Forest *cpu_forest_of(Job *job, size_t targets);
