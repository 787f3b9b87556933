// What is known of a backend that it does not tell itself: a built-in adapter's knowledge.yaml, and
// the file that its option `knowledge` names. docs/backends.md has the format.
#pragma once

#include "backends/demands.h"
#include "backends/spec.h"

// Words that state a limit, and the form of the models of which they are true. A part that is
// empty asks for nothing, and one that is a list asks for any of its items.
typedef struct {
    const char *pattern; // a shell glob, in which {operator} is that of the node
    // Of one and the same node.
    Names operators, attributes;
    uint64_t computed; // as in Use
    // Of the model.
    TypeSet types;
    int oldest_opset, newest_opset;
    bool open_extent;
} Refusal;

typedef struct {
    Names operators; // none listed means all
    Names missing_operators;
    TypeSet types, narrowed;
    int oldest_opset, newest_opset; // 0 if they are not known
    LIST(Refusal) refusals;
    Names wrappers; // regular expressions for the parts of a message that tell nothing
} Knowledge;

// The user's lists replace the built-in ones, but refusals and wrappers add to them.
MUST_CHECK bool knowledge_load(Arena *arena, const Spec *spec, Knowledge *knowledge, Error *error);

bool knowledge_has_operator(const Knowledge *knowledge, const char *op);
bool knowledge_refuses(const Knowledge *knowledge, const char *message, const Demands *demands);
const char *knowledge_unwrap(Arena *arena, const Knowledge *knowledge, const char *message);
