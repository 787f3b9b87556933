// Resize and Upsample.
#include "generator/recipes/drawing.h"

enum { UPSAMPLE, RESIZE };

// The axes that the inputs speak of, in their order.
typedef struct {
    int count;
    int64_t lengths[MAX_RANK];
    bool changes[MAX_RANK];
} Listing;

// Interpolating kernels are written for the spatial axes of images, channels first or last.
static bool is_spatial(int axis, int rank, bool channels_last) {
    return rank < 4 || (channels_last ? axis == 1 || axis == 2 : axis >= 2);
}

static Listing draw_axes(Step *step, const Shape *shape, bool nearest) {
    Choices *choices = step->choices;
    int rank = shape->rank;
    bool anywhere = choose_percent(choices, nearest ? 40 : 2);
    bool channels_last = rank == 4 && choose_percent(choices, 25);
    bool listed = step_has(step, "axes") && choose_percent(choices, 40);
    int64_t axes[MAX_RANK];
    Listing listing = {0};
    for (int axis = 0; axis < rank; axis++)
        if (!listed || (axis == rank - 1 && !listing.count) ||
            choose_percent(choices, anywhere || is_spatial(axis, rank, channels_last) ? 80 : 10))
            axes[listing.count++] = listed ? step_spell_axis(step, axis, rank) : axis;
    Integers in_force = {axes, (size_t)listing.count};
    if (listed && choose_percent(choices, 30))
        choose_shuffle(choices, axes, in_force.count, sizeof *axes);
    if (listed || step_is_fixed(step, "axes"))
        in_force = step_ints(step, "axes", in_force);
    EXPECT(step, in_force.count <= (size_t)rank);
    listing.count = (int)in_force.count;
    for (int i = 0; i < listing.count; i++) {
        EXPECT(step, in_force.items[i] >= -rank && in_force.items[i] < rank);
        int axis = (int)(in_force.items[i] + rank) % rank;
        listing.lengths[i] = shape->dims[axis];
        listing.changes[i] =
            (anywhere || is_spatial(axis, rank, channels_last)) && choose_percent(choices, 85);
    }
    return listing;
}

// Gives whether the transformation crops.
static bool draw_sampling(Step *step, const char *mode) {
    Choices *choices = step->choices;
    const char *transform =
        CHOOSE(choices, const char *, "half_pixel", "half_pixel", "pytorch_half_pixel",
               "align_corners", "asymmetric", "tf_crop_and_resize",
               step->version >= 19  ? "half_pixel_symmetric"
               : step->version < 13 ? "tf_half_pixel_for_nn"
                                    : "asymmetric");
    bool crops = string_equal(step_string(step, "coordinate_transformation_mode", transform),
                              "tf_crop_and_resize");
    bool nearest = string_equal(mode, "nearest"), cubic = string_equal(mode, "cubic");
    if (nearest || choose_percent(choices, 10))
        STEP_ONE_OF(step, "nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor",
                    "ceil");
    if (cubic || choose_percent(choices, 5))
        step_float(step, "cubic_coeff_a", CHOOSE(choices, float, -0.75F, -0.5F, -0.5F, -1, -0.6F));
    bool antialias = step_flag(step, "antialias", nearest ? 1 : 35);
    step_flag(step, "exclude_outside", cubic || antialias ? 45 : 2);
    if (crops || choose_percent(choices, 5))
        step_float(step, "extrapolation_value", CHOOSE(choices, float, 0, 10, -1, 2.5F));
    return crops;
}

// Opset 11 spells an absent input as an empty one, and exporters have kept the habit.
static void leave_empty(Step *step, size_t index, ElementType type) {
    if (!(step->settled >> index & 1) && index >= step->supplied_count &&
        (step->version == 11 || choose_percent(step->choices, 15))) {
        Slot *empty =
            builder_leaf(step->builder, builder_tensor(step->builder, type, &SHAPE(0)), true);
        empty->steers = true;
        step_use(step, index, empty);
    } else if (step->version == 11) {
        step_given(step, index, builder_tensor(step->builder, type, &SHAPE(0)));
    }
}

// With scales, the output length of a crop is agreed only if the roi keeps an extent of 1.
static void draw_roi(Step *step, const Listing *listing, ElementType type, bool only_shifts) {
    Tensor *roi = builder_tensor(step->builder, type, &SHAPE(2 * listing->count));
    for (int i = 0; i < listing->count; i++) {
        double start = 0, end = 1, spacing = CHOOSE(step->choices, double, 0, 0.125, 0.25);
        if (listing->changes[i]) {
            start = choose_spaced(step->choices, -0.3, 0.7, only_shifts ? 0.125 : spacing);
            end = only_shifts ? start + 1 : choose_spaced(step->choices, 0.2, 1.3, spacing);
        }
        tensor_set_rounded(roi, (size_t)i, start);
        tensor_set_rounded(roi, (size_t)listing->count + i, end);
    }
    step_given(step, 1, roi);
}

static Tensor *draw_scales(Step *step, const Listing *listing) {
    Choices *choices = step->choices;
    Tensor *scales = builder_tensor(step->builder, TYPE_FLOAT32, &SHAPE(listing->count));
    bool may_shrink = step->recipe->variant == RESIZE, doubles = choose_percent(choices, 20);
    for (int i = 0; i < listing->count; i++) {
        double length = (double)listing->lengths[i];
        double scale =
            CHOOSE(choices, double, 2, 2, 3, 4, 1.5, 2.5, 0.5, 0.5, 0.25, 0.75, 0.6, 1.3);
        bool vanishes = length * scale < 1 && !step->builder->features.empties;
        if (doubles || vanishes || (scale < 1 && !may_shrink))
            scale = 2;
        tensor_set_rounded(scales, (size_t)i, listing->changes[i] ? scale : 1);
    }
    return scales;
}

static void draw_sizes(Step *step, const Listing *listing) {
    int64_t sizes[MAX_RANK];
    bool all_change = true;
    for (int i = 0; i < listing->count; i++) {
        int64_t length = listing->lengths[i], any = choose_between(step->choices, 1, 9);
        sizes[i] = listing->changes[i] && length
                       ? CHOOSE(step->choices, int64_t, any, any, any, 2 * length, length + 1,
                                (length + 1) / 2, 1)
                       : length;
        all_change &= listing->changes[i];
    }
    step_ints(step, "sizes", (Integers){sizes, (size_t)listing->count});
    // A policy scales every listed axis.
    if (all_change || choose_percent(step->choices, 5))
        STEP_ONE_OF(step, "keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller");
}

static void draw_resize(Step *step) {
    Choices *choices = step->choices;
    bool modern = step_has(step, "sizes");
    const char *mode = STEP_ONE_OF(step, "mode", "nearest", "nearest", "linear", "linear",
                                   modern ? "cubic" : "linear");
    bool nearest = string_equal(mode, "nearest"), cubic = string_equal(mode, "cubic");
    int rank = CHOOSE(choices, int, 4, 4, 4, 2, cubic ? 4 : 3, cubic ? 2 : 5);
    Need need = {RANKS(rank, rank), .types = cubic ? FLOAT_TYPES : REAL_TYPES & ~TYPES(STRING)};
    if (nearest || step->settled || step->supplied_count || choose_percent(choices, 3))
        need = (Need){RANKS(1, 5)};
    Listing listing = draw_axes(step, &step_operand(step, 0, need)->shape, nearest);
    if (!modern) {
        Tensor *scales = draw_scales(step, &listing);
        step_attribute(
            step, (Attribute){"scales", ATTRIBUTE_FLOATS, .reals = {scales->data, scales->count}});
        step_given(step, 1, scales);
        return;
    }
    bool crops = draw_sampling(step, mode), by_scales = choose_percent(choices, crops ? 20 : 50);
    ElementType roi_type = choose_percent(choices, 85) ? TYPE_FLOAT32 : step_type(step, 1);
    if (crops || choose_percent(choices, 8))
        draw_roi(step, &listing, roi_type, by_scales);
    else
        leave_empty(step, 1, roi_type);
    if (by_scales) {
        step_given(step, 2, draw_scales(step, &listing));
    } else {
        if (step->version == 11 || step->builder->features.open)
            leave_empty(step, 2, TYPE_FLOAT32);
        draw_sizes(step, &listing);
    }
}

const Recipe RESIZE_RECIPES[] = {
    {"Resize", draw_resize, .variant = RESIZE, .percent = 400},
    {"Upsample", draw_resize, .variant = UPSAMPLE},
    {0},
};
