#include "oracle/call.h"

#include "model/onnx_file.h"
#include "oracle/holdings.h"
#include "oracle/manner.h"
#include "oracle/rounding.h"
#include "support/clock.h"
#include "support/process.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void call_record_failure(Call *call, NodeStatus status, const char *reason) {
    Evaluation *evaluation = call->evaluation;
    const Node *node = call->node;
    call->status = status;
    if (evaluation->status != NODE_DONE)
        return;
    evaluation->status = status;
    error_set(&evaluation->problem, "%s%s%s (output '%s'): %s", node->domain ? node->domain : "",
              node->domain ? "." : "", node_type(node), node_output(node, 0), reason);
}

void call_invalid(Call *call, const char *format, ...) {
    Error reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.message, sizeof reason.message, format, arguments);
    va_end(arguments);
    call_record_failure(call, NODE_INVALID, reason.message);
    _longjmp(call->escape, 1);
}

void call_beyond(Call *call, const char *format, ...) {
    Error reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.message, sizeof reason.message, format, arguments);
    va_end(arguments);
    call_record_failure(call, NODE_BEYOND, reason.message);
    _longjmp(call->escape, 1);
}

void call_give_up(Call *call, const char *reason) {
    call->evaluation->exhausted = true;
    call_beyond(call, "%s", reason);
}

void call_past_limit(Call *call, const char *reason) {
    call->evaluation->past_limit |= call->evaluation->status == NODE_DONE;
    call_give_up(call, reason);
}

void call_excuse(Call *call, const Rule *rule) {
    if (!call->evaluation->excuse)
        call->evaluation->excuse = rule;
}

void call_doubt(Call *call, const Rule *rule) {
    if (!call->doubt)
        call->doubt = rule;
    call_excuse(call, rule);
}

void call_note_rule(Call *call, const Rule *rule) {
    if (rule->permits_error)
        call_excuse(call, rule);
    call->evaluation->random |= rule->random;
    call->evaluation->unsteady |= rule->random;
}

void call_poll(Call *call) {
    double deadline = call->evaluation->deadline;
    if (deadline > 0 && interrupted())
        call_give_up(call, "it was stopped");
    if (deadline > 0 && clock_seconds(CLOCK_MONOTONIC_COARSE) > deadline)
        call_give_up(call, "it takes the oracle longer than --timeout");
}

void call_spend(Call *call, Number steps) {
    call_poll(call);
    if (!(steps <= (Number)call->evaluation->work_left))
        call_give_up(call, "it is more work than the oracle does for one case");
    call->evaluation->work_left -= (size_t)steps;
}

static void *take_memory(Call *call, Holdings *holdings, size_t count, size_t size) {
    size_t bytes = 0;
    void *memory = NULL;
    if (checked_multiply(count, size, &bytes) && bytes <= call->evaluation->bytes_left)
        memory = holdings ? holdings_allocate(holdings, count, size)
                          : arena_try_allocate(call->arena, count, size);
    if (!memory)
        call_give_up(call, "the oracle needs more than --memory for it");
    call->evaluation->bytes_left -= bytes;
    return memory;
}

void *call_allocate(Call *call, size_t count, size_t size) {
    return take_memory(call, NULL, count, size);
}

const Allowed *call_named_input(const Call *call, const char *name) {
    int index = schema_input_index(call->node->schema, name);
    return index < 0 ? NULL : call_input(call, (size_t)index);
}

static Number steering_value(Call *call, const Allowed *tensor, size_t index) {
    Cell cell = allowed_get(tensor, index);
    if (cell.open || cell.low < cell.high || (cell.nan && cell_has_numbers(cell)))
        call_doubt(call, cell.open ? cell.rule : &RULE_ROUNDING);
    return cell.nominal;
}

Integers call_integers(Call *call, const Allowed *tensor) {
    int64_t *integers = SCRATCH(call, int64_t, tensor->count);
    for (size_t i = 0; i < tensor->count; i++) {
        Number value = steering_value(call, tensor, i);
        REQUIRE(call, value >= INT64_MIN && value <= INT64_MAX, "%Lg is not a 64-bit integer",
                value);
        integers[i] = (int64_t)value;
    }
    return (Integers){integers, tensor->count};
}

Number call_scalar(Call *call, const Allowed *tensor) {
    REQUIRE(call, tensor->count == 1, "an input has %zu elements where one is needed",
            tensor->count);
    return steering_value(call, tensor, 0);
}

bool call_integers_named(Call *call, const char *name, Integers *integers) {
    const Allowed *input = call_named_input(call, name);
    *integers = input ? call_integers(call, input) : node_ints(call->node, name);
    return input || node_attribute(call->node, name);
}

static TypeSet output_types(const Call *call, size_t index) {
    const Schema *schema = call->node->schema;
    const TypeConstraint *constraint =
        &schema->constraints[schema_output(schema, index)->constraint];
    return constraint->tensors | constraint->sequences;
}

ElementType call_type_attribute(Call *call, const char *name, size_t output) {
    int64_t code = node_int(call->node, name);
    REQUIRE(call,
            type_is_valid(code) && type_set_has(output_types(call, output), (ElementType)code),
            "attribute '%s' names no type that the output can have", name);
    return (ElementType)code;
}

ElementType call_output_type(const Call *call, size_t index) {
    ElementType bound = call->types[schema_output(call->node->schema, index)->constraint];
    return bound ? bound : (ElementType)__builtin_ctz(output_types(call, index));
}

size_t call_count(Call *call, const Shape *shape) {
    size_t count = 0;
    REQUIRE(call, shape_checked_count(shape, &count), "a dimension is negative or too large");
    if (count > MAX_TENSOR_ELEMENTS)
        call_past_limit(call, "its result is over the limit of 2^31 elements");
    return count;
}

static Allowed *describe(Call *call, ElementType type, const Shape *shape) {
    Allowed *tensor = NEW(call->arena, Allowed);
    *tensor = (Allowed){VALUE_TENSOR, type, call_math(call, type), *shape};
    tensor->count = call_count(call, shape);

    if (type_set_has(COMPLEX_TYPES, type))
        call_beyond(call, "the oracle has no complex numbers");
    return tensor;
}

Allowed *call_tensor(Call *call, ElementType type, const Shape *shape) {
    static const Bytes EMPTY = {(const uint8_t *)"", 0};
    Allowed *tensor = describe(call, type, shape);
    call_spend(call, tensor->count);
    tensor->cells = SCRATCH(call, Cell, tensor->count);
    tensor->maker = call->evaluation->deadline > 0 ? call : NULL;
    for (size_t i = 0; type == TYPE_STRING && i < tensor->count; i++)
        tensor->cells[i] = cell_text(&EMPTY);
    return tensor;
}

static inline Number held(ElementType type, Number value) {
    return type == TYPE_FLOAT32 ? (float)value : round_to_type(type, value);
}

void allowed_put(Allowed *tensor, size_t index, Cell cell) {
    ElementType type = tensor->type;
    if (tensor->maker && index % 16 == 0)
        call_poll(tensor->maker);
    // To change the cell first would make the copy wait for each long double to be stored.
    Cell *place = &tensor->cells[index];
    *place = cell;
    if (type == TYPE_STRING)
        return;
    place->nominal = held(type, cell.nominal);
    if (!tensor->math->integer && cell_has_numbers(cell)) {
        Number low = held(type, cell.low), high = held(type, cell.high);
        place->ends_only = cell.ends_only && low == cell.low && high == cell.high;
        place->low = LESSER(cell.low, low);
        place->high = GREATER(cell.high, high);
    }
}

void call_set_output(Call *call, size_t index, const Allowed *value) {
    if (index < call->output_count)
        call->outputs[index] = value;
}

Allowed *call_output(Call *call, size_t index, ElementType type, const Shape *shape) {
    Allowed *tensor = call_tensor(call, type, shape);
    call_set_output(call, index, tensor);
    return tensor;
}

Allowed *call_concrete(Call *call, ElementType type, const Shape *shape, const Tensor *given) {
    Allowed *allowed = describe(call, type, shape);
    const Plain *plain = call->evaluation->plain;
    call_spend(call, allowed->count);
    Tensor tensor = {.type = type, .shape = *shape, .count = allowed->count};
    tensor.data =
        given ? given->data
              : take_memory(call, plain ? plain->holdings : NULL, tensor.count, type_size(type));
    allowed->concrete = CLONE(call->arena, &tensor);
    return allowed;
}

Allowed *call_reshaped(Call *call, const Allowed *tensor, const Shape *shape) {
    Allowed *view = describe(call, tensor->type, shape);
    REQUIRE(call, view->count == tensor->count, "%zu elements cannot take a shape of %zu",
            tensor->count, view->count);
    view->cells = tensor->cells;
    if (tensor->concrete) {
        Tensor *elements = CLONE(call->arena, tensor->concrete);
        elements->shape = *shape;
        view->concrete = elements;
    }
    return view;
}

Allowed *call_gathered(Call *call, const Allowed *source, const Shape *shape,
                       const size_t *offsets) {
    if (source->cells) {
        Allowed *gathered = call_tensor(call, source->type, shape);
        for (size_t i = 0; i < gathered->count; i++)
            gathered->cells[i] = source->cells[offsets[i]];
        return gathered;
    }
    Allowed *gathered = call_concrete(call, source->type, shape, NULL);
    size_t size = type_size(source->type);
    for (size_t i = 0; i < gathered->count; i++)
        memcpy((char *)gathered->concrete->data + i * size,
               (const char *)source->concrete->data + offsets[i] * size, size);
    return gathered;
}

const Cell *call_cells(Call *call, const Allowed *tensor) {
    if (tensor->cells)
        return tensor->cells;
    Cell *cells = SCRATCH(call, Cell, tensor->count);
    for (size_t i = 0; i < tensor->count; i++)
        cells[i] = allowed_get_concrete(tensor, i);
    return cells;
}

Cell call_real(const Call *call, const Arithmetic *math, const char *name) {
    float value = node_float(call->node, name);
    Cell real = cell_exact(value);
    if (math->type != TYPE_FLOAT64 || attributes_find(call->node->attributes, name))
        return real;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    double printed = g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%g", value), NULL);
    if ((float)printed == value)
        cell_include(&real, printed);
    return real;
}
