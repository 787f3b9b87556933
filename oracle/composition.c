#include "oracle/composition.h"

#include "oracle/operators/tensor/moving.h"
#include "oracle/plain.h"
#include "oracle/rounding.h"

const Allowed **call_operator_outputs(Call *call, const char *op, AllowedList inputs,
                                      Attributes attributes, size_t output_count) {
    return call_schema(call, schema_find(op, NEWEST_OPSET), inputs, attributes, output_count);
}

const Allowed **call_schema(Call *call, const Schema *schema, AllowedList inputs,
                            Attributes attributes, size_t output_count) {
    Arena *arena = call->arena;
    const char *op = schema->op;
    // A failure is reported under the name of the output, so it keeps that of the node.
    const char *output = *node_output(call->node, 0) ? node_output(call->node, 0) : op;
    Node node = {op, schema->domain, .schema = schema, .attributes = attributes};
    Scope scope = {{.arena = arena}};
    for (size_t i = 0; i < inputs.count; i++) {
        const char *name = inputs.items[i] ? arena_format(arena, "%s[%zu]", output, i) : "";
        name_map_set(&scope.values, name, inputs.items[i]);
        LIST_PUSH(arena, node.inputs, name);
    }
    for (size_t i = 0; i < output_count; i++)
        LIST_PUSH(arena, node.outputs, i ? arena_format(arena, "%s#%zu", output, i) : output);
    // It is no node of the model, and its memory may soon be taken back.
    Visits *visits = call->evaluation->visits;
    call->evaluation->visits = NULL;
    NodeStatus status = evaluate_node(call->evaluation, &scope, &node);
    call->evaluation->visits = visits;
    REQUIRE(call, status != NODE_INVALID, "its %s has no result", op);
    if (status == NODE_BEYOND)
        call_beyond(call, "its %s is unknown", op);
    const Allowed **outputs = NEW_ARRAY(arena, const Allowed *, output_count);
    for (size_t i = 0; i < output_count; i++)
        outputs[i] = scope_find(&scope, node.outputs.items[i]);
    return outputs;
}

const Allowed *call_operator(Call *call, const char *op, AllowedList inputs,
                             Attributes attributes) {
    return *call_operator_outputs(call, op, inputs, attributes, 1);
}

const Allowed *call_int64_list(Call *call, Integers values) {
    Allowed *list = call_concrete(call, TYPE_INT64, &SHAPE((int64_t)values.count), NULL);
    for (size_t i = 0; i < values.count; i++)
        tensor_set((Tensor *)list->concrete, i, values.items[i]);
    return list;
}

const Allowed *call_scalar_of(Call *call, ElementType type, Number value) {
    Allowed *scalar = call_concrete(call, type, &SCALAR, NULL);
    tensor_set((Tensor *)scalar->concrete, 0, round_to_type(type, value));
    return scalar;
}

const Allowed *call_cast(Call *call, const Allowed *x, ElementType type) {
    return x->type == type ? x : APPLY_WITH(call, "Cast", ATTRIBUTES(int_attribute("to", type)), x);
}

const Allowed *call_opened_runs(Call *call, const Allowed *x, size_t length,
                                const Rule *const *rules) {
    const Rule *found = NULL;
    for (size_t i = 0; i < x->count && !found; i += length)
        found = rules[i / length];
    if (!found)
        return x;
    // A large plain run knows only that a tensor has open elements, and not which.
    const Plain *plain = call->evaluation->plain;
    if (plain && x->concrete && x->count >= plain->manner.least_bulk) {
        Allowed *marked = CLONE(call->arena, x);
        marked->opened = found;
        call_note_rule(call, found);
        return marked;
    }
    Allowed *opened = call_tensor(call, x->type, &x->shape);
    for (size_t i = 0; i < x->count; i++) {
        Cell cell = allowed_get(x, i);
        opened->cells[i] = rules[i / length] ? cell_opened(rules[i / length], cell) : cell;
    }
    return opened;
}

const Allowed *call_opened(Call *call, const Rule *rule, const Allowed *x) {
    return call_opened_runs(call, x, x->count, &rule);
}

const Allowed *call_opened_by_scale(Call *call, const Allowed *real, const Allowed *scale) {
    static const Rule INFINITE_SCALE = {
        "infinite-scale", BASIS_SILENT,
        "an integer kernel may apply a scale to a sum of codes, which differs if it is infinite"};
    bool infinite = false;
    for (size_t i = 0; i < scale->count; i++)
        infinite |= cell_may_be_infinite(allowed_get(scale, i));
    if (!infinite)
        return real;
    const Rule **rules = NEW_ARRAY(call->arena, const Rule *, real->count);
    for (size_t i = 0; i < real->count; i++)
        if (cell_may_be_infinite(allowed_get(scale, i % scale->count)))
            rules[i] = &INFINITE_SCALE;
    return call_opened_runs(call, real, 1, rules);
}
