#include "oracle/allowed.h"

#include "model/map.h"

Cell allowed_get_concrete(const Allowed *tensor, size_t index) {
    if (tensor->type == TYPE_STRING)
        return cell_text(&tensor_texts(tensor->concrete)[index]);
    Number value = tensor_get(tensor->concrete, index);
    Cell cell = cell_exact(tensor->type == TYPE_BOOL ? value != 0 : value);
    cell.signed_zero = true;
    return fabsl(value) < tensor->math->least_normal ? cell_flush(tensor->math, cell) : cell;
}

Allowed *allowed_from_value(Arena *arena, const Profile *profile, const Value *value,
                            const ValueType *declared) {
    Allowed *allowed = NEW(arena, Allowed);
    allowed->kind = value->kind;
    for (const ValueType *type = declared; type; type = type->item) {
        allowed->type = type->element;
        allowed->key_type = type->kind == VALUE_MAP ? type->element : allowed->key_type;
    }
    if (value->kind == VALUE_MAP)
        allowed->key_type = map_keys(value)->type;
    if (value->kind == VALUE_TENSOR) {
        allowed->concrete = value->tensor;
        allowed->type = value->tensor->type;
        allowed->shape = value->tensor->shape;
        allowed->count = value->tensor->count;
    }
    FOR_EACH (item, value->items) {
        const Allowed *inner =
            allowed_from_value(arena, profile, item, declared ? declared->item : NULL);
        LIST_PUSH(arena, allowed->items, inner);
        allowed->type = inner->type;
        allowed->key_type = inner->key_type ? inner->key_type : allowed->key_type;
    }
    allowed->math = &profile->arithmetic[allowed->type];
    if (type_set_has(COMPLEX_TYPES, allowed->type))
        allowed->kind = VALUE_OTHER;
    return allowed;
}

Value allowed_nominal(Arena *arena, const Allowed *allowed) {
    Value value = {allowed->kind};
    FOR_EACH (item, allowed->items)
        LIST_PUSH(arena, value.items, allowed_nominal(arena, *item));
    if (allowed->kind != VALUE_TENSOR)
        return value;
    Tensor tensor = {allowed->type, STORED_RAW, allowed->shape, allowed->count};
    tensor.data = allowed->cells ? arena_allocate(arena, tensor.count, type_size(tensor.type))
                                 : allowed->concrete->data;
    for (size_t i = 0; allowed->cells && i < tensor.count; i++) {
        if (tensor.type == TYPE_STRING)
            tensor_texts(&tensor)[i] =
                allowed->cells[i].is_text ? *allowed->cells[i].text : bytes_of_string("");
        else
            tensor_set(&tensor, i, allowed->cells[i].nominal);
    }
    value.tensor = CLONE(arena, &tensor);
    return value;
}

ValueType *allowed_type(Arena *arena, const Allowed *allowed) {
    if (allowed->kind == VALUE_TENSOR) {
        ValueType *type = type_of_tensor(arena, allowed->type, &allowed->shape);
        for (int axis = 0; allowed->doubt && axis < type->shape.rank; axis++)
            type->shape.dims[axis] = UNKNOWN_DIM;
        return type;
    }
    if (allowed->kind == VALUE_MAP)
        return type_of_map(arena, allowed->key_type, allowed->type);
    ValueType *type = NEW(arena, ValueType);
    type->kind = allowed->kind;
    bool holds_value = allowed->kind == VALUE_OPTIONAL && allowed->items.count;
    type->item = holds_value         ? allowed_type(arena, allowed->items.items[0])
                 : allowed->key_type ? type_of_map(arena, allowed->key_type, allowed->type)
                                     : type_of_tensor(arena, allowed->type, NULL);
    return type;
}

Tightness allowed_tightness(const Allowed *allowed) {
    Tightness total = {allowed->count, allowed->cells ? 0 : allowed->count};
    for (size_t i = 0; allowed->cells && i < allowed->count; i++) {
        total.tight += cell_is_tight(allowed->type, allowed->cells[i]);
        total.open += allowed->cells[i].open;
    }
    FOR_EACH (item, allowed->items) {
        Tightness part = allowed_tightness(*item);
        total = (Tightness){total.elements + part.elements, total.tight + part.tight,
                            total.open + part.open};
    }
    return allowed->doubt ? (Tightness){total.elements, 0, total.elements} : total;
}

const Rule *allowed_open_rule(const Allowed *allowed) {
    const Rule *rule = allowed->doubt ? allowed->doubt : allowed->opened;
    for (size_t i = 0; !rule && allowed->cells && i < allowed->count; i++)
        rule = allowed->cells[i].open ? allowed->cells[i].rule : NULL;
    for (size_t i = 0; !rule && i < allowed->items.count; i++)
        rule = allowed_open_rule(allowed->items.items[i]);
    return rule;
}

bool declaration_fits(const ValueType *type, const Allowed *value) {
    if (!type || type->kind != value->kind)
        return false;
    if (value->kind == VALUE_OPTIONAL && value->items.count && !value->doubt)
        return declaration_fits(type->item, value->items.items[0]);
    ElementType key_type = TYPE_UNDEFINED;
    for (; type->item; type = type->item)
        key_type = type->kind == VALUE_MAP ? type->element : key_type;
    if (type->element != value->type || key_type != value->key_type)
        return false;
    if (value->kind != VALUE_TENSOR || !type->has_shape)
        return true;
    bool fits = type->shape.rank == value->shape.rank;
    for (int axis = 0; fits && axis < type->shape.rank; axis++)
        fits = type->shape.dims[axis] == UNKNOWN_DIM ||
               type->shape.dims[axis] == value->shape.dims[axis];
    return fits;
}

bool declaration_is_false(const ValueType *type, const Allowed *value) {
    if (!type || value->kind == VALUE_OTHER || (type->kind == VALUE_TENSOR && !type->element))
        return false;
    ValueType judged = *type;
    judged.has_shape &= !value->doubt;
    return !declaration_fits(&judged, value);
}

Number allowed_largest_finite(const Allowed *tensor) {
    Number largest = 0;
    for (size_t i = 0; i < tensor->count; i++) {
        Number size =
            fabsl(tensor->cells ? tensor->cells[i].nominal : tensor_get(tensor->concrete, i));
        largest = isfinite(size) ? GREATER(largest, size) : largest;
    }
    return largest;
}
