#include "oracle/elementwise.h"

void run_unary(Call *call) {
    const Allowed *x = call->inputs[0];
    Allowed *y = call_output(call, 0, call_output_type(call, 0), &x->shape);
    for (size_t i = 0; i < y->count; i++)
        allowed_put(y, i, call->row->unary(x->math, allowed_get(x, i)));
}

Allowed *call_combine(Call *call, Cell (*function)(const Arithmetic *, Cell, Cell),
                      const Allowed *a, const Allowed *b, ElementType result_type) {
    Shape shape = call_broadcast_shape(call, &a->shape, &b->shape);
    Allowed *y = call_tensor(call, result_type, &shape);
    const size_t *from_a = call_broadcast_offsets(call, &a->shape, &shape);
    const size_t *from_b = call_broadcast_offsets(call, &b->shape, &shape);
    for (size_t i = 0; i < y->count; i++)
        allowed_put(y, i, function(a->math, allowed_get(a, from_a[i]), allowed_get(b, from_b[i])));
    return y;
}

void run_binary(Call *call) {
    const Allowed *y = call_reshaped(call, call->inputs[0], &call->inputs[0]->shape);
    for (size_t i = 1; i < call->input_count; i++)
        y = call_combine(call, call->row->binary, y, call->inputs[i], call_output_type(call, 0));
    call_set_output(call, 0, y);
}
