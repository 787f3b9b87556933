// Operators that keep a region of a tensor and fill in the rest.
#include "oracle/arithmetic.h"
#include "oracle/operators/tensor/moving.h"

#include <string.h>

static const Rule PAD_ORDER = {"pad-crop-order", BASIS_SILENT,
                               "negative pads may be removed before or after the others are added"};
static const Rule PAD_FROM_NOTHING = {
    "pad-from-nothing", BASIS_SILENT,
    "an axis that is empty, or is cropped to nothing or less, has no stated padding",
    .permits_error = true};

typedef enum { PAD_CONSTANT, PAD_REFLECT, PAD_EDGE, PAD_WRAP } PadMode;

typedef struct {
    PadMode mode;
    Cell fill;
    int64_t before[MAX_RANK], after[MAX_RANK]; // negative to crop
} Padding;

// The position in [0, length) that supplies any position on the line, or -1 if none does.
static int64_t supplier(PadMode mode, int64_t position, int64_t length) {
    if (position >= 0 && position < length)
        return position;
    if (mode == PAD_CONSTANT || length <= 0)
        return -1;
    if (mode == PAD_WRAP)
        return wrap_position(position, length);
    if (mode == PAD_EDGE || length == 1)
        return position < 0 ? 0 : length - 1;
    int64_t phase = wrap_position(position, 2 * (length - 1));
    return phase < length ? phase : 2 * (length - 1) - phase;
}

static Cell padded_cell(const Allowed *x, const Padding *padding, const int64_t *position,
                        bool crop_first) {
    if (!x->count)
        return padding->fill;
    int64_t source[MAX_RANK];
    for (int axis = 0; axis < x->shape.rank; axis++) {
        int64_t first = crop_first ? -LESSER(padding->before[axis], 0) : 0;
        int64_t end = x->shape.dims[axis] + (crop_first ? LESSER(padding->after[axis], 0) : 0);
        int64_t found =
            supplier(padding->mode, position[axis] - padding->before[axis] - first, end - first);
        if (found < 0)
            return padding->fill;
        source[axis] = first + found;
    }
    return allowed_get(x, position_offset(&x->shape, source));
}

static void pad(Call *call, const Padding *padding) {
    // Under this limit, no sum of a length and its pads can overflow.
    const int64_t limit = INT64_MAX / 4;
    const Allowed *x = call->inputs[0];
    Shape shape = x->shape;
    bool copies = padding->mode != PAD_CONSTANT, order_matters = false;
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t before = padding->before[axis], after = padding->after[axis];
        int64_t least = LESSER(before, after), most = GREATER(before, after);
        if (least < -limit || most > limit || shape.dims[axis] > limit)
            call_beyond(call, "a pad or a dimension is too large");
        int64_t kept = shape.dims[axis] + LESSER(before, 0) + LESSER(after, 0);
        if (kept < 0 || (copies && kept == 0))
            call_excuse(call, &PAD_FROM_NOTHING);
        order_matters |= copies && least < 0 && most > 0;
        shape.dims[axis] += before + after;
    }
    Allowed *y = call_output(call, 0, x->type, &shape);
    int64_t position[MAX_RANK] = {0};
    for (size_t i = 0; i < y->count; i++, position_advance(&shape, position)) {
        Cell cell = padded_cell(x, padding, position, true);
        if (order_matters)
            cell = cell_either(&PAD_ORDER, cell, padded_cell(x, padding, position, false));
        y->cells[i] = cell;
    }
}

static PadMode pad_mode(Call *call) {
    static const char *const NAMES[] = {"constant", "reflect", "edge", "wrap"};
    const char *name = node_string(call->node, "mode");
    for (PadMode mode = PAD_CONSTANT; mode <= (call->version >= 19 ? PAD_WRAP : PAD_EDGE); mode++)
        if (strcmp(name, NAMES[mode]) == 0)
            return mode;
    call_invalid(call, "this version has no mode '%s'", name);
}

static Cell pad_fill(Call *call, PadMode mode) {
    const Allowed *x = call->inputs[0], *given = call_named_input(call, "constant_value");
    if (mode != PAD_CONSTANT)
        return cell_opened(&PAD_FROM_NOTHING, cell_blank(x->type));
    if (call->version >= 11)
        return given ? call_single(call, given) : cell_blank(x->type);
    Allowed *converted = call_tensor(call, x->type, &SCALAR);
    allowed_put(converted, 0, cell_constant(x->math, node_float(call->node, "value")));
    return converted->cells[0];
}

static void run_pad(Call *call) {
    int rank = call->inputs[0]->shape.rank;
    Integers pads =
        call->version >= 11 ? call_list(call, call->inputs[1]) : node_ints(call->node, "pads");
    size_t count = pads.count / 2;
    REQUIRE(call, pads.count % 2 == 0 && (call_named_input(call, "axes") || count == (size_t)rank),
            "there are not two pads for each axis");
    const int *axes = call_listed_axes(call, rank, count);
    Padding padding = {pad_mode(call)};
    padding.fill = pad_fill(call, padding.mode);
    for (size_t i = 0; i < count; i++) {
        padding.before[axes[i]] = pads.items[i];
        padding.after[axes[i]] = pads.items[count + i];
    }
    pad(call, &padding);
}

static void run_center_crop_pad(Call *call) {
    const Allowed *x = call->inputs[0];
    Integers lengths = call_list(call, call->inputs[1]);
    REQUIRE(call, node_attribute(call->node, "axes") || lengths.count == (size_t)x->shape.rank,
            "there is not one length for each axis");
    const int *axes = call_listed_axes(call, x->shape.rank, lengths.count);
    Padding padding = {PAD_CONSTANT, cell_blank(x->type)};
    for (size_t i = 0; i < lengths.count; i++) {
        REQUIRE(call, lengths.items[i] >= 0, "a length is negative");
        // An odd element is added at the end, or taken from it.
        int64_t growth = lengths.items[i] - x->shape.dims[axes[i]];
        padding.before[axes[i]] = growth / 2;
        padding.after[axes[i]] = growth - growth / 2;
    }
    pad(call, &padding);
}

static void run_trilu(Call *call) {
    const Allowed *x = call->inputs[0], *given = call_input(call, 1);
    int rank = x->shape.rank;
    REQUIRE(call, rank >= 2, "the input has fewer than two axes");
    Cell boundary = given ? call_single(call, given) : cell_exact(0), blank = cell_blank(x->type);
    bool upper = node_int(call->node, "upper");
    const Arithmetic *math = call_math(call, TYPE_INT64);
    Allowed *y = call_output(call, 0, x->type, &x->shape);
    int64_t position[MAX_RANK] = {0};
    for (size_t i = 0; i < y->count; i++, position_advance(&y->shape, position)) {
        Cell diagonal = cell_exact(position[rank - 1] - position[rank - 2]);
        Cell kept = upper ? cell_less_or_equal(math, boundary, diagonal)
                          : cell_less_or_equal(math, diagonal, boundary);
        y->cells[i] = cell_select(kept, allowed_get(x, i), blank);
    }
}

const Operator PADDING_OPERATORS[] = {
    {"Pad", run_pad},
    {"CenterCropPad", run_center_crop_pad},
    {"Trilu", run_trilu},
    {0},
};
