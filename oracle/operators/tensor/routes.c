#include "oracle/operators/tensor/routes.h"

const Rule *call_index_fault(Call *call, Cell index, Number least, Number most) {
    if (!index.open && index.low >= least && index.high <= most)
        return NULL;
    call_excuse(call, &RULE_INDEX_RANGE);
    return index.open ? index.rule : &RULE_INDEX_RANGE;
}

// Extends the places of a tuple by its next index, which is in range.
static void branch(Call *call, Places *places, Cell index, int64_t length, size_t stride) {
    int64_t first = wrap_position((int64_t)index.low, length);
    size_t choices = (size_t)LESSER(index.high - index.low + 1, length);
    call_spend(call, (Number)places->count * choices);
    size_t *items = SCRATCH(call, size_t, places->count * choices), count = 0;
    for (size_t i = 0; i < places->count; i++)
        for (size_t choice = 0; choice < choices; choice++)
            items[count++] = places->items[i] + ((size_t)first + choice) % (size_t)length * stride;
    places->items = items;
    places->count = count;
}

// Reads `count` tuples, whose members index the axes [from, to) of the data.
static void find_places(Call *call, Routes *routes, const Shape *data, int from, int to,
                        const Allowed *indices, size_t count) {
    static const size_t ORIGIN = 0;
    int64_t strides[MAX_RANK];
    shape_strides(data, strides);
    call_spend(call, indices->count);
    Places *places = SCRATCH(call, Places, count);
    routes->places = places;
    routes->exact = true;
    for (size_t tuple = 0, next = 0; tuple < count; tuple++) {
        places[tuple] = (Places){0, &ORIGIN, 1};
        for (int axis = from; axis < to; axis++) {
            Cell index = allowed_get(indices, next++);
            int64_t length = data->dims[axis];
            if (!routes->fault)
                routes->fault = call_index_fault(call, index, -length, length - 1);
            if (!length)
                continue;
            places[tuple].nominal +=
                (size_t)(wrap_position((int64_t)index.nominal, length) * strides[axis]);
            if (routes->fault)
                continue;
            call_note_negative(call, (int64_t)index.low);
            branch(call, &places[tuple], index, length, (size_t)strides[axis]);
        }
        routes->exact &= places[tuple].count == 1;
    }
}

static void append_dims(Call *call, Shape *shape, const Shape *source, int from, int to) {
    for (int axis = from; axis < to; axis++)
        call_append_dim(call, shape, source->dims[axis]);
}

// Each tuple picks a block of the axes from `to` on, once for each position before axis `from`.
// Those positions share the tuples, or if `batched` each has its own.
static void route_blocks(Call *call, Routes *routes, const Shape *data, int from, int to,
                         int64_t tuples, bool batched) {
    int64_t outer = (int64_t)shape_span(data, 0, from);
    Shape folded = SHAPE(outer, tuples, (int64_t)shape_span(data, to, data->rank));
    routes->count = call_count(call, &routes->shape);
    routes->starts = call_strided_offsets(
        call, &folded, (int64_t[]){(int64_t)shape_span(data, from, data->rank), 0, 1}, 0);
    routes->tuples =
        call_strided_offsets(call, &folded, (int64_t[]){batched ? tuples : 0, 1, 0}, 0);
}

Routes routes_to_slices(Call *call, const Shape *data, const Allowed *indices, int axis) {
    Routes routes = {0};
    append_dims(call, &routes.shape, data, 0, axis);
    append_dims(call, &routes.shape, &indices->shape, 0, indices->shape.rank);
    append_dims(call, &routes.shape, data, axis + 1, data->rank);
    route_blocks(call, &routes, data, axis, axis + 1, (int64_t)indices->count, false);
    find_places(call, &routes, data, axis, axis + 1, indices, indices->count);
    return routes;
}

Routes routes_to_elements(Call *call, const Shape *data, const Allowed *indices, int axis) {
    Routes routes = {indices->shape, indices->count};
    REQUIRE(call, routes.shape.rank == data->rank, "the indices and the data differ in rank");
    for (int other = 0; other < data->rank; other++)
        REQUIRE(call, other == axis || routes.shape.dims[other] <= data->dims[other],
                "the indices are longer than the data on axis %d", other);
    int64_t strides[MAX_RANK];
    shape_strides(data, strides);
    strides[axis] = 0;
    routes.starts = call_strided_offsets(call, &routes.shape, strides, 0);
    routes.tuples = call_broadcast_offsets(call, &routes.shape, &routes.shape);
    find_places(call, &routes, data, axis, axis + 1, indices, indices->count);
    return routes;
}

Routes routes_by_tuples(Call *call, const Shape *data, const Allowed *indices, int64_t batch_rank) {
    const Shape *given = &indices->shape;
    REQUIRE(call, batch_rank >= 0 && batch_rank < LESSER(given->rank, data->rank),
            "the data and the indices each need an axis beyond those of the batch");
    int from = (int)batch_rank, last = given->rank - 1;
    for (int axis = 0; axis < from; axis++)
        REQUIRE(call, given->dims[axis] == data->dims[axis],
                "the indices and the data differ on batch axis %d", axis);
    REQUIRE(call, given->dims[last] <= data->rank - from,
            "a tuple has more indices than the data has axes");
    int to = from + (int)given->dims[last];
    Routes routes = {0};
    append_dims(call, &routes.shape, given, 0, last);
    append_dims(call, &routes.shape, data, to, data->rank);
    route_blocks(call, &routes, data, from, to, (int64_t)shape_span(given, from, last), true);
    find_places(call, &routes, data, from, to, indices, shape_span(given, 0, last));
    return routes;
}
