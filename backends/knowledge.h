// What is known of a backend that it does not tell itself: a built-in adapter's knowledge.yaml, and
// the file that its option `knowledge` names. docs/backends.md has the format.
#pragma once

#include "backends/spec.h"

typedef struct {
    const char *pattern; // a shell glob
    Names operators;     // the model must have one of them, unless there are none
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
// `operators` are those of the model.
bool knowledge_refuses(const Knowledge *knowledge, const char *message, Names operators);
const char *knowledge_unwrap(Arena *arena, const Knowledge *knowledge, const char *message);
