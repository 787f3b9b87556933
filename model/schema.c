#include "model/schema.h"

#include "support/checked.h"

#include <string.h>

extern const int IR_VERSIONS[];

const Schema *schema_find(const char *op, int opset) {
    size_t low = 0, high = SCHEMA_COUNT;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = strcmp(SCHEMAS[middle].op, op);
        if (order < 0 || (order == 0 && SCHEMAS[middle].version <= opset))
            low = middle + 1;
        else
            high = middle;
    }
    return low && string_equal(SCHEMAS[low - 1].op, op) ? &SCHEMAS[low - 1] : NULL;
}

Names schema_operator_names(Arena *arena) {
    Names names = {0};
    for (size_t i = 0; i < SCHEMA_COUNT; i++)
        if ((size_t)SCHEMAS[i].op_index == names.count)
            LIST_PUSH(arena, names, SCHEMAS[i].op);
    return names;
}

const AttributeSchema *schema_attribute(const Schema *schema, const char *name) {
    FOR_EACH (declared, schema->attributes)
        if (string_equal(declared->attribute.name, name))
            return declared;
    return NULL;
}

const Parameter *schema_input(const Schema *schema, size_t index) {
    return &schema->inputs.items[LESSER(index, schema->inputs.count - 1)];
}

const Parameter *schema_output(const Schema *schema, size_t index) {
    return &schema->outputs.items[LESSER(index, schema->outputs.count - 1)];
}

int schema_input_index(const Schema *schema, const char *name) {
    for (size_t i = 0; i < schema->inputs.count; i++)
        if (string_equal(schema->inputs.items[i].name, name))
            return (int)i;
    return -1;
}

int ir_version_for_opset(int opset) { return IR_VERSIONS[LESSER(opset, NEWEST_OPSET)]; }

static bool check_attributes(const Node *node, Error *error) {
    FOR_EACH (attribute, node->attributes) {
        const AttributeSchema *declared = schema_attribute(node->schema, attribute->name);
        // Names that start with two underscores are reserved for tools.
        if (!declared && strncmp(attribute->name, "__", 2) != 0)
            return FAIL(error, "version %d has no attribute '%s'", node->schema->version,
                        attribute->name);
        if (declared && declared->attribute.kind != attribute->kind)
            return FAIL(error, "attribute '%s' has the wrong type", attribute->name);
    }
    FOR_EACH (declared, node->schema->attributes)
        if (declared->required && !attributes_find(node->attributes, declared->attribute.name))
            return FAIL(error, "attribute '%s' is missing", declared->attribute.name);
    return true;
}

bool schema_check_node(const Node *node, Error *error) {
    const Schema *schema = node->schema;
    if (node->inputs.count < schema->least_inputs || node->inputs.count > schema->most_inputs)
        return FAIL(error, "version %d cannot take %zu inputs", schema->version,
                    node->inputs.count);
    if (node->outputs.count < schema->least_outputs || node->outputs.count > schema->most_outputs)
        return FAIL(error, "version %d cannot give %zu outputs", schema->version,
                    node->outputs.count);
    for (size_t i = 0; i < node->inputs.count; i++)
        if (!*node->inputs.items[i] && schema_input(schema, i)->arity != ARITY_OPTIONAL)
            return FAIL(error, "input '%s' is missing", schema_input(schema, i)->name);
    return check_attributes(node, error);
}
