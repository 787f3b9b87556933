// What sets a case apart from the plainest of its kind. The minimizer tries to remove each of
// these, so those of a minimal case are what its failure needs.
#pragma once

#include "support/list.h"

// From the one that tells most about a cause to the one that tells least.
typedef enum {
    NEED_MANY_MODELS,
    NEED_EARLIER_MODELS,
    NEED_INFERRED_SHAPE,
    NEED_OPTION,
    NEED_FIRST_RUN,
    NEED_UNRELATED_NODE,
    NEED_PAIRED_OMISSIONS,
    NEED_SECOND_RESULT,
    NEED_RETURNS_INPUT,
    NEED_RETURNS_TWICE,
    NEED_BODY,
    NEED_STORAGE,
    NEED_OUTPUT_TYPE,
    NEED_QUANTIZED_TYPE,
    NEED_PER_AXIS,
    NEED_INPUT_DEFAULT,
    NEED_LEFT_OUT,
    NEED_EMPTY_NAME,
    NEED_EXPANDING_OPERAND,
    NEED_EMPTY_TENSOR,
    NEED_EMPTY_RESULT,
    NEED_NEGATIVE_SCALE,
    NEED_TYPE,
    NEED_SPECIAL_VALUE,
    NEED_SECOND_CONSUMER,
    NEED_FUNCTION,
    NEED_EXPONENT,
    NEED_VARIABLE_OPERAND,
    NEED_VECTOR,
    NEED_ATTRIBUTE,
    NEED_COEFFICIENT,
    NEED_ACTIVATIONS,
    NEED_FED_WEIGHT,
    NEED_OMITTED_OUTPUT,
    NEED_LOW_RANK,
    NEED_GEOMETRY,
    NEED_NEGATIVE_AXIS,
    NEED_DYNAMIC_SHAPE,
    NEED_SIZE,
    NEED_NEGATIVE_INPUTS,
    NEED_OLD_OPSET,
    NEED_KIND_COUNT
} NeedKind;

// How often exporters and quantizers write such a thing.
typedef enum { ORDINARY, UNUSUAL, ODD } Oddness;

typedef struct {
    NeedKind kind;
    Oddness oddness;
    const char *op;     // of the first node that has it, or ""
    const char *detail; // such as a type or an attribute, or ""
} Need;

typedef LIST(Need) Needs; // in the order of their kinds, and then the oddest first

// Adds it in its place, unless one of that kind with that detail is there.
void needs_add(Arena *arena, Needs *needs, Need need);
bool needs_have(Needs needs, NeedKind kind);
// Those of a crash that needs other models before it, perhaps too many to name their operators.
Needs needs_of_sequence(Arena *arena, bool many);

const char *need_kind_name(NeedKind kind);
// For scripts: "empty-tensor", "type:float16".
Names needs_names(Arena *arena, Needs needs);
// For people, to follow "when": "a tensor is empty".
const char *need_phrase(Arena *arena, const Need *need);
