// How a plain run (see plain.h) computes, and the random numbers that disturb a twin.
#pragma once

#include "oracle/evaluation.h"

// Where a twin leaves the exact result. Errors elsewhere could step off the place that is to show.
typedef enum {
    DEPARTS_EVERYWHERE,
    DEPARTS_TO_NAN,    // wherever that is allowed, as for 0/0 or in an open element
    DEPARTS_TO_FINITE, // wherever it saturates
} Departure;

typedef struct {
    double loudness; // the twin's errors in units of a careful runtime's; 0 for the exact run
    uint64_t seed;
    int side;     // if not 0, the sign of all errors, as those of a shared step have
    bool uniform; // equal results get equal errors, as they do in a runtime
    Departure departure;
    bool saturates;    // what overflows stays finite, as in a runtime that keeps it in a wider type
    bool careless;     // the errors are all that the profile allows
    size_t least_bulk; // the elements that an operand needs for a bulk kernel to be used
    bool keeps_all;    // otherwise only outputs and small values keep their elements
    // If set, is shown each value that the main graph computes, and no output keeps its elements.
    void (*visit)(void *context, const char *name, const Allowed *value);
    void *context;
    struct Rounder *rounder; // if set, nodes read values as a narrower type holds them
} Manner;

// One node's results, held against those that a backend gave.
typedef struct {
    const NameMap *values; // the backend's Values, for the node's inputs and outputs
    bool suspect; // some element is further off than a careful runtime's, or too far to tell
    double largest;
} Screening;

struct Plain {
    Manner manner;
    Screening *screening; // may be NULL
    bool near_overflow;   // the product of two values that cells gave could overflow
    bool overflowed;      // a twin took a finite result for an infinite one, or the reverse
    const Rule *opened;   // set if a node inside the one in hand has given an open value
    uint64_t state;
    const double *draws;
    size_t places; // in `draws`, at which a block may start
    struct Holdings *holdings;
};

// Whether all that the node gives is drawn at random. A plain run draws the same values each time,
// and keeps them.
bool node_draws(const Node *node);

// Fills the table for blocks of so many draws.
void plain_prepare_draws(Arena *arena, Plain *plain, size_t places, size_t block);

// For kernels: a block of random numbers from -1 to 1, and a coin.
const double *plain_draws(Plain *plain);
bool plain_toss(Plain *plain);
