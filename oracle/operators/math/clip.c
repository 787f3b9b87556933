// Clip, whose bounds are attributes before version 11 and inputs from then on.
#include "oracle/arithmetic.h"
#include "oracle/call.h"

static const Rule RULE_BOUND_SHAPE = {"clip-bound-shape", BASIS_UNDEFINED,
                                      "a bound of Clip must be a scalar", .permits_error = true};
static const Rule RULE_BOUND_OMITTED = {
    "clip-bound-omitted", BASIS_SILENT,
    "an omitted bound of Clip is the type's finite extreme in the prose, and none in the body"};
static const Rule RULE_BOUNDS_CROSSED = {
    "clip-bounds-crossed", BASIS_SILENT,
    "before opset 13, Clip does not say which bound wins when min is above max",
    .permits_error = true};

typedef struct {
    Cell cell;
    bool omitted;
} Bound;

// `side` is -1 for the lower bound and 1 for the upper.
static Bound read_bound(Call *call, const char *name, int side) {
    const Arithmetic *math = call->inputs[0]->math;
    const Allowed *input = call_named_input(call, name);
    if (input) {
        REQUIRE(call, input->count == 1, "'%s' has %zu elements, and must be a scalar", name,
                input->count);
        if (input->shape.rank)
            call_excuse(call, &RULE_BOUND_SHAPE);
        return (Bound){allowed_get(input, 0)};
    }
    if (attributes_find(call->node->attributes, name))
        return (Bound){cell_flush(math, cell_exact(node_float(call->node, name)))};
    // As an attribute, the default is the extreme of float32 whatever the type.
    Number extreme = call->version < 11 ? LESSER(math->largest, FLT_MAX) : math->largest;
    if (math->integer)
        return (Bound){cell_exact(side < 0 ? math->lowest : extreme)};
    Cell none = cell_exact(side * INFINITY);
    cell_include(&none, side * extreme);
    return (Bound){none, .omitted = true};
}

static Cell clip(const Arithmetic *math, Cell x, Bound min, Bound max, bool max_wins) {
    Cell y = cell_min(math, cell_max(math, x, min.cell), max.cell);
    if (!max_wins && min.cell.high > max.cell.low) {
        Cell other = cell_max(math, cell_min(math, x, max.cell), min.cell);
        y = cell_under(&RULE_BOUNDS_CROSSED, cell_union(y, other));
    }
    bool unbounded =
        (min.omitted && x.low < min.cell.high) || (max.omitted && x.high > max.cell.low);
    return unbounded ? cell_under(&RULE_BOUND_OMITTED, y) : y;
}

static void run_clip(Call *call) {
    const Allowed *x = call->inputs[0];
    Bound min = read_bound(call, "min", -1), max = read_bound(call, "max", 1);
    bool max_wins = call->version >= 13;
    if (!max_wins && min.cell.high > max.cell.low)
        call_excuse(call, &RULE_BOUNDS_CROSSED);
    Allowed *y = call_output(call, 0, x->type, &x->shape);
    for (size_t i = 0; i < y->count; i++)
        allowed_put(y, i, clip(x->math, allowed_get(x, i), min, max, max_wins));
}

const Operator CLIP_OPERATORS[] = {
    {"Clip", run_clip},
    {0},
};
