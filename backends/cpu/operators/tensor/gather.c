// Reading and writing by index. A Gather and its Scatter find their places in the same way.
#include "backends/cpu/operators/math/elementwise.h"

// Where runs of elements lie in the data.
typedef struct {
    size_t *starts;
    size_t count, run;
} Places;

static bool index_at(Job *job, size_t at, int64_t extent, size_t *index) {
    int64_t given = (int64_t)cpu_whole(job_input(job, 1), at);
    REQUIRE(job, given >= -extent && given < extent, "index %ld is out of range", (long)given);
    *index = (size_t)(given < 0 ? given + extent : given);
    return true;
}

static bool append_axes(Job *job, Shape *shape, const Shape *source, int from, int to) {
    for (int axis = from; axis < to; axis++)
        if (!job_append_axis(job, shape, source->dims[axis]))
            return false;
    return true;
}

static bool gather(Job *job) {
    const Tensor *x = job_input(job, 0), *indices = job_input(job, 1);
    Shape shape = SCALAR;
    int axis = 0;
    if (!job_axis(job, job_int(job, "axis"), x->shape.rank, &axis) ||
        !append_axes(job, &shape, &x->shape, 0, axis) ||
        !append_axes(job, &shape, &indices->shape, 0, indices->shape.rank) ||
        !append_axes(job, &shape, &x->shape, axis + 1, x->shape.rank))
        return false;
    Tensor *y = job_result(job, x->type, &shape);
    Lanes lanes = cpu_lanes(&x->shape, axis, axis + 1);
    for (size_t i = 0, index = 0; y && i < lanes.outer * indices->count; i++) {
        if (!index_at(job, i % indices->count, x->shape.dims[axis], &index))
            return false;
        cpu_move(y, i * lanes.inner, x, (i / indices->count * lanes.length + index) * lanes.inner,
                 lanes.inner);
    }
    return y != NULL;
}

static bool element_places(Job *job, Places *places) {
    const Shape *data = &job_input(job, 0)->shape, *shape = &job_input(job, 1)->shape;
    int axis = 0;
    if (!job_axis(job, job_int(job, "axis"), data->rank, &axis))
        return false;
    REQUIRE(job, shape->rank == data->rank, "the ranks differ");
    for (int i = 0; i < data->rank; i++)
        REQUIRE(job, i == axis || shape->dims[i] <= data->dims[i], "the indices exceed the data");
    *places = (Places){job_scratch(job, shape_count(shape), sizeof(size_t)), shape_count(shape), 1};
    if (!places->starts)
        return false;
    Strides strides = cpu_strides(data);
    size_t stride = (size_t)strides.along[axis], index = 0;
    strides.along[axis] = 0;
    WALK(walk, shape, strides) {
        for (size_t i = 0; i < walk.length; i++) {
            if (!index_at(job, walk.start + i, data->dims[axis], &index))
                return false;
            places->starts[walk.start + i] = cpu_walk_at(&walk, 0, i) + index * stride;
        }
    }
    return true;
}

// The shape of what the index tuples select.
static bool tuple_shape(Job *job, Shape *shape) {
    const Shape *data = &job_input(job, 0)->shape, *indices = &job_input(job, 1)->shape;
    int64_t batch = job_int(job, "batch_dims");
    REQUIRE(job,
            batch >= 0 && batch < indices->rank &&
                indices->dims[indices->rank - 1] <= data->rank - batch,
            "the index tuples do not fit the data");
    for (int axis = 0; axis < batch; axis++)
        REQUIRE(job, data->dims[axis] == indices->dims[axis], "the batch extents differ");
    *shape = *indices;
    shape->rank--;
    return append_axes(job, shape, data, (int)(batch + indices->dims[shape->rank]), data->rank);
}

// For a selection that is not empty.
static bool tuple_places(Job *job, Places *places) {
    const Shape *data = &job_input(job, 0)->shape, *indices = &job_input(job, 1)->shape;
    int last = indices->rank - 1, batch = (int)job_int(job, "batch_dims");
    int end = batch + (int)indices->dims[last];
    size_t count = shape_span(indices, 0, last), in_a_batch = shape_span(indices, batch, last);
    *places =
        (Places){job_scratch(job, count, sizeof(size_t)), count, shape_span(data, end, data->rank)};
    for (size_t i = 0, next = 0, index = 0; places->starts && i < count; i++) {
        size_t start = i / in_a_batch;
        for (int axis = batch; axis < end; axis++) {
            if (!index_at(job, next++, data->dims[axis], &index))
                return false;
            start = start * (size_t)data->dims[axis] + index;
        }
        places->starts[i] = start * places->run;
    }
    return places->starts != NULL;
}

static bool gather_places(Job *job, const Shape *shape, bool (*find)(Job *, Places *)) {
    const Tensor *x = job_input(job, 0);
    Tensor *y = job_result(job, x->type, shape);
    Places places;
    if (!y || !find(job, &places))
        return false;
    for (size_t i = 0; i < places.count; i++)
        cpu_move(y, i * places.run, x, places.starts[i], places.run);
    return true;
}

static bool gather_elements(Job *job) {
    return gather_places(job, &job_input(job, 1)->shape, element_places);
}

static bool gather_tuples(Job *job) {
    Shape shape;
    return tuple_shape(job, &shape) && gather_places(job, &shape, tuple_places);
}

typedef enum { MERGE_NONE, MERGE_ADD, MERGE_MULTIPLY, MERGE_MAX, MERGE_MIN, MERGE_MEAN } Merge;

static double merge_reals(Merge merge, double a, double b) {
    switch (merge) {
    case MERGE_ADD: return a + b;
    case MERGE_MULTIPLY: return a * b;
    case MERGE_MAX: return cpu_greatest(a, b);
    default: return cpu_least(a, b);
    }
}

static Whole merge_wholes(Merge merge, Whole a, Whole b) {
    switch (merge) {
    case MERGE_ADD: return a + b;
    case MERGE_MULTIPLY: return (uint64_t)a * (uint64_t)b;
    case MERGE_MAX: return GREATER(a, b);
    default: return LESSER(a, b);
    }
}

typedef struct {
    Whole whole;
    long double real; // so that doubles cannot overflow
    size_t count;
} Total;

static void add_to_total(Total *total, const Tensor *tensor, size_t index) {
    if (type_is_float(tensor->type))
        total->real += cpu_real(tensor, index);
    else
        total->whole += cpu_whole(tensor, index);
    total->count++;
}

// The old element counts once, and the mean of integers is rounded down.
static bool scatter_means(Job *job, const Places *places, Tensor *y) {
    REQUIRE(job, y->type != TYPE_BOOL, "bool has no mean");
    Total *totals = job_scratch(job, y->count, sizeof *totals);
    for (size_t i = 0; totals && i < places->count * places->run; i++)
        add_to_total(&totals[places->starts[i / places->run] + i % places->run], job_input(job, 2),
                     i);
    for (size_t i = 0; totals && i < y->count; i++) {
        Total *total = &totals[i];
        if (!total->count)
            continue;
        add_to_total(total, y, i);
        Whole count = total->count;
        if (type_is_float(y->type))
            cpu_set_real(y, i, (double)(total->real / total->count));
        else
            cpu_set_whole(y, i, total->whole / count - (total->whole % count < 0));
    }
    return totals != NULL;
}

static bool scatter_places(Job *job, const Shape *shape, bool (*find)(Job *, Places *)) {
    const Tensor *x = job_input(job, 0), *updates = job_input(job, 2);
    int merge = 0;
    REQUIRE(job, shape_equal(&updates->shape, shape), "the updates have the wrong shape");
    if (!job_choice(job, "reduction",
                    job_version(job) < 29 ? "none add mul max min" : "none add mul max min mean",
                    &merge))
        return false;
    if (merge && x->type == TYPE_STRING)
        return JOB_DECLINE(job, "a reduction of strings is not supported");
    Tensor *y = job_result(job, x->type, &x->shape);
    Places places = {0};
    if (!y || (updates->count && !find(job, &places)))
        return false;
    cpu_move(y, 0, x, 0, x->count);
    if (merge == MERGE_MEAN)
        return scatter_means(job, &places, y);
    for (size_t i = 0; i < places.count * places.run; i++) {
        size_t at = places.starts[i / places.run] + i % places.run;
        if (merge == MERGE_NONE)
            cpu_move(y, at, updates, i, 1);
        else if (type_is_float(y->type))
            cpu_set_real(y, at, merge_reals(merge, cpu_real(y, at), cpu_real(updates, i)));
        else
            cpu_set_whole(y, at, merge_wholes(merge, cpu_whole(y, at), cpu_whole(updates, i)));
    }
    return true;
}

static bool scatter_elements(Job *job) {
    return scatter_places(job, &job_input(job, 1)->shape, element_places);
}

static bool scatter_tuples(Job *job) {
    Shape shape;
    return tuple_shape(job, &shape) && scatter_places(job, &shape, tuple_places);
}

const CpuOperator CPU_GATHER_OPERATORS[] = {
    {"Gather", gather},
    {"GatherElements", gather_elements},
    {"GatherND", gather_tuples},
    {"Scatter", scatter_elements},
    {"ScatterElements", scatter_elements},
    {"ScatterND", scatter_tuples},
    {0},
};
