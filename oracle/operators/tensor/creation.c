// Operators that make a tensor from attributes, sizes or a rule.
#include "oracle/indexing.h"

static Tensor constant_tensor(const Attribute *value) {
    switch (value->kind) {
    case ATTRIBUTE_FLOAT: return (Tensor){TYPE_FLOAT32, .count = 1, .data = (void *)&value->real};
    case ATTRIBUTE_INT: return (Tensor){TYPE_INT64, .count = 1, .data = (void *)&value->integer};
    case ATTRIBUTE_STRING: return (Tensor){TYPE_STRING, .count = 1, .data = (void *)&value->text};
    case ATTRIBUTE_FLOATS:
        return (Tensor){TYPE_FLOAT32, STORED_RAW, SHAPE((int64_t)value->reals.count),
                        value->reals.count, (void *)value->reals.items};
    case ATTRIBUTE_INTS:
        return (Tensor){TYPE_INT64, STORED_RAW, SHAPE((int64_t)value->integers.count),
                        value->integers.count, (void *)value->integers.items};
    case ATTRIBUTE_STRINGS:
        return (Tensor){TYPE_STRING, STORED_RAW, SHAPE((int64_t)value->texts.count),
                        value->texts.count, (void *)value->texts.items};
    default: return *value->tensor;
    }
}

static void run_constant(Call *call) {
    const Attributes *attributes = &call->node->attributes;
    REQUIRE(call,
            attributes->count == 1 && schema_attribute(call->node->schema, attributes->items->name),
            "it needs exactly one value");
    Tensor tensor = constant_tensor(attributes->items);
    if (!tensor.count)
        tensor.data = call_allocate(call, 0, 1);
    Value value = value_of_tensor(CLONE(call->arena, &tensor));
    call_set_output(call, 0,
                    allowed_from_value(call->arena, call->evaluation->profile, &value, NULL));
}

const Operator CREATION_OPERATORS[] = {
    {"Constant", run_constant},
    {0},
};
