#include "oracle/operators/algebra/lanes.h"

Lanes call_lanes(Call *call, const Allowed *tensor, AxisSet axes) {
    Groups groups = call_groups(call, &tensor->shape, axes);
    return (Lanes){tensor, groups, SCRATCH(call, Cell, groups.size)};
}

const Cell *lanes_read(const Lanes *lanes, size_t lane) {
    for (size_t i = 0; i < lanes->groups.size; i++)
        lanes->cells[i] = allowed_get(lanes->tensor, group_element(&lanes->groups, lane, i));
    return lanes->cells;
}

Allowed *call_mapped_lanes(Call *call, const Allowed *x, AxisSet axes, LaneFunction *function) {
    Allowed *y = call_tensor(call, x->type, &x->shape);
    if (!y->count)
        return y;
    Lanes lanes = call_lanes(call, x, axes);
    Cell *mapped = SCRATCH(call, Cell, lanes.groups.size);
    for (size_t lane = 0; lane < lanes.groups.count; lane++) {
        function(x->math, lanes_read(&lanes, lane), lanes.groups.size, mapped);
        for (size_t i = 0; i < lanes.groups.size; i++)
            allowed_put(y, group_element(&lanes.groups, lane, i), mapped[i]);
    }
    return y;
}

void call_normalize_lanes(Call *call, LaneFunction *function) {
    const Allowed *x = call->inputs[0];
    int axis = call_axis(call, node_int(call->node, "axis"), x->shape.rank);
    // Before version 13 the input counts as a matrix, whose rows begin at the axis.
    AxisSet axes = axis_span(axis, call->version < 13 ? x->shape.rank : axis + 1);
    call_set_output(call, 0, call_mapped_lanes(call, x, axes, function));
}

AxisSet call_reduced_axes(Call *call, int rank) {
    const Allowed *given = call_named_input(call, "axes");
    REQUIRE(call, !given || given->shape.rank == 1, "the axes are not a list");
    Integers listed;
    call_integers_named(call, "axes", &listed);
    if (listed.count)
        return call_axis_set(call, listed, rank);
    return node_int(call->node, "noop_with_empty_axes") ? 0 : axis_span(0, rank);
}
