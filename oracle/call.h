// What a kernel of the oracle works with: one node, its inputs, and ways to make its outputs.
//
// Before a kernel runs, the number and types of its inputs and the kinds of its attributes have
// been checked against the schema. Ranks, shapes and values are the kernel's to check. A failed
// check, or a spent budget, leaves the kernel by a long jump, so nothing here returns a failure.
#pragma once

#include "model/node_attributes.h"
#include "model/schema.h"
#include "oracle/evaluation.h"

#include <setjmp.h>

typedef struct Call Call;

// A row of a family's table, which ends with an empty row.
typedef struct {
    const char *op;
    void (*kernel)(Call *call);
    // What a kernel that serves many operators needs to know of this one.
    union {
        Cell (*unary)(const Arithmetic *math, Cell x);
        Cell (*binary)(const Arithmetic *math, Cell a, Cell b);
        const void *details;
        int variant;
    };
} Operator;

struct Call {
    Evaluation *evaluation;
    Arena *arena;
    const Scope *scope;
    const Node *node;
    const Operator *row;
    int version; // of the operator's schema, which is at most the model's opset
    size_t input_count, output_count;
    const Allowed **inputs, **outputs;
    ElementType types[MAX_CONSTRAINTS];
    const Rule *doubt;
    bool hands_on; // its outputs are those of a body, and each is as steady as it was there
    NodeStatus status;
    jmp_buf escape;
};

// The specification gives these inputs no result.
PRINTF_LIKE(2) _Noreturn void call_invalid(Call *call, const char *format, ...);
#define REQUIRE(call, condition, ...) ((condition) ? (void)0 : call_invalid(call, __VA_ARGS__))

// The oracle cannot work the result out.
PRINTF_LIKE(2) _Noreturn void call_beyond(Call *call, const char *format, ...);
// The same, for want of time or memory.
_Noreturn void call_give_up(Call *call, const char *reason);
// The same, where the case is past a stated limit, and is not to be run at all.
_Noreturn void call_past_limit(Call *call, const char *reason);
void call_record_failure(Call *call, NodeStatus status, const char *reason);

// The elements of a result of this shape.
size_t call_count(Call *call, const Shape *shape);

// The outputs are open even in shape, and a clean error is allowed. The kernel goes on, to give
// nominal values.
void call_doubt(Call *call, const Rule *rule);

// A clean error is allowed, though a result must still be right.
void call_excuse(Call *call, const Rule *rule);

// Notes that an element is open under this rule.
void call_note_rule(Call *call, const Rule *rule);

// Gives up if the time is over, or the user interrupts.
void call_poll(Call *call);

// Charges for work beyond one step for each output element, before it is done.
void call_spend(Call *call, Number steps);
void *call_allocate(Call *call, size_t count, size_t size);
#define SCRATCH(call, Type, count) ((Type *)call_allocate(call, count, sizeof(Type)))

// A float attribute. If it is left out, a float64 runtime may also read the default as the text
// prints it: 1e-05 is not the float32 nearest to it.
Cell call_real(const Call *call, const Arithmetic *math, const char *name);

static inline const Arithmetic *call_math(const Call *call, ElementType type) {
    return &call->evaluation->profile->arithmetic[type];
}

// NULL if the input is omitted or, by name, if this version has no such input.
static inline const Allowed *call_input(const Call *call, size_t index) {
    return index < call->input_count ? call->inputs[index] : NULL;
}
const Allowed *call_named_input(const Call *call, const char *name);
static inline bool call_wants_output(const Call *call, size_t index) {
    return *node_output(call->node, index);
}

// The nominal values of a tensor that steers the operator, such as a shape. If any is not exact,
// the call is in doubt.
Integers call_integers(Call *call, const Allowed *tensor);
Number call_scalar(Call *call, const Allowed *tensor); // of a tensor of one element

// A list that some versions take as an attribute and others as an input. False if it is absent.
bool call_integers_named(Call *call, const char *name, Integers *integers);

// The element type that an attribute such as `to` names, checked against an output's constraint.
ElementType call_type_attribute(Call *call, const char *name, size_t output);

// The type that the schema ties an output to: that of an input, or the only one possible.
ElementType call_output_type(const Call *call, size_t index);

// A tensor whose cells start as exact zeros, or empty texts.
Allowed *call_tensor(Call *call, ElementType type, const Shape *shape);
Allowed *call_output(Call *call, size_t index, ElementType type, const Shape *shape);
void call_set_output(Call *call, size_t index, const Allowed *value); // ignored if not wanted

// Stores a computed cell: rounds its nominal value to the type, and allows each end to be rounded.
// A cell that is only moved is assigned to `cells` instead.
void allowed_put(Allowed *tensor, size_t index, Cell cell);

// A tensor without cells. Its elements are those of `given`, or else zeros for the caller to fill.
Allowed *call_concrete(Call *call, ElementType type, const Shape *shape, const Tensor *given);

// The same elements under another shape.
Allowed *call_reshaped(Call *call, const Allowed *tensor, const Shape *shape);

// A tensor of `shape` whose element i is element offsets[i] of the source.
Allowed *call_gathered(Call *call, const Allowed *source, const Shape *shape,
                       const size_t *offsets);

// All the cells of a tensor, for a kernel that reads each many times.
const Cell *call_cells(Call *call, const Allowed *tensor);
