// Unique. Its items are the slices along an axis, or the elements.
#include "backends/cpu/job.h"
#include "model/map.h"

#include <stdlib.h>

typedef struct {
    const Tensor *x;
    Lanes lanes;
} Items;

// A run of equal items in the sorted order, whose first is the earliest.
typedef struct {
    size_t earliest, start, count;
} Group;

static int compare_items(const Items *items, size_t a, size_t b) {
    const Tensor *x = items->x;
    int order = 0;
    for (size_t lane = 0; !order && lane < items->lanes.outer * items->lanes.inner; lane++) {
        size_t first = cpu_lane_at(items->lanes, lane, a),
               second = cpu_lane_at(items->lanes, lane, b);
        order = x->type == TYPE_STRING
                    ? texts_compare(tensor_texts(x)[first], tensor_texts(x)[second])
                    : cpu_compare(x, first, second);
    }
    return order;
}

static int by_value_then_place(const void *first, const void *second, void *items) {
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    int order = compare_items(items, a, b);
    return order ? order : (a > b) - (a < b);
}

static int by_appearance(const void *first, const void *second) {
    const Group *a = first, *b = second;
    return (a->earliest > b->earliest) - (a->earliest < b->earliest);
}

static size_t find_groups(Items *items, size_t *order, Group *groups) {
    size_t count = 0;
    for (size_t i = 0; i < items->lanes.length; i++)
        order[i] = i;
    qsort_r(order, items->lanes.length, sizeof *order, by_value_then_place, items);
    for (size_t i = 0; i < items->lanes.length; i++)
        if (i && !compare_items(items, order[i - 1], order[i]))
            groups[count - 1].count++;
        else
            groups[count++] = (Group){order[i], i, 1};
    return count;
}

static bool unique(Job *job) {
    const Tensor *x = job_input(job, 0);
    Shape shape = job_has(job, "axis") ? x->shape : SHAPE(x->count);
    int axis = 0;
    if (job->probing || !job_axis(job, job_int(job, "axis"), shape.rank, &axis))
        return false;
    Items items = {x, cpu_lanes(&shape, axis, axis + 1)};
    size_t length = items.lanes.length, inner = items.lanes.inner;
    size_t *order = job_buffer(job, length, sizeof *order);
    Group *groups = job_buffer(job, length, sizeof *groups);
    if (!order || !groups)
        return false;
    size_t count = find_groups(&items, order, groups);
    if (!job_int(job, "sorted"))
        qsort(groups, count, sizeof *groups, by_appearance);
    shape.dims[axis] = (int64_t)count;
    Tensor *y = job_output(job, 0, x->type, &shape),
           *firsts = job_output(job, 1, TYPE_INT64, &SHAPE(count));
    Tensor *places = job_output(job, 2, TYPE_INT64, &SHAPE(length)),
           *counts = job_output(job, 3, TYPE_INT64, &SHAPE(count));
    if (!y || !firsts || !places || !counts)
        return false;
    for (size_t i = 0; i < count; i++) {
        for (size_t outer = 0; y->count && outer < items.lanes.outer; outer++)
            cpu_move(y, (outer * count + i) * inner, x,
                     (outer * length + groups[i].earliest) * inner, inner);
        cpu_set_whole(firsts, i, groups[i].earliest);
        cpu_set_whole(counts, i, groups[i].count);
        for (size_t j = 0; j < groups[i].count; j++)
            cpu_set_whole(places, order[groups[i].start + j], i);
    }
    return true;
}

const CpuOperator CPU_UNIQUE_OPERATORS[] = {
    {"Unique", unique},
    {0},
};
