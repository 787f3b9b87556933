// What the generator is to make, and how often.
#pragma once

#include "generator/motif.h"
#include "model/schema.h"
#include "oracle/evaluation.h"

enum { USUAL_NODES = 10, USUAL_OPEN_PERCENT = 4, USUAL_LARGE_PERCENT = 9 };

// Whether the backend under test is known to have no kernel for this node, with these values.
typedef bool LacksKernel(void *context, const Node *node, const Scope *values, int opset);

// Whether to back out of a valid node.
typedef bool Avoids(void *context, Arena *arena, const Node *node, const Scope *values);

typedef struct {
    const Profile *profile;
    size_t nodes; // Constant aside
    int oldest_opset, newest_opset;
    TypeSet types;
    int open_percent; // of cases that may go where the specification leaves results open
    uint32_t weights[MAX_OPERATORS];   // by op_index; zero rules an operator out
    uint32_t type_weights[TYPE_COUNT]; // as the main float type of a case; TYPE_UNDEFINED is none
    int large_percent;                 // of cases that have one large extent
    Names operators;                   // by op_index too
    Terms *draws;                      // and so are these, for operators that are defined as data
    Motifs motifs;
    uint32_t *motif_weights;
    Names variations;          // the backend's; see Capabilities
    Motifs recent[2];          // cut from cases that reached new code
    bool motifs_first;         // nearly every case has one
    LacksKernel *lacks_kernel; // may be NULL
    void *context;
    Avoids *avoids; // may be NULL
    void *avoids_context;
} Aim;

// Everything that the generator can make, with the built-in motifs and those in `motif_files`.
MUST_CHECK bool aim_create(Arena *arena, const Profile *profile, Names motif_files, Aim *aim,
                           Error *error);

// Sets `draws` anew, as is needed once another domain file has been loaded.
MUST_CHECK bool draws_parse(Arena *arena, Aim *aim, Error *error);

// Rules out all operators but these, unless there are none.
void aim_narrow(Aim *aim, Names ops);
// Rules out the operators of all domains but these and the standard one.
void aim_keep_domains(Aim *aim, Names owners);
