// The state of one run of the oracle: its values, its budget, and what it has met so far.
#pragma once

#include "oracle/allowed.h"

// Elementary steps that one evaluation may take, which is about a minute's work.
#define DEFAULT_WORK ((size_t)4e9)

typedef enum {
    NODE_DONE,
    NODE_INVALID, // the specification gives these inputs no result
    NODE_BEYOND,  // the oracle lacks the operator, or the time or memory for it
} NodeStatus;

// The names that a graph can see.
typedef struct Scope {
    NameMap values;
    const struct Scope *outer;
    const Function *function; // in a function's body: that function, and the node that called it
    const Node *caller;
} Scope;

typedef struct Plain Plain;

// One run of a node, in any graph or function.
typedef struct {
    const Node *node;
    bool excused; // by itself, and not by a node inside it
    const Allowed **outputs;
} Visit;
typedef LIST(Visit) Visits;

typedef struct {
    Arena *arena;
    const Profile *profile;
    const Model *model; // for its functions; may be NULL
    int opset;          // of the default domain; 0 if it is not known
    const char *owner;  // the first other domain that a node was of
    size_t work_left, bytes_left;
    double deadline; // by wall_seconds; if it is set, an interrupt ends the run too
    Plain *plain;    // set if values are nominal only; see manner.h
    int depth;
    const Rule *excuse; // the first under which some node may be refused with a clean error
    bool unsteady;      // some node has read or made a value that is so
    bool random;        // two runs may differ
    NodeStatus status;  // of the first node that failed; its outputs, and all after, are unknown
    bool exhausted;     // it gave up for want of time or memory, so a runtime may take long too
    bool past_limit;    // a tensor or a loop is too large for anything to run
    bool flawed;        // the failure is a fault of the model, whatever a runtime makes of it
    bool has_invalid_dead_code; // a subgraph that did not run would be invalid, at any depth
    const ValueInfo *stale;     // the first false annotation inside a subgraph or function
    Visits *visits;             // if set, gets each node that has run
    Error problem;
    Scope scope;
    LIST(const Allowed *) outputs;
} Evaluation;

Evaluation *evaluation_create(Arena *arena, const Profile *profile, const Model *model);

void evaluation_limit(Evaluation *evaluation, Budget budget);

const Allowed *scope_find(const Scope *scope, const char *name);
