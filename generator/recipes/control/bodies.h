// The nodes inside a subgraph, drawn so that its outputs fit the operator that owns it.
#pragma once

#include "generator/step.h"

enum { MOST_BODY_OUTPUTS = 6 };

typedef struct {
    Builder *builder;
    Subgraph subgraph;
    Slot *outputs[MOST_BODY_OUTPUTS];
    size_t output_count;
    size_t steady_inputs; // this many at the front declare their shapes in any case
} Body;

Body body_begin(Builder *builder);
Slot *body_input(Body *body, const Allowed *value);

// An input that takes many values of one type and shape. A drawn one stands in for them.
Slot *body_input_like(Body *body, ElementType type, const Shape *shape);

// Adds up to `most` random nodes.
void body_walk(Body *body, int most);

// A new value of the same type and shape, mostly computed from this one and another.
Slot *body_update(Body *body, Slot *value);

// A recent tensor of any type and shape.
Slot *body_any_tensor(Body *body);

// Returns a value, by way of Identity if it comes from outside or is returned already.
void body_output(Body *body, Slot *value);

// Ends the body, and makes it an attribute of the node. Unless `shaped`, its inputs and outputs
// declare no shapes, which they must not where those vary.
void body_end(Body *body, Step *step, const char *name, bool shaped);

// The node `op` on one or two values, with default attributes.
Slot *builder_apply(Builder *builder, const char *op, Slot *first, Slot *second);
Slot *builder_constant(Builder *builder, ElementType type, Number value);

// A sequence as an operand, which is built first if the graph has none.
const Allowed *step_sequence(Step *step, size_t index);
