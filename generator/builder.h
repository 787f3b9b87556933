// A graph under construction. Each node is evaluated as it is added, and one that is invalid, or
// that blurs the values, is backed out of.
#pragma once

#include "generator/aim.h"
#include "generator/choices.h"
#include "generator/values.h"
#include "model/node_attributes.h"
#include "oracle/interpreter.h"

#include <setjmp.h>

typedef enum {
    FORM_COMPUTED,
    FORM_INPUT,
    FORM_CONSTANT_NODE,
    FORM_INITIALIZER,
    FORM_OVERRIDABLE
} Form;

enum { MAX_OPERANDS = 24, MAX_ELEMENTS = 4096 };
// The most elements of a tensor in a case with a large extent, and in one that is past 2^16.
enum { LONG_ELEMENTS = 12000, VAST_ELEMENTS = 100000 };

// A value of the graph.
typedef struct Slot {
    const char *name;
    const Allowed *value;
    Form form;
    struct Slot *const *operands; // of the node that computed it: MAX_OPERANDS, NULL where omitted
    struct Slot *const *results;  // of that node: MAX_OPERANDS too
    bool steers;                  // its values decide shapes or validity, so are never redrawn
    bool hidden;                  // not offered to later nodes
    bool consumed, exposed;       // it becomes an output if it is not consumed, or is exposed
} Slot;

// Each case turns on only some of these, since a feature can mask the bugs of another.
typedef struct {
    Daring daring;
    bool empties, wide_dims, symbolic_dims, spelled_defaults, steering_inputs;
    bool open;     // nodes whose results are open are kept
    bool blurry;   // nodes whose results are not tight are kept
    bool exported; // its symbolic extents are those that an exporter leaves open
    size_t large;  // 0, LONG_ELEMENTS or VAST_ELEMENTS
    ElementType float_type, integer_type;
    int rank, constant_percent, motif_percent;
    Form constant_form;
} Features;

typedef struct {
    Arena *arena;
    Choices *choices;
    const Aim *aim;
    int opset, other_opset; // of the default domain, and of each other as far as it has one so high
    Features features;
    uint32_t weights[MAX_OPERATORS];
    Evaluation *evaluation;
    Nodes nodes;
    LIST(Slot *) slots;
    LIST(size_t) motifs;
    size_t operator_count, name_count;
    int subgraph_depth;
    bool owes_large; // the next shape gets the case's large extent
    jmp_buf *escape;
} Builder;

// Runs `build`. If that gives up, all that it added is taken back and the result is false.
bool builder_attempt(Builder *builder, void (*build)(Builder *builder, const void *context),
                     const void *context);
_Noreturn void builder_give_up(Builder *builder);

// The version of the operator that is in force, or NULL.
const Schema *builder_schema(const Builder *builder, const char *op);

// One of the set, most often one of the case's own types. Gives up if the aim allows none.
ElementType builder_type(Builder *builder, TypeSet types);
int64_t builder_dim(Builder *builder); // at least 1
Shape builder_shape(Builder *builder, int least_rank, int most_rank);

// If the case still owes its large extent, one axis from `first` on mostly gets it.
void builder_enlarge(Builder *builder, Shape *shape, int first);

// Zeroed. Gives up beyond MAX_ELEMENTS, or the limit of a large case.
Tensor *builder_tensor(Builder *builder, ElementType type, const Shape *shape);
Tensor *builder_drawn_tensor(Builder *builder, ElementType type, const Shape *shape, Domain domain);
Slot *builder_leaf(Builder *builder, Tensor *tensor, bool constant);
Slot *builder_map_input(Builder *builder, const Value *map);

// Names the node's outputs, of which those in the mask `omitted` stay empty, and adds it. Gives the
// first output; the others follow it in `slots`.
Slot *builder_add_node(Builder *builder, Node node, Slot *const *operands, size_t output_count,
                       uint32_t omitted);

// Nodes added between these two calls make up a subgraph, and see all the values before it.
typedef struct {
    size_t first_node, first_slot;
    ValueInfos inputs;
} Subgraph;

Subgraph subgraph_begin(Builder *builder);

// A formal input. While the body is built, it holds `value`.
Slot *subgraph_input(Builder *builder, Subgraph *subgraph, const Allowed *value);

// Each output must have been computed inside, and be listed once. Nodes that none needs are
// dropped.
const Graph *subgraph_end(Builder *builder, const Subgraph *subgraph, Slot *const *outputs,
                          size_t count);
