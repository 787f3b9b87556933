// Models in memory. Values are known by name, and "" is an omitted input or output.
// Tensors, types and subgraphs are shared between copies of a graph and never changed.
#pragma once

#include "model/tensor.h"
#include "support/name_map.h"

typedef struct Graph Graph;
typedef struct Schema Schema;

enum { UNKNOWN_DIM = -1 };

typedef struct ValueType {
    ValueKind kind;
    ElementType element; // of a tensor, or the keys of a map
    bool has_shape;
    Shape shape;
    const char *const *symbols;   // NULL, or for each dimension its symbol or NULL
    const struct ValueType *item; // of a sequence or an optional, or the values of a map
    Bytes other;                  // the TypeProto of any other kind, kept as it came
} ValueType;

typedef struct {
    const char *name;
    const ValueType *type; // may be NULL, except on the main graph's inputs
} ValueInfo;

typedef struct {
    const int64_t *items;
    size_t count;
} Integers;

typedef struct {
    const float *items;
    size_t count;
} Floats;

typedef struct {
    const Bytes *items;
    size_t count;
} Texts;

// Numbered as in AttributeProto.AttributeType.
typedef enum {
    ATTRIBUTE_FLOAT = 1,
    ATTRIBUTE_INT = 2,
    ATTRIBUTE_STRING = 3,
    ATTRIBUTE_TENSOR = 4,
    ATTRIBUTE_GRAPH = 5,
    ATTRIBUTE_FLOATS = 6,
    ATTRIBUTE_INTS = 7,
    ATTRIBUTE_STRINGS = 8,
    ATTRIBUTE_SPARSE_TENSOR = 11,
    ATTRIBUTE_TYPE_PROTO = 13,
} AttributeKind;

typedef struct {
    const char *name;
    AttributeKind kind;
    const char *reference; // in a function's body: the caller's attribute that gives the value
    union {
        float real;
        int64_t integer;
        Bytes text; // ends in a zero byte
        const Tensor *tensor;
        const Graph *graph;
        Floats reals;
        Integers integers;
        Texts texts;
        const ValueType *type;
        Bytes other; // the AttributeProto of any kind not listed, kept as it came
    };
} Attribute;

typedef LIST(Attribute) Attributes;

typedef struct {
    const char *op;                       // see schema.h
    const char *domain, *name, *overload; // each NULL when empty or, for the domain, the default
    const Schema *schema;                 // NULL if the operator is unknown
    Names inputs, outputs;
    Attributes attributes;
} Node;

typedef struct {
    const char *name;
    const Tensor *tensor;
} Initializer;

typedef LIST(ValueInfo) ValueInfos;
typedef LIST(Node) Nodes;

struct Graph {
    const char *name;
    Nodes nodes; // producers before consumers
    ValueInfos inputs, outputs, annotations;
    LIST(Initializer) initializers;
};

typedef struct {
    const char *domain; // NULL for the default
    int64_t version;
} Opset;

typedef LIST(Opset) Opsets;

typedef struct {
    const char *name, *domain, *overload;
    Opsets opsets;
    Names attributes_without_default;
    Attributes defaults;
    Graph body;
} Function;

typedef struct {
    const char *key, *value;
} Property;

typedef struct {
    int64_t ir_version;
    const char *producer;
    Opsets opsets;
    Graph graph;
    LIST(Function) functions;
    LIST(Property) metadata;
    Names options; // KEY=VALUE, for the session that runs it; only the file of a case holds them
    const struct DataSet
        *first_run; // inputs that the session gets before those that are judged, or NULL
} Model;

ValueType *type_of_tensor(Arena *arena, ElementType element, const Shape *shape);
ValueType *type_of_map(Arena *arena, ElementType keys, ElementType values);

// The version of the default domain, or 0.
int opsets_default_version(Opsets opsets);
int opsets_version(Opsets opsets, const char *domain);
const Function *model_function(const Model *model, const Node *node);

const Attribute *attributes_find(Attributes attributes, const char *name);
bool attribute_names_type(const Attribute *attribute); // as `to` does

void node_set_attribute(Arena *arena, Node *node, Attribute attribute);
bool node_is(const Node *node, const char *op);                      // in the default domain
bool node_is_one_of(const Node *node, const char *const *operators); // the list ends with NULL
const char *node_type(const Node *node); // the operator as a file has it, without its domain
const char *node_input(const Node *node, size_t index); // "" past the end
const char *node_output(const Node *node, size_t index);

// The names that the node reads: its inputs, and what its subgraphs take from outside.
Names node_reads(Arena *arena, const Node *node);

// A copy whose lists, and whose nodes' lists, can be changed.
Graph graph_copy(Arena *arena, const Graph *graph);
const Node *graph_producer(const Graph *graph, const char *name);
const Tensor *graph_initializer(const Graph *graph, const char *name);
const ValueInfo *value_infos_find(ValueInfos infos, const char *name);
NameMap value_infos_index(Arena *arena, ValueInfos infos);

// The operator of each node, in subgraphs too, leaving out Constant.
Names graph_operators(Arena *arena, const Graph *graph);
