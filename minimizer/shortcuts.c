#include "minimizer/shortcuts.h"

#include "model/schema.h"
#include "support/text.h"

#include <glib.h>

int missing_zero_point(const Node *node, int start) {
    if (!node->schema || !node->schema->owner || !g_str_has_prefix(node->op, "QLinear"))
        return -1;
    for (int i = start; i < (int)node->schema->inputs.count; i++)
        if (g_str_has_suffix(node->schema->inputs.items[i].name, "zero_point") &&
            !*node_input(node, (size_t)i))
            return i;
    return -1;
}

size_t outputs_with_cache(const Node *node) {
    int past = node->schema ? schema_input_index(node->schema, "past_key") : -1;
    if (past < 0 || !*node_input(node, (size_t)past))
        return 0;
    for (size_t i = 0; i < node->schema->outputs.count; i++)
        if (string_equal(node->schema->outputs.items[i].name, "present_value"))
            return node->outputs.count <= i ? i + 1 : 0;
    return 0;
}

bool is_fed_weight(const Graph *graph, const Node *node, size_t index) {
    const char *name = node_input(node, index);
    return node->schema && node->schema->owner && node->schema->inputs.count &&
           word_is_among(schema_input(node->schema, index)->name, "bias scales zero_points") &&
           value_infos_find(graph->inputs, name) && !graph_initializer(graph, name);
}

bool lacks_hidden_size(const Node *node) {
    return word_is_among(node->op, "GRU LSTM RNN") &&
           !attributes_find(node->attributes, "hidden_size");
}

bool body_output_is_reused(const Node *node, const Graph *body, size_t index, NeedKind *kind) {
    const char *name = body->outputs.items[index].name;
    bool is_input = value_infos_find(body->inputs, name);
    *kind = is_input ? NEED_RETURNS_INPUT : NEED_RETURNS_TWICE;
    // Everyone hands a loop's condition straight on.
    if (node_is(node, "Loop") && !index)
        return false;
    return is_input || value_infos_find(body->outputs, name) != &body->outputs.items[index];
}

Needs shortcut_needs(Arena *arena, const Node *node) {
    Needs needs = {0};
    Need need = {.kind = NEED_LEFT_OUT, .oddness = UNUSUAL, .op = node->op};
    need.detail = missing_zero_point(node, 0) >= 0 ? "zero_point"
                  : outputs_with_cache(node)       ? "present_key"
                  : lacks_hidden_size(node)        ? "hidden_size"
                                                   : NULL;
    if (need.detail)
        needs_add(arena, &needs, need);
    need.detail = NULL;
    FOR_EACH (attribute, node->attributes) {
        const Graph *body =
            attribute->kind == ATTRIBUTE_GRAPH && !attribute->reference ? attribute->graph : NULL;
        for (size_t i = 0; body && i < body->outputs.count; i++)
            if (body_output_is_reused(node, body, i, &need.kind))
                needs_add(arena, &needs, need);
    }
    return needs;
}
