// Reading and writing by index. A Gather and its Scatter find their places in the same way.
#include "backends/cuda/operators/operators.h"

static const Array *offsets(Gpu *gpu, const Array *indices, const Shape *data, int axis) {
    Step step = {STEP_INDEX, .settings = {{data->dims[axis]}, {cpu_strides(data).along[axis]}}};
    return array_step(gpu, step, TYPE_INT64, indices, NULL, NULL);
}

static const Array *gather(Call *call) {
    Gpu *gpu = call->gpu;
    const Array *x = call->inputs[0], *indices = call->inputs[1];
    int axis = from_front(call_int(call, "axis"), x->shape.rank);
    Lanes lanes = cpu_lanes(&x->shape, axis, axis + 1);
    const Array *column = array_reshape(gpu, indices, &SHAPE(shape_count(&indices->shape), 1));
    const Array *starts = array_positions(gpu, &SHAPE(lanes.outer, 1, lanes.inner),
                                          (Strides){{(int64_t)(lanes.length * lanes.inner), 0, 1}});
    return call_result(call, array_fetch(gpu, x,
                                         array_apply(gpu, STEP_Add, starts,
                                                     offsets(gpu, column, &x->shape, axis))));
}

static const Array *element_places(Call *call, Lanes *lanes) {
    const Shape *data = &call->inputs[0]->shape, *shape = &call->inputs[1]->shape;
    int axis = from_front(call_int(call, "axis"), data->rank);
    bool fits = shape->rank == data->rank && axis >= 0 && axis < data->rank;
    for (int i = 0; fits && i < data->rank; i++)
        fits = i == axis || shape->dims[i] <= data->dims[i];
    if (!fits) {
        job_stop(call->job, STATUS_ERROR, "the indices do not fit the data");
        return NULL;
    }
    Strides strides = cpu_strides(data);
    strides.along[axis] = 0;
    *lanes = cpu_lanes(shape, axis, axis + 1);
    return array_apply(call->gpu, STEP_Add, array_positions(call->gpu, shape, strides),
                       offsets(call->gpu, call->inputs[1], data, axis));
}

static const Array *tuple_places(Call *call, Lanes *lanes) {
    Gpu *gpu = call->gpu;
    const Array *indices = array_settle(gpu, call->inputs[1]);
    const Shape *data = &call->inputs[0]->shape;
    int last = indices->shape.rank - 1, batch = (int)call_int(call, "batch_dims"),
        width = (int)indices->shape.dims[last];
    *lanes = (Lanes){shape_span(data, 0, batch), shape_span(&indices->shape, batch, last),
                     shape_span(data, batch + width, data->rank)};
    Shape tuples = SHAPE(lanes->outer, lanes->length, 1);
    const Array *places =
        array_positions(gpu, &SHAPE(lanes->outer, lanes->length, lanes->inner),
                        (Strides){{(int64_t)shape_span(data, batch, data->rank), 0, 1}});
    for (int i = 0; i < width; i++) {
        const Array *part = array_view(gpu, indices, &tuples, i,
                                       (Strides){{(int64_t)lanes->length * width, width}});
        places = array_apply(gpu, STEP_Add, places, offsets(gpu, part, data, batch + i));
    }
    return places;
}

enum { BY_ELEMENT, BY_TUPLE };

static const Array *find_places(Call *call, Lanes *lanes) {
    return call->row->variant == BY_TUPLE ? tuple_places(call, lanes) : element_places(call, lanes);
}

static const Array *gather_places(Call *call) {
    Lanes lanes;
    const Array *places = find_places(call, &lanes);
    return places ? call_result(call, array_fetch(call->gpu, call->inputs[0], places)) : NULL;
}

static const Array *scatter(Call *call) {
    static const Fold FOLDS[] = {FOLD_REPLACE, FOLD_SUM, FOLD_PRODUCT, FOLD_MAX, FOLD_MIN};
    Gpu *gpu = call->gpu;
    Lanes lanes;
    int reduction = 0;
    const Array *places = find_places(call, &lanes),
                *y = array_create(gpu, call->type, &call->shape);
    if (!places || !job_choice(call->job, "reduction", "none add mul max min", &reduction))
        return NULL;
    array_write(gpu, call->inputs[0], y, 0);
    LaneWork work = {format_of(call->type),
                     FOLDS[reduction],
                     array_data(array_settle(gpu, call->inputs[2])),
                     (const int64_t *)array_data(array_settle(gpu, places)),
                     array_data(y),
                     (int64_t)lanes.outer,
                     (int64_t)lanes.length,
                     (int64_t)lanes.inner};
    if (shape_count(&places->shape) && gpu_is_well(gpu))
        gpu_check(gpu->device->lanes(&work));
    return y;
}

static const Array *one_hot(Call *call) {
    Gpu *gpu = call->gpu;
    int axis = from_front(call_int(call, "axis"), call->shape.rank);
    Shape others = call->shape;
    int64_t depth = others.dims[axis];
    others.dims[axis] = 1;
    const Array *index = array_reshape(gpu, array_cast(gpu, call->inputs[0], TYPE_INT64), &others),
                *classes = cuda_count_along(gpu, others.rank, axis, depth);
    const Array *hot = array_apply(gpu, STEP_Equal, index, classes);
    if (job_version(call->job) >= 11)
        hot = array_apply(
            gpu, STEP_BitwiseOr, hot,
            array_apply(gpu, STEP_Equal, index, array_with(gpu, STEP_Sub, classes, depth)));
    return array_fetch(gpu, call->inputs[2], hot);
}

const CudaOperator CUDA_GATHER_OPERATORS[] = {
    {"Gather", gather},
    {"GatherElements", gather_places, .variant = BY_ELEMENT},
    {"GatherND", gather_places, .variant = BY_TUPLE},
    {"Scatter", scatter, .variant = BY_ELEMENT},
    {"ScatterElements", scatter, .variant = BY_ELEMENT},
    {"ScatterND", scatter, .variant = BY_TUPLE},
    {"OneHot", one_hot, 1U << 1},
    {0},
};
