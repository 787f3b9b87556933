// Numbers, types and graphs as short text for people. Names from a model come out printable.
#pragma once

#include "model/feeds.h"

// The shortest decimal that reads back as the same value of the type.
const char *describe_number(Arena *arena, ElementType type, Number value);
const char *describe_text(Arena *arena, Bytes text);
const char *describe_element(Arena *arena, const Tensor *tensor, size_t index);
const char *describe_shape(Arena *arena, const Shape *shape);                  // [2,3]
const char *describe_position(Arena *arena, const Shape *shape, size_t index); // [1,2]
const char *describe_type(Arena *arena, const ValueType *type);                // float32[N,3]
const char *describe_type_of(Arena *arena, const Value *value);                // float32[2,3]
const char *describe_value(Arena *arena, const Value *value);                  // int8[2] {-1, 5}
const char *describe_node(Arena *arena, const Node *node); // y = Flatten<axis=1>(x)

// A line for each input, constant and node, with the middle left out beyond `most_lines`.
Names describe_graph(Arena *arena, const Graph *graph, Feeds feeds, size_t most_lines);
// The position of an element or, if the tensor is in a map among the outputs, its key.
const char *describe_place(Arena *arena, Values outputs, const Tensor *tensor, size_t index);
