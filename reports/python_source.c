#include "reports/python_source.h"

#include "model/describe.h"
#include "model/map.h"
#include "model/schema.h"

#include <math.h>
#include <string.h>

enum { MOST_ELEMENTS = 256, MOST_NODES = 40 };

typedef struct {
    Arena *arena;
    bool spellable;
} Writer;

static const char *python_bytes(Arena *arena, Bytes bytes) {
    Buffer literal = {.arena = arena};
    bool ascii = true;
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        ascii &= byte < 0x80;
        buffer_format(&literal,
                      byte < ' ' || byte > '~' || byte == '"' || byte == '\\' || byte == '`'
                          ? "\\x%02x"
                          : "%c",
                      byte);
    }
    return arena_format(arena, ascii ? "\"%s\"" : "b\"%s\".decode(errors=\"replace\")",
                        buffer_text(&literal));
}

const char *python_string(Arena *arena, const char *text) {
    return python_bytes(arena, bytes_of_string(text));
}

const char *python_number(Arena *arena, ElementType type, Number value) {
    if (type == TYPE_BOOL)
        return value != 0 ? "True" : "False";
    if (!isfinite(value))
        return isnan(value) ? "np.nan" : value < 0 ? "-np.inf" : "np.inf";
    // The shortest decimal of the least such value would be rounded up to the next.
    if (type == TYPE_FLOAT8E8M0 && value > 0)
        return arena_format(arena, "2.0**%d", ilogbl(value));
    return value == 0 && signbit(value) && type_is_float(type)
               ? "-0.0"
               : describe_number(arena, type, value);
}

static const char *list_of(Arena *arena, Names items) {
    return arena_format(arena, "[%s]", names_join(arena, items, ", "));
}

static const char *python_tensor(Arena *arena, const Tensor *tensor) {
    Names items = {0};
    for (size_t i = 0; i < tensor->count; i++)
        LIST_PUSH(arena, items,
                  tensor->type == TYPE_STRING
                      ? python_bytes(arena, tensor_texts(tensor)[i])
                      : python_number(arena, tensor->type, tensor_get(tensor, i)));
    const char *dtype =
        tensor->type >= TYPE_BFLOAT16 ? arena_format(arena, "h.tensor_dtype_to_np_dtype(T.%s)",
                                                     type_facts(tensor->type)->onnx_name)
        : tensor->type == TYPE_STRING ? "object"
        : tensor->type == TYPE_BOOL   ? "bool"
                                      : arena_format(arena, "np.%s", type_name(tensor->type));
    const char *array = arena_format(
        arena, "np.array(%s, %s)",
        tensor->shape.rank ? list_of(arena, items) : names_join(arena, items, ""), dtype);
    return tensor->shape.rank < 2 ? array
                                  : arena_format(arena, "%s.reshape(%s)", array,
                                                 describe_shape(arena, &tensor->shape));
}

const char *python_value(Arena *arena, const Value *value) {
    if (value->kind == VALUE_TENSOR)
        return python_tensor(arena, value->tensor);
    if (value->kind == VALUE_MAP)
        return arena_format(arena, "dict(zip(%s.tolist(), %s.tolist()))",
                            python_tensor(arena, map_keys(value)),
                            python_tensor(arena, map_values(value)));
    Names items = {0};
    FOR_EACH (item, value->items)
        LIST_PUSH(arena, items, python_value(arena, item));
    return value->kind == VALUE_SEQUENCE ? list_of(arena, items)
           : items.count                 ? items.items[0]
                                         : "None";
}

bool python_can_spell(const Value *value) {
    bool can = value->kind != VALUE_OTHER;
    FOR_EACH (item, value->items)
        can = can && python_can_spell(item);
    const Tensor *tensor = value->tensor;
    return can && (!tensor ||
                   (tensor->count <= MOST_ELEMENTS && !type_set_has(COMPLEX_TYPES, tensor->type)));
}

static const char *tensor_proto(Writer *writer, const Tensor *tensor, const char *name) {
    writer->spellable &= python_can_spell(&(Value){.tensor = tensor}) &&
                         tensor->storage != STORED_SPARSE &&
                         (tensor->storage == STORED_RAW || tensor->type == TYPE_STRING);
    if (!writer->spellable)
        return "";
    return arena_format(writer->arena, "from_array(%s, %s)", python_tensor(writer->arena, tensor),
                        python_string(writer->arena, name));
}

static const char *tensor_type_arguments(Arena *arena, const ValueType *type) {
    Names dims = {0};
    for (int axis = 0; axis < type->shape.rank; axis++) {
        const char *symbol = type->symbols && type->symbols[axis]
                                 ? python_string(arena, type->symbols[axis])
                                 : "None";
        LIST_PUSH(arena, dims,
                  type->shape.dims[axis] == UNKNOWN_DIM
                      ? symbol
                      : describe_number(arena, TYPE_INT64, type->shape.dims[axis]));
    }
    return arena_format(arena, "T.%s, %s", type_facts(type->element)->onnx_name,
                        type->has_shape ? list_of(arena, dims) : "None");
}

static const char *type_proto(Writer *writer, const ValueType *type) {
    writer->spellable &= type->kind != VALUE_OTHER;
    if (!type->item)
        return arena_format(writer->arena, "h.make_tensor_type_proto(%s)",
                            tensor_type_arguments(writer->arena, type));
    if (type->kind == VALUE_MAP)
        return arena_format(writer->arena, "h.make_map_type_proto(T.%s, %s)",
                            type_facts(type->element)->onnx_name, type_proto(writer, type->item));
    return arena_format(writer->arena, "h.make_%s_type_proto(%s)",
                        type->kind == VALUE_SEQUENCE ? "sequence" : "optional",
                        type_proto(writer, type->item));
}

static Names info_protos(Writer *writer, ValueInfos infos) {
    Arena *arena = writer->arena;
    Names items = {0};
    FOR_EACH (info, infos) {
        const char *name = python_string(arena, info->name);
        if (!info->type)
            LIST_PUSH(arena, items,
                      arena_format(arena, "h.make_empty_tensor_value_info(%s)", name));
        else if (info->type->kind == VALUE_TENSOR)
            LIST_PUSH(arena, items,
                      arena_format(arena, "h.make_tensor_value_info(%s, %s)", name,
                                   tensor_type_arguments(arena, info->type)));
        else
            LIST_PUSH(arena, items,
                      arena_format(arena, "h.make_value_info(%s, %s)", name,
                                   type_proto(writer, info->type)));
    }
    return items;
}

static const char *graph_proto(Writer *writer, const Graph *graph, int depth);

static const char *real_literal(Arena *arena, float real) {
    const char *text = python_number(arena, TYPE_FLOAT32, real);
    return strpbrk(text, ".e") ? text : arena_format(arena, "%s.0", text);
}

static const char *attribute_value(Writer *writer, const Attribute *attribute, int depth) {
    Arena *arena = writer->arena;
    Names items = {0};
    switch (attribute->kind) {
    case ATTRIBUTE_INT:
        return attribute_names_type(attribute)
                   ? arena_format(arena, "T.%s",
                                  type_facts((ElementType)attribute->integer)->onnx_name)
                   : python_number(arena, TYPE_INT64, attribute->integer);
    case ATTRIBUTE_FLOAT: return real_literal(arena, attribute->real);
    case ATTRIBUTE_STRING: return python_bytes(arena, attribute->text);
    case ATTRIBUTE_TENSOR: return tensor_proto(writer, attribute->tensor, "");
    case ATTRIBUTE_GRAPH: return graph_proto(writer, attribute->graph, depth + 2);
    case ATTRIBUTE_TYPE_PROTO: return type_proto(writer, attribute->type);
    case ATTRIBUTE_INTS:
        FOR_EACH (item, attribute->integers)
            LIST_PUSH(arena, items, python_number(arena, TYPE_INT64, *item));
        break;
    case ATTRIBUTE_FLOATS:
        FOR_EACH (item, attribute->reals)
            LIST_PUSH(arena, items, real_literal(arena, *item));
        break;
    case ATTRIBUTE_STRINGS:
        FOR_EACH (item, attribute->texts)
            LIST_PUSH(arena, items, python_bytes(arena, *item));
        break;
    default: break;
    }
    // onnx.helper cannot tell the kind of an empty list.
    writer->spellable &= items.count > 0;
    return list_of(arena, items);
}

static const char *strings_of(Arena *arena, Names names) {
    Names items = {0};
    FOR_EACH (name, names)
        LIST_PUSH(arena, items, python_string(arena, *name));
    return list_of(arena, items);
}

static const char *node_proto(Writer *writer, const Node *node, int depth) {
    Arena *arena = writer->arena;
    Buffer call = {.arena = arena};
    buffer_format(&call, "h.make_node(%s, %s, %s", python_string(arena, node_type(node)),
                  strings_of(arena, node->inputs), strings_of(arena, node->outputs));
    if (node->domain)
        buffer_format(&call, ", domain=%s", python_string(arena, node->domain));
    FOR_EACH (attribute, node->attributes) {
        // Only a name from the schema is known to be safe as a keyword.
        bool standard = node->schema && schema_attribute(node->schema, attribute->name);
        const char *value = attribute->reference ? "" : attribute_value(writer, attribute, depth);
        writer->spellable &= !attribute->reference;
        if (standard)
            buffer_format(&call, ", %s=%s", attribute->name, value);
        else
            buffer_format(&call, ", **{%s: %s}", python_string(arena, attribute->name), value);
    }
    return arena_format(arena, "%s)", buffer_text(&call));
}

static const char *block_of(Arena *arena, Names items, int depth) {
    if (items.count < 2)
        return list_of(arena, items);
    Buffer block = {.arena = arena};
    FOR_EACH (item, items)
        buffer_format(&block, "%*s%s,\n", 4 * depth + 4, "", *item);
    return arena_format(arena, "[\n%s%*s]", buffer_text(&block), 4 * depth, "");
}

static const char *graph_proto(Writer *writer, const Graph *graph, int depth) {
    Arena *arena = writer->arena;
    writer->spellable &= graph->nodes.count <= MOST_NODES;
    Names nodes = {0}, initializers = {0}, parts = {0};
    for (size_t i = 0; writer->spellable && i < graph->nodes.count; i++)
        LIST_PUSH(arena, nodes, node_proto(writer, &graph->nodes.items[i], depth));
    FOR_EACH (initializer, graph->initializers)
        LIST_PUSH(arena, initializers,
                  tensor_proto(writer, initializer->tensor, initializer->name));
    LIST_PUSH(arena, parts, block_of(arena, nodes, depth + 1));
    LIST_PUSH(arena, parts, "\"graph\"");
    LIST_PUSH(arena, parts, block_of(arena, info_protos(writer, graph->inputs), depth + 1));
    LIST_PUSH(arena, parts, block_of(arena, info_protos(writer, graph->outputs), depth + 1));
    if (initializers.count)
        LIST_PUSH(arena, parts, block_of(arena, initializers, depth + 1));
    if (graph->annotations.count)
        LIST_PUSH(
            arena, parts,
            arena_format(arena, "value_info=%s",
                         block_of(arena, info_protos(writer, graph->annotations), depth + 1)));
    const char *block = block_of(arena, parts, depth);
    return arena_format(arena, "h.make_graph(%.*s)", (int)strlen(block) - 2, block + 1);
}

const char *python_model(Arena *arena, const Model *model) {
    Writer writer = {arena, !model->functions.count};
    const char *graph = graph_proto(&writer, &model->graph, 0);
    Names opsets = {0};
    FOR_EACH (opset, model->opsets)
        LIST_PUSH(arena, opsets,
                  arena_format(arena, "h.make_opsetid(%s, %lld)",
                               python_string(arena, opset->domain ? opset->domain : ""),
                               (long long)opset->version));
    if (!writer.spellable)
        return NULL;
    return arena_format(
        arena, "graph = %s\nmodel = h.make_model(graph, ir_version=%lld, opset_imports=%s)\n",
        graph, (long long)model->ir_version, list_of(arena, opsets));
}
