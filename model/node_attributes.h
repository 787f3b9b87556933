// The attributes of a node, with the defaults of its schema.
#pragma once

#include "model/graph.h"

// The node's own attribute, else its schema's default, else NULL.
const Attribute *node_attribute(const Node *node, const char *name);

// Where there is no such attribute, these give zero, "" and empty lists.
int64_t node_int(const Node *node, const char *name);
float node_float(const Node *node, const char *name);
const char *node_string(const Node *node, const char *name);
Integers node_ints(const Node *node, const char *name);
Floats node_floats(const Node *node, const char *name);
Texts node_strings(const Node *node, const char *name);
