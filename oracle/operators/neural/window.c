#include "oracle/operators/neural/window.h"

#include <inttypes.h>
#include <string.h>

static const Rule NEGATIVE_PAD = {"negative-pad", BASIS_SILENT,
                                  "padding that comes out negative may crop, or count as none",
                                  .permits_error = true};
static const Rule ODD_PAD = {"transposed-odd-pad", BASIS_SILENT,
                             "before opset 11 the text gives an odd pad to both sides"};
static const Rule NO_WINDOW_FITS = {
    "no-window-fits", BASIS_SILENT,
    "for a window larger than the padded input, the formula and shape inference disagree",
    .permits_error = true};
static const Rule WINDOW_IN_END_PAD = {
    "window-in-end-padding", BASIS_SILENT,
    "a pooling window that starts in the end padding may be counted or dropped",
    .permits_error = true};
static const Rule VALID_CEILING = {
    "valid-with-ceil-mode", BASIS_SILENT,
    "with VALID and ceil_mode the formula rounds down, and shape inference rounds up"};
static const Rule TRANSPOSED_SAME = {
    "transposed-same-size", BASIS_SILENT,
    "with SAME, and output_padding or a negative pad, the text and shape inference differ in size"};

// With every length within this, sums of a few products of two lengths cannot overflow.
enum { LONGEST = 1 << 30 };

typedef enum { PAD_EXPLICIT, PAD_VALID, PAD_SAME_UPPER, PAD_SAME_LOWER } AutoPad;

// What half of a negative total of padding is taken to be.
typedef enum { AS_NONE, CUT_HALF, FLOORED_HALF, CUT_HALF_OF_NEXT, HALVING_COUNT } Halving;

Shape spatial_shape(Call *call, const Allowed *tensor) {
    REQUIRE(call, tensor->shape.rank >= 3, "an input has no spatial axis");
    return shape_reduced(&tensor->shape, axis_span(0, 2), false);
}

Shape batched_shape(int64_t batch, int64_t channels, const Shape *spatial) {
    Shape shape = {spatial->rank + 2, {batch, channels}};
    memcpy(shape.dims + 2, spatial->dims, (size_t)spatial->rank * sizeof(int64_t));
    return shape;
}

static int64_t checked_length(Call *call, const char *name, int64_t length, int64_t least) {
    REQUIRE(call, length >= least, "%s has the entry %" PRId64, name, length);
    if (length > LONGEST)
        call_beyond(call, "%s has an entry over %d", name, LONGEST);
    return length;
}

// Reads a list whose entries default to the least that is allowed.
static void read_lengths(Call *call, const char *name, int count, int64_t least, int64_t *lengths) {
    Integers given = node_ints(call->node, name);
    REQUIRE(call, !given.count || given.count == (size_t)count, "%s has %zu entries, not %d", name,
            given.count, count);
    for (int i = 0; i < count; i++)
        lengths[i] = given.count ? checked_length(call, name, given.items[i], least) : least;
}

static AutoPad read_auto_pad(Call *call) {
    static const char *const NAMES[] = {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"};
    const char *name = node_string(call->node, "auto_pad");
    for (AutoPad mode = PAD_EXPLICIT; mode < COUNT_OF(NAMES); mode++) {
        if (*name && !string_equal(name, NAMES[mode]))
            continue;
        REQUIRE(call, mode == PAD_EXPLICIT || !node_ints(call->node, "pads").count,
                "it has both auto_pad and pads");
        return mode;
    }
    call_invalid(call, "auto_pad cannot be '%s'", name);
}

// Both the image and the places start as `given`.
static Windows read_windows(Call *call, const Shape *given, const Shape *kernel) {
    int rank = given->rank;
    REQUIRE(call, kernel->rank == rank, "the kernel has %d axes, not %d", kernel->rank, rank);
    if (rank + 2 > MAX_RANK)
        call_beyond(call, "a rank is over the limit of %d", MAX_RANK);
    Windows windows = {*given, *kernel, *given};
    int64_t pads[2 * MAX_RANK] = {0};
    read_lengths(call, "strides", rank, 1, windows.strides);
    read_lengths(call, "dilations", rank, 1, windows.dilations);
    read_lengths(call, "pads", 2 * rank, 0, pads);
    for (int axis = 0; axis < rank; axis++) {
        checked_length(call, "the image's shape", given->dims[axis], 0);
        checked_length(call, "the kernel's shape", kernel->dims[axis], 1);
        windows.before[axis] = pads[axis];
        windows.after[axis] = pads[rank + axis];
    }
    size_t taps = 0;
    REQUIRE(call, shape_checked_count(kernel, &taps), "the kernel is too large");
    return windows;
}

// The length that a row of windows covers, padding included.
static int64_t covered_length(const Windows *windows, int axis, int64_t places) {
    return (places - 1) * windows->strides[axis] +
           (windows->kernel.dims[axis] - 1) * windows->dilations[axis] + 1;
}

static int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }
static int64_t ceiling_divide(int64_t a, int64_t b) { return -floor_divide(-a, b); }

static Windows split_padding(Windows windows, const int64_t *totals, bool odd_at_end,
                             Halving halving) {
    for (int axis = 0; axis < windows.image.rank; axis++) {
        int64_t total = totals[axis];
        const int64_t halves[] = {0, total / 2, floor_divide(total, 2), (total + 1) / 2};
        windows.before[axis] = total < 0 ? halves[halving] : (total + !odd_at_end) / 2;
        windows.after[axis] = total - windows.before[axis];
    }
    return windows;
}

// Adds each way to split the totals that the layouts do not have yet.
static void add_splits(Call *call, Layouts *layouts, const Windows *windows, const int64_t *totals,
                       bool odd_at_end) {
    for (int axis = 0; axis < windows->image.rank; axis++) {
        if (totals[axis] < 0) {
            layouts->rule = &NEGATIVE_PAD;
            call_excuse(call, &NEGATIVE_PAD);
        }
    }
    for (Halving halving = AS_NONE; halving < HALVING_COUNT; halving++) {
        Windows split = split_padding(*windows, totals, odd_at_end, halving);
        bool known = false;
        FOR_EACH (layout, *layouts)
            known |= memcmp(layout->before, split.before, sizeof split.before) == 0;
        if (!known)
            layouts->items[layouts->count++] = split;
    }
}

static bool drops_end_window(const Call *call) {
    return call->version >= 22 &&
           (node_is(call->node, "MaxPool") || node_is(call->node, "AveragePool"));
}

static bool ends_in_padding(const Windows *windows, int axis, int64_t places) {
    return window_coordinate(windows, axis, places - 1, 0) >= windows->image.dims[axis];
}

static int64_t count_places(Call *call, const Windows *windows, int axis, AutoPad mode) {
    int64_t room = windows->before[axis] + windows->image.dims[axis] + windows->after[axis] -
                   covered_length(windows, axis, 1);
    int64_t whole = floor_divide(room, windows->strides[axis]) + 1, places = whole;
    bool ceiling = node_int(call->node, "ceil_mode"), drops = drops_end_window(call);
    if (ceiling) {
        places = ceiling_divide(room, windows->strides[axis]) + 1;
        if (ends_in_padding(windows, axis, places)) {
            places--;
            if (!drops)
                call_doubt(call, &WINDOW_IN_END_PAD);
        }
    }
    if (drops && ends_in_padding(windows, axis, places))
        call_doubt(call, &WINDOW_IN_END_PAD);
    if (mode == PAD_VALID && places != whole) {
        call_doubt(call, &VALID_CEILING);
        places = whole;
    }
    REQUIRE(call, places >= 0, "the window is larger than the padded input");
    return places;
}

Layouts layouts_on_image(Call *call, const Shape *image, const Shape *kernel) {
    Windows windows = read_windows(call, image, kernel);
    AutoPad mode = read_auto_pad(call);
    bool same = mode >= PAD_SAME_UPPER;
    int64_t totals[MAX_RANK] = {0};
    for (int axis = 0; axis < image->rank; axis++) {
        int64_t places = same ? ceiling_divide(image->dims[axis], windows.strides[axis])
                              : count_places(call, &windows, axis, mode);
        windows.places.dims[axis] = places;
        totals[axis] = covered_length(&windows, axis, places) - image->dims[axis];
        if (!places)
            call_doubt(call, &NO_WINDOW_FITS);
        // Rounding up finds one more window in what SAME leaves over.
        if (same && totals[axis] < 0 && node_int(call->node, "ceil_mode") &&
            !drops_end_window(call))
            call_doubt(call, &WINDOW_IN_END_PAD);
    }
    Layouts layouts = {{windows}, !same};
    if (same)
        add_splits(call, &layouts, &windows, totals, mode == PAD_SAME_UPPER);
    return layouts;
}

Layouts layouts_from_places(Call *call, const Shape *places, const Shape *kernel) {
    Windows windows = read_windows(call, places, kernel);
    AutoPad mode = read_auto_pad(call);
    int64_t extra[MAX_RANK] = {0}, wanted[MAX_RANK] = {0}, totals[MAX_RANK] = {0};
    read_lengths(call, "output_padding", places->rank, 0, extra);
    read_lengths(call, "output_shape", places->rank, 0, wanted);
    bool sized = node_ints(call->node, "output_shape").count, same = mode >= PAD_SAME_UPPER;
    for (int axis = 0; axis < places->rank; axis++) {
        REQUIRE(call, extra[axis] < GREATER(windows.strides[axis], windows.dilations[axis]),
                "output_padding is not less than the stride or the dilation");
        int64_t full = covered_length(&windows, axis, places->dims[axis]) + extra[axis];
        int64_t length = sized  ? wanted[axis]
                         : same ? places->dims[axis] * windows.strides[axis]
                                : full - windows.before[axis] - windows.after[axis];
        windows.image.dims[axis] = checked_length(call, "the output's shape", length, 0);
        totals[axis] = full - length;
        if (same && !sized && (extra[axis] || totals[axis] < 0))
            call_doubt(call, &TRANSPOSED_SAME);
        if (!length || !places->dims[axis])
            call_excuse(call, &NO_WINDOW_FITS);
    }
    if (!sized && !same)
        return (Layouts){{windows}, 1};
    Layouts layouts = {.rule = &ODD_PAD};
    add_splits(call, &layouts, &windows, totals, mode == PAD_SAME_UPPER);
    if (call->version < 11)
        add_splits(call, &layouts, &windows, totals, mode != PAD_SAME_UPPER);
    return layouts;
}

Windows whole_window(const Shape *image) {
    Windows windows = {*image, *image, *image};
    for (int axis = 0; axis < image->rank; axis++)
        windows.places.dims[axis] = windows.strides[axis] = windows.dilations[axis] = 1;
    return windows;
}

static const Allowed *either_tensor(Call *call, const Allowed *a, const Allowed *b,
                                    const Rule *rule) {
    Allowed *both = call_tensor(call, a->type, &a->shape);
    for (size_t i = 0; i < both->count; i++)
        both->cells[i] = cell_under(rule, cell_union(allowed_get(a, i), allowed_get(b, i)));
    return both;
}

void run_layouts(Call *call, const Layouts *layouts, void (*kernel)(Call *, const Windows *)) {
    kernel(call, &layouts->items[0]);
    for (size_t i = 1; i < layouts->count; i++) {
        const Allowed **earlier =
            arena_copy(call->arena, call->outputs, call->output_count * sizeof(const Allowed *));
        kernel(call, &layouts->items[i]);
        for (size_t k = 0; k < call->output_count; k++)
            if (earlier[k])
                call->outputs[k] = either_tensor(call, earlier[k], call->outputs[k], layouts->rule);
    }
}

static int64_t tap_offset(const Windows *windows, const int64_t *place, const int64_t *tap) {
    int64_t offset = 0;
    bool padding = false;
    for (int axis = 0; axis < windows->image.rank; axis++) {
        int64_t length = windows->image.dims[axis];
        int64_t at = window_coordinate(windows, axis, place[axis], tap[axis]);
        padding |= at < 0 || at >= length;
        if (at >= length + windows->after[axis])
            return PAST_PADDING;
        offset = padding ? IN_PADDING : offset * length + at;
    }
    return offset;
}

static int64_t covering_place(const Windows *windows, const int64_t *position, const int64_t *tap) {
    int64_t offset = 0;
    for (int axis = 0; axis < windows->image.rank; axis++) {
        int64_t distance = position[axis] - window_coordinate(windows, axis, 0, tap[axis]);
        int64_t place = distance / windows->strides[axis];
        if (distance < 0 || distance % windows->strides[axis] ||
            place >= windows->places.dims[axis])
            return IN_PADDING;
        offset = offset * windows->places.dims[axis] + place;
    }
    return offset;
}

static const int64_t *tabulate(Call *call, const Windows *windows, const Shape *rows,
                               int64_t (*entry)(const Windows *, const int64_t *,
                                                const int64_t *)) {
    size_t row_count = shape_count(rows), taps = shape_count(&windows->kernel);
    call_spend(call, (Number)row_count * taps);
    int64_t *table = SCRATCH(call, int64_t, row_count * taps);
    int64_t row[MAX_RANK] = {0}, tap[MAX_RANK] = {0};
    for (size_t i = 0; i < row_count * taps; i++) {
        table[i] = entry(windows, row, tap);
        if (!position_advance(&windows->kernel, tap))
            position_advance(rows, row);
    }
    return table;
}

const int64_t *window_taps(Call *call, const Windows *windows) {
    return tabulate(call, windows, &windows->places, tap_offset);
}

const int64_t *window_covers(Call *call, const Windows *windows) {
    return tabulate(call, windows, &windows->image, covering_place);
}
