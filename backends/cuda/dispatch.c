// Sends formulas and elements to the device, and brings elements back.
#include "backends/cuda/array.h"

#include <math.h>

static bool is_dense(const Array *array) {
    const Access *operand = array->formula.operands;
    bool dense = array->formula.step_count == 1 && array->formula.steps[0].code == STEP_LOAD;
    int64_t stride = 1;
    for (int back = 0; dense && back < array->shape.rank;
         stride *= array->shape.dims[array->shape.rank - ++back])
        dense = array->shape.dims[array->shape.rank - 1 - back] == 1 ||
                operand->strides[back] == stride;
    return dense;
}

// Turns the strides round, and joins the axes that every access walks as one.
static void lay_out(Gpu *gpu, const Array *array, const Access *target, Formula *formula,
                    Access *laid_target) {
    *formula = array->formula;
    formula->fault = (int *)gpu->fault->data;
    int count = formula->operand_count + (target != NULL);
    const Access *from[WORK_OPERANDS + 1];
    Access *to[WORK_OPERANDS + 1];
    for (int i = 0; i < count; i++) {
        from[i] = i < formula->operand_count ? &array->formula.operands[i] : target;
        to[i] = i < formula->operand_count ? &formula->operands[i] : laid_target;
        *to[i] = (Access){from[i]->data, from[i]->start};
    }
    for (int back = array->shape.rank - 1; back >= 0; back--) {
        int64_t extent = array->shape.dims[array->shape.rank - 1 - back];
        bool joins = formula->rank > 0;
        if (extent == 1)
            continue;
        for (int i = 0; i < count && joins; i++)
            joins = to[i]->strides[formula->rank - 1] == from[i]->strides[back] * extent;
        formula->rank += !joins;
        formula->extents[formula->rank - 1] =
            extent * (joins ? formula->extents[formula->rank - 1] : 1);
        for (int i = 0; i < count; i++)
            to[i]->strides[formula->rank - 1] = from[i]->strides[back];
    }
}

// Elements that are only moved keep their bits, whatever they mean.
static void move_as_bits(Formula *formula) {
    Step *last = &formula->steps[formula->step_count - 1];
    if ((last->code == STEP_LOAD || last->code == STEP_FETCH) && last->to.kind == KIND_REAL)
        last->to.kind = KIND_UNSIGNED;
}

void array_write(Gpu *gpu, const Array *array, const Array *target, size_t start) {
    MapWork work = {.count = (int64_t)shape_count(&array->shape)};
    if (!work.count || !gpu_is_well(gpu))
        return;
    lay_out(gpu, array, target->formula.operands, &work.formula, &work.target);
    move_as_bits(&work.formula);
    work.target.start += (int64_t)start;
    gpu_check(gpu->device->map(&work));
}

const Array *array_settle(Gpu *gpu, const Array *array) {
    if (is_dense(array))
        return array;
    const Array *dense = array_create(gpu, array->type, &array->shape);
    array_write(gpu, array, dense, 0);
    return dense;
}

const Array *array_upload(Gpu *gpu, const Tensor *tensor) {
    if (!type_set_has(REAL_TYPES & ~TYPES(STRING), tensor->type))
        gpu_fail(gpu, STATUS_UNSUPPORTED, "strings and complex numbers are not supported");
    Array *array = (Array *)array_create(gpu, tensor->type, &tensor->shape);
    array->host = tensor;
    if (tensor->count && gpu_is_well(gpu))
        gpu_check(gpu->device->upload(array_data(array), tensor->data, array->regions[0]->size));
    return array;
}

const Tensor *array_download(Gpu *gpu, const Array *array) {
    if (array->host)
        return array->host;
    array = array_settle(gpu, array);
    Tensor *tensor =
        gpu_is_well(gpu) ? tensor_create(gpu->arena, array->type, &array->shape) : NULL;
    if (!tensor)
        gpu_fail(gpu, STATUS_UNSUPPORTED, "it needs more memory than the engine may use");
    else if (tensor->count)
        gpu_check(gpu->device->download(tensor->data, array_data(array),
                                        tensor->count * type_size(tensor->type)));
    return tensor;
}

static Number fold_of_nothing(Fold fold, ElementType type) {
    if (fold == FOLD_SUM || fold == FOLD_PRODUCT)
        return fold == FOLD_PRODUCT;
    if (type_is_float(type))
        return fold == FOLD_MAX ? -INFINITY : INFINITY;
    return fold == FOLD_MAX ? type_facts(type)->lowest : type_facts(type)->largest;
}

const Array *array_reduce(Gpu *gpu, const Array *x, uint32_t axes, Fold fold, Gives gives) {
    Shape kept = x->shape;
    int order[MAX_RANK] = {0}, count = 0;
    ReduceWork work = {
        .fold = fold,
        gives,
        array_literal(gpu, x->type, fold_of_nothing(fold, x->type))->formula.steps->settings[0],
        .length = 1};
    for (uint32_t folded = 0; folded < 2; folded++)
        for (int axis = 0; axis < kept.rank; axis++)
            if ((axes >> axis & 1) == folded)
                order[count++] = axis;
    for (int axis = 0; axis < kept.rank; axis++) {
        work.length *= axes >> axis & 1 ? kept.dims[axis] : 1;
        kept.dims[axis] = axes >> axis & 1 ? 1 : kept.dims[axis];
    }
    const Array *result = array_create(gpu, gives == GIVES_VALUE ? x->type : TYPE_INT64, &kept);
    work.target = array_data(result);
    work.count = (int64_t)shape_count(&kept);
    if (work.count && gpu_is_well(gpu)) {
        lay_out(gpu, array_permute(gpu, x, order), NULL, &work.formula, NULL);
        gpu_check(gpu->device->reduce(&work));
    }
    return result;
}
