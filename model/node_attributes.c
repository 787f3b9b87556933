#include "model/node_attributes.h"

#include "model/schema.h"

const Attribute *node_attribute(const Node *node, const char *name) {
    const Attribute *own = attributes_find(node->attributes, name);
    if (own || !node->schema)
        return own;
    const AttributeSchema *declared = schema_attribute(node->schema, name);
    return declared && declared->has_default ? &declared->attribute : NULL;
}

static const Attribute *attribute_of_kind(const Node *node, const char *name, AttributeKind kind) {
    static const Attribute EMPTY;
    const Attribute *attribute = node_attribute(node, name);
    return attribute && attribute->kind == kind ? attribute : &EMPTY;
}

int64_t node_int(const Node *node, const char *name) {
    return attribute_of_kind(node, name, ATTRIBUTE_INT)->integer;
}

float node_float(const Node *node, const char *name) {
    return attribute_of_kind(node, name, ATTRIBUTE_FLOAT)->real;
}

const char *node_string(const Node *node, const char *name) {
    const uint8_t *text = attribute_of_kind(node, name, ATTRIBUTE_STRING)->text.data;
    return text ? (const char *)text : "";
}

Integers node_ints(const Node *node, const char *name) {
    return attribute_of_kind(node, name, ATTRIBUTE_INTS)->integers;
}

Floats node_floats(const Node *node, const char *name) {
    return attribute_of_kind(node, name, ATTRIBUTE_FLOATS)->reals;
}

Texts node_strings(const Node *node, const char *name) {
    return attribute_of_kind(node, name, ATTRIBUTE_STRINGS)->texts;
}
