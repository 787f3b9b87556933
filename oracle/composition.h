// For a kernel whose operator is defined by other operators. Their allowed sets, their twins and
// their kernels for large tensors then serve it too.
#pragma once

#include "oracle/call.h"

typedef LIST(const Allowed *) AllowedList; // NULL stands for an omitted input

// The outputs of the newest version of another operator.
const Allowed **call_operator_outputs(Call *call, const char *op, AllowedList inputs,
                                      Attributes attributes, size_t output_count);
const Allowed *call_operator(Call *call, const char *op, AllowedList inputs, Attributes attributes);
// The same for any version.
const Allowed **call_schema(Call *call, const Schema *schema, AllowedList inputs,
                            Attributes attributes, size_t output_count);

#define LIST_OF(Type, ...) \
    { (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}) / sizeof(Type) }
#define OPERANDS(...) ((AllowedList)LIST_OF(const Allowed *, __VA_ARGS__))
#define ATTRIBUTES(...) ((Attributes)LIST_OF(Attribute, __VA_ARGS__))
#define INTEGERS(...) ((Integers)LIST_OF(int64_t, __VA_ARGS__))

// APPLY(call, "MatMul", a, b)
#define APPLY(call, op, ...) call_operator(call, op, OPERANDS(__VA_ARGS__), (Attributes){0})
// APPLY_WITH(call, "Softmax", ATTRIBUTES(int_attribute("axis", 1)), x)
#define APPLY_WITH(call, op, attributes, ...) \
    call_operator(call, op, OPERANDS(__VA_ARGS__), attributes)

static inline Attribute int_attribute(const char *name, int64_t value) {
    return (Attribute){name, ATTRIBUTE_INT, .integer = value};
}
static inline Attribute float_attribute(const char *name, float value) {
    return (Attribute){name, ATTRIBUTE_FLOAT, .real = value};
}
static inline Attribute ints_attribute(const char *name, Integers values) {
    return (Attribute){name, ATTRIBUTE_INTS, .integers = values};
}
static inline Attribute string_attribute(const char *name, const char *value) {
    return (Attribute){name, ATTRIBUTE_STRING, .text = bytes_of_string(value)};
}

// Constant operands. The scalar is rounded to its type, so give a coefficient a wide one.
const Allowed *call_int64_list(Call *call, Integers values);
const Allowed *call_scalar_of(Call *call, ElementType type, Number value);

const Allowed *call_cast(Call *call, const Allowed *x, ElementType type);

// The elements in runs of `length`, of which those that have a rule are open.
const Allowed *call_opened_runs(Call *call, const Allowed *x, size_t length,
                                const Rule *const *rules);
const Allowed *call_opened(Call *call, const Rule *rule, const Allowed *x);
// Dequantized values, of which those with an infinite scale are open. There is one scale, or one
// for each place on the last axis.
const Allowed *call_opened_by_scale(Call *call, const Allowed *real, const Allowed *scale);
