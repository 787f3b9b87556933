// Sends formulas and elements to the device, and brings elements back.
#include "backends/cuda/array.h"

#include <math.h>

enum {
    LEAST_TURNED = 16, // each side of a matrix that is worth turning in tiles
    LONG_RUN = 48,     // for a warp to share
    LEAST_SHARE = 16,  // of a run, for each thread
    MOST_PARTS = 1 << 12,
    ENOUGH_THREADS = 1 << 17, // to fill a large chip
};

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

// Finds a plain copy that reads along one axis, and writes along the last.
static bool as_transposition(const MapWork *map, TransposeWork *work) {
    const Formula *formula = &map->formula;
    const int64_t *from = formula->operands->strides, *to = map->target.strides;
    int last = formula->rank - 1, along = last - 1;
    if (formula->step_count > 1 || formula->steps->code != STEP_LOAD ||
        formula->steps->to.bits > 32 || last < 1 || to[last] != 1 || from[last] <= 1)
        return false;
    while (along >= 0 && from[along] != 1)
        along--;
    if (along < 0 || LESSER(formula->extents[along], formula->extents[last]) < LEAST_TURNED)
        return false;
    *work = (TransposeWork){.matrices = *map,
                            .rows = formula->extents[along],
                            .columns = formula->extents[last],
                            .source_stride = from[last],
                            .target_stride = to[along]};
    work->matrices.formula.extents[along] = work->matrices.formula.extents[last] = 1;
    work->matrices.count /= work->rows * work->columns;
    return true;
}

void array_write(Gpu *gpu, const Array *array, const Array *target, size_t start) {
    MapWork work = {.count = (int64_t)shape_count(&array->shape)};
    if (!work.count || !gpu_is_well(gpu))
        return;
    lay_out(gpu, array, target->formula.operands, &work.formula, &work.target);
    move_as_bits(&work.formula);
    work.target.start += (int64_t)start;
    TransposeWork turning;
    gpu_check(as_transposition(&work, &turning) ? gpu->device->transpose(&turning)
                                                : gpu->device->map(&work));
}

const Array *array_settle(Gpu *gpu, const Array *array) {
    if (is_dense(array))
        return array;
    const Array *dense = array_create(gpu, array->type, &array->shape);
    array_write(gpu, array, dense, 0);
    return dense;
}

// A convolution leaves its channels last, and the next one wants them so.
const Array *array_compute(Gpu *gpu, const Array *array) {
    const int64_t *strides = array->formula.operands->strides;
    int rank = array->shape.rank, order[MAX_RANK] = {0}, back[MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        int64_t own = strides[rank - 1 - axis];
        if (own <= 0 && array->shape.dims[axis] != 1)
            return array_settle(gpu, array);
        for (int other = 0; other < rank; other++)
            back[axis] +=
                other < axis ? strides[rank - 1 - other] >= own : strides[rank - 1 - other] > own;
        order[back[axis]] = axis;
    }
    return is_dense(array)
               ? array
               : array_permute(gpu, array_settle(gpu, array_permute(gpu, array, order)), back);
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

const Tensor *array_download(Gpu *gpu, Arena *arena, const Array *array) {
    if (array->host)
        return tensor_clone(arena, array->host);
    array = array_settle(gpu, array);
    Tensor *tensor = gpu_is_well(gpu) ? tensor_create(arena, array->type, &array->shape) : NULL;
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

// A warp shares a run that lies along the last axis. Few long runs are cut into parts, so that many
// blocks have work. The order of a sum depends only on the shape.
static void fold_runs(Gpu *gpu, ReduceWork *work, bool along_last) {
    work->team = work->length >= LONG_RUN && (along_last || work->count < WARP) ? WARP : 1;
    int64_t parts =
        LESSER(ENOUGH_THREADS / work->team / work->count, work->length / work->team / LEAST_SHARE);
    work->parts = parts < 4 ? 1 : LESSER(parts, MOST_PARTS);
    if (work->parts > 1)
        work->partials =
            (Partial *)gpu_allocate(gpu, (size_t)(work->count * work->parts), sizeof(Partial))
                ->data;
    if (!gpu_is_well(gpu))
        return;
    gpu_check(gpu->device->reduce(work));
    if (work->parts == 1)
        return;
    work->folded = work->partials;
    work->length = work->parts;
    work->parts = 1;
    work->team = work->length >= LONG_RUN ? WARP : 1;
    gpu_check(gpu->device->reduce(work));
}

const Array *array_reduce(Gpu *gpu, const Array *x, uint32_t axes, Fold fold, Gives gives) {
    Shape kept = x->shape;
    int order[MAX_RANK] = {0}, count = 0;
    ReduceWork work = {
        .fold = fold,
        .gives = gives,
        .start =
            array_literal(gpu, x->type, fold_of_nothing(fold, x->type))->formula.steps->settings[0],
        .length = 1};
    for (uint32_t folded = 0; folded < 2; folded++)
        for (int axis = 0; axis < kept.rank; axis++)
            if ((axes >> axis & 1) == folded)
                order[count++] = axis;
    bool along_last = true;
    for (int axis = 0; axis < kept.rank; axis++) {
        along_last = kept.dims[axis] == 1 ? along_last : axes >> axis & 1;
        work.length *= axes >> axis & 1 ? kept.dims[axis] : 1;
        kept.dims[axis] = axes >> axis & 1 ? 1 : kept.dims[axis];
    }
    const Array *result = array_create(gpu, gives == GIVES_VALUE ? x->type : TYPE_INT64, &kept);
    work.target = array_data(result);
    work.count = (int64_t)shape_count(&kept);
    if (work.count && gpu_is_well(gpu)) {
        lay_out(gpu, array_permute(gpu, x, order), NULL, &work.formula, NULL);
        fold_runs(gpu, &work, along_last);
    }
    return result;
}
