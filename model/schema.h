// Each version of each operator in the default domain. The table comes from the onnx package at
// build time; see model/write_schemas.py.
#pragma once

#include "model/graph.h"

typedef struct {
    TypeSet tensors, sequences, optional_tensors, optional_sequences;
} TypeConstraint;

typedef enum { ARITY_SINGLE, ARITY_OPTIONAL, ARITY_VARIADIC } Arity;

enum { MAX_CONSTRAINTS = 12 };

typedef struct {
    const char *name;
    Arity arity;
    bool homogeneous; // of a variadic parameter: all have one type
    int constraint;   // parameters with the same constraint have the same type
} Parameter;

typedef struct {
    Attribute attribute; // its name, kind and default
    bool has_default, required;
} AttributeSchema;

struct Schema {
    const char *op;
    int op_index; // below SCHEMA_OPERATOR_COUNT, in the order of names
    int version;  // the opset that brought this version in
    bool deprecated;
    size_t least_inputs, most_inputs, least_outputs, most_outputs;
    struct {
        const Parameter *items;
        size_t count;
    } inputs, outputs;
    struct {
        const AttributeSchema *items;
        size_t count;
    } attributes;
    const TypeConstraint *constraints;
};

enum { MAX_OPERATORS = 256, OLDEST_OPSET = 7 };

extern const Schema SCHEMAS[]; // by name, then by version
extern const size_t SCHEMA_COUNT;
extern const int SCHEMA_OPERATOR_COUNT, NEWEST_OPSET;

// The version in force at an opset, or NULL.
const Schema *schema_find(const char *op, int opset);
Names schema_operator_names(Arena *arena);
const AttributeSchema *schema_attribute(const Schema *schema, const char *name);

// The parameter that takes the input or output at a position; the last one may take many.
const Parameter *schema_input(const Schema *schema, size_t index);
const Parameter *schema_output(const Schema *schema, size_t index);
int schema_input_index(const Schema *schema, const char *name); // -1 if there is none

// The IR version that was released with an opset.
int ir_version_for_opset(int opset);

// Checks the number of inputs and outputs, and the names and kinds of attributes.
MUST_CHECK bool schema_check_node(const Node *node, Error *error);
