// Builds formulas.
#include "backends/cuda/array.h"

Format format_of(ElementType type) {
    const TypeFacts *facts = type_facts(type);
    Kind kind = type == TYPE_FLOAT64                ? KIND_WIDE
                : type_is_float(type)               ? KIND_REAL
                : type == TYPE_BOOL                 ? KIND_BOOL
                : facts->type_class == CLASS_SIGNED ? KIND_SIGNED
                                                    : KIND_UNSIGNED;
    return (Format){.kind = kind,
                    .bits = type == TYPE_BOOL ? 8 : facts->bits,
                    .precision = facts->precision,
                    .has_infinity = facts->has_infinity,
                    .has_nan = facts->has_nan,
                    .has_negative_zero = facts->has_negative_zero,
                    .least_exponent = facts->least_exponent};
}

ElementType working_type(ElementType type) {
    return type_is_float(type) && type != TYPE_FLOAT64 ? TYPE_FLOAT32 : type;
}

static Array *one_step(Gpu *gpu, StepCode code, ElementType type, const Shape *shape) {
    Array *array = NEW(gpu->arena, Array);
    array->type = type;
    array->shape = *shape;
    array->formula.step_count = 1;
    array->formula.steps[0] = (Step){code, .to = format_of(type)};
    return array;
}

static void set_strides(Array *array, int64_t start, Strides strides) {
    const Shape *shape = &array->shape;
    array->formula.operand_count = 1;
    array->formula.operands[0].start = start;
    for (int axis = 0; axis < shape->rank; axis++)
        array->formula.operands[0].strides[shape->rank - 1 - axis] =
            shape->dims[axis] == 1 ? 0 : strides.along[axis];
}

static Array *reading(Gpu *gpu, Region *region, ElementType type, const Shape *shape, int64_t start,
                      Strides strides) {
    Array *array = one_step(gpu, STEP_LOAD, type, shape);
    array->regions[0] = region;
    array->formula.operands[0].data = region->data;
    set_strides(array, start, strides);
    return array;
}

const Array *array_create(Gpu *gpu, ElementType type, const Shape *shape) {
    return reading(gpu, gpu_allocate(gpu, shape_count(shape), type_size(type)), type, shape, 0,
                   cpu_strides(shape));
}

const Array *array_literal(Gpu *gpu, ElementType type, Number value) {
    Array *array = one_step(gpu, STEP_LITERAL, type, &SCALAR);
    Scalar *scalar = array->formula.steps[0].settings;
    if (type == TYPE_FLOAT64)
        scalar->wide = (double)value;
    else if (type_is_float(type))
        scalar->real = (float)value;
    else
        scalar->whole = value < 0 ? (int64_t)value : (int64_t)(uint64_t)value;
    return array;
}

const Array *array_positions(Gpu *gpu, const Shape *shape, Strides strides) {
    Array *array = one_step(gpu, STEP_POSITION, TYPE_INT64, shape);
    set_strides(array, 0, strides);
    return array;
}

// Gives the register that holds the part's value.
static uint8_t append(Array *whole, const Array *part) {
    Formula *formula = &whole->formula;
    int first_step = formula->step_count, first_operand = formula->operand_count;
    for (int i = 0; i < part->formula.operand_count; i++) {
        whole->regions[formula->operand_count] = part->regions[i];
        formula->operands[formula->operand_count++] = part->formula.operands[i];
    }
    for (int i = 0; i < part->formula.step_count; i++) {
        Step step = part->formula.steps[i];
        step.operand += step.code >= STEP_POSITION && step.code <= STEP_FETCH ? first_operand : 0;
        for (size_t k = 0;
             k < COUNT_OF(step.inputs) && (step.code < STEP_LITERAL || step.code >= STEP_FETCH);
             k++)
            step.inputs[k] += first_step;
        formula->steps[formula->step_count++] = step;
    }
    return (uint8_t)(formula->step_count - 1);
}

const Array *array_step(Gpu *gpu, Step step, ElementType type, const Array *x, const Array *y,
                        const Array *z) {
    const Array *inputs[] = {x, y, z};
    Array *array = NEW(gpu->arena, Array);
    array->type = type;
    step.from = format_of(x->type);
    step.to = format_of(type);
    for (int i = 0; i < 3 && inputs[i]; i++) {
        const Array *input = inputs[i];
        // Room is left for the other inputs, this step, and the operand of a fetch.
        if (array->formula.step_count + input->formula.step_count > WORK_STEPS - 3 + i ||
            array->formula.operand_count + input->formula.operand_count > WORK_OPERANDS - 2 + i)
            input = array_settle(gpu, input);
        if (!cpu_broadcast(&array->shape, &input->shape))
            gpu_fail(gpu, STATUS_ERROR, "the shapes do not broadcast");
        step.inputs[i] = append(array, input);
    }
    array->formula.steps[array->formula.step_count++] = step;
    return array;
}

const Array *array_apply(Gpu *gpu, StepCode code, const Array *x, const Array *y) {
    bool tests = (code >= STEP_Equal && code <= STEP_GreaterOrEqual) || code == STEP_IsNaN;
    return array_step(gpu, (Step){code}, tests ? TYPE_BOOL : x->type, x, y, NULL);
}

const Array *array_with(Gpu *gpu, StepCode code, const Array *x, Number y) {
    return array_apply(gpu, code, x, array_literal(gpu, x->type, y));
}

const Array *array_cast(Gpu *gpu, const Array *x, ElementType type) {
    return x->type == type ? x : array_step(gpu, (Step){STEP_Cast}, type, x, NULL, NULL);
}

const Array *array_select(Gpu *gpu, const Array *condition, const Array *yes, const Array *no) {
    return array_step(gpu, (Step){STEP_Where}, yes->type, condition, yes, no);
}

const Array *array_fetch(Gpu *gpu, const Array *x, const Array *places) {
    if (!shape_count(&x->shape) && shape_count(&places->shape))
        gpu_fail(gpu, STATUS_ERROR, "an index is out of range");
    x = array_settle(gpu, x);
    Array *array = (Array *)array_step(gpu, (Step){STEP_FETCH}, x->type, places, NULL, NULL);
    Formula *formula = &array->formula;
    formula->steps[formula->step_count - 1].operand = (uint8_t)formula->operand_count;
    array->regions[formula->operand_count] = x->regions[0];
    formula->operands[formula->operand_count++].data = array_data(x);
    return array;
}

const Array *array_view(Gpu *gpu, const Array *x, const Shape *shape, int64_t start,
                        Strides strides) {
    x = array_settle(gpu, x);
    return reading(gpu, x->regions[0], x->type, shape,
                   x->formula.operands[0].start + (shape_count(shape) ? start : 0), strides);
}

const Array *array_reshape(Gpu *gpu, const Array *x, const Shape *shape) {
    return shape_equal(&x->shape, shape) ? x : array_view(gpu, x, shape, 0, cpu_strides(shape));
}

const Array *array_expand(Gpu *gpu, const Array *x, const Shape *shape) {
    Array *array = CLONE(gpu->arena, x);
    array->shape = *shape;
    array->host = NULL;
    return array;
}

const Array *array_permute(Gpu *gpu, const Array *x, const int *order) {
    Array *array = (Array *)array_expand(gpu, x, &x->shape);
    int last = x->shape.rank - 1;
    for (int axis = 0; axis <= last; axis++) {
        array->shape.dims[axis] = x->shape.dims[order[axis]];
        for (int i = 0; i < x->formula.operand_count; i++)
            array->formula.operands[i].strides[last - axis] =
                x->formula.operands[i].strides[last - order[axis]];
    }
    return array;
}

void array_keep_until(const Array *array, size_t node) {
    for (int i = 0; i < array->formula.operand_count; i++)
        if (array->regions[i])
            array->regions[i]->needed_until = GREATER(array->regions[i]->needed_until, node);
}

Array *array_keep(Gpu *gpu, const Array *array, size_t until) {
    if (!gpu_can_keep(gpu, shape_count(&array->shape), type_size(array->type)))
        return NULL;
    Array *kept = CLONE(gpu->model_arena, array_settle(gpu, array));
    kept->host = NULL;
    array_keep_until(kept, until);
    return kept;
}

const Array *array_remember(Gpu *gpu, const Array **memo, const Array *array) {
    array = array_settle(gpu, array);
    if (memo)
        *memo = array_keep(gpu, array, UNTIL_SHAPES_CHANGE);
    return array;
}
