// Grids of normalized positions: making them, and sampling an image at them.
#include "oracle/choice.h"
#include "oracle/operators/vision/sampling.h"
#include "oracle/sum.h"

static const Rule POSITION_NOT_FINITE = {"grid-not-finite", BASIS_SILENT,
                                         "a position that is not finite has no stated sample"};
static const Rule NEAREST_TIE = {"grid-nearest-tie", BASIS_SILENT,
                                 "before opset 20 a tie may go to either neighbour"};
static const Rule CUBIC_BORDER = {
    "grid-cubic-border", BASIS_SILENT,
    "border padding may clamp the position, or only the elements that the cubic reads"};
static const Rule ONE_CORNER = {
    "grid-one-corner", BASIS_SILENT,
    "with align_corners, an axis of length 1 is at both -1 and 1, and the function body gives NaN"};

// That of torch.nn.functional.grid_sample, to which the text refers.
#define CUBIC_COEFFICIENT (-0.75L)

typedef struct {
    Sampler sampler;
    bool align_corners, mirrors;
    int rank; // of the spatial axes
} GridSampler;

static GridSampler grid_sampler(Call *call) {
    enum { ZEROS, BORDER, REFLECTION };
    static const char *const PADDINGS[] = {"zeros", "border", "reflection", NULL};
    static const char *const FILTERS[] = {"nearest", "linear", "cubic", NULL};
    static const char *const OLD_FILTERS[] = {"nearest", "bilinear", "bicubic", NULL};
    const Allowed *x = call->inputs[0], *grid = call->inputs[1];
    Filter filter =
        (Filter)attribute_choice(call, "mode", call->version < 20 ? OLD_FILTERS : FILTERS);
    int padding = attribute_choice(call, "padding_mode", PADDINGS);
    bool narrowed = grid->type == TYPE_FLOAT64 && x->type != TYPE_FLOAT64;
    GridSampler made = {sampler_begin(call, x, filter, narrowed ? TYPE_FLOAT32 : grid->type),
                        node_int(call->node, "align_corners"), padding == REFLECTION,
                        x->shape.rank - 2};
    Edge mirror = made.align_corners ? EDGE_MIRROR_CENTRES : EDGE_MIRROR_BORDERS;
    made.sampler.edge = made.mirrors ? mirror : padding == BORDER ? EDGE_REPEAT : EDGE_ZERO;
    made.sampler.cubic_coefficient = CUBIC_COEFFICIENT;
    made.sampler.nearest = rintl;
    return made;
}

static Cell to_coordinate(const GridSampler *grid, Cell position, Number length) {
    const Arithmetic *math = grid->sampler.coordinate_math;
    if (!position.open && !cell_is_finite(position))
        return cell_open(&POSITION_NOT_FINITE, position.nominal);
    position = math->type == TYPE_FLOAT32 ? cell_round(math, position) : position;
    // Runtimes measure from the first corner or from the middle, and each rounds differently.
    Cell extent = cell_constant(math, length - grid->align_corners), half = cell_exact(0.5);
    Cell doubled = cell_multiply(math, cell_add(math, position, cell_exact(1)), extent);
    doubled = cell_subtract(math, doubled, cell_exact(!grid->align_corners));
    doubled = cell_union(doubled, cell_add(math, cell_multiply(math, position, extent),
                                           cell_constant(math, length - 1)));
    Cell x = cell_exact_product(doubled, half);
    // Mirroring rounds too, and decides a tie by whether it comes before or after the rounding.
    if (grid->mirrors && (!cell_is_exact(x) || x.low < 0 || x.high > length - 1))
        x = cell_widen(x, 2 * math->unit,
                       2 * math->unit * (cell_magnitude(position) < 1 ? 1 : length));
    if (grid->sampler.filter == FILTER_NEAREST && grid->sampler.call->version < 20 &&
        cell_is(x, floorl(x.low) + 0.5L))
        x = cell_under(&NEAREST_TIE, cell_widen(x, 0, 0.25));
    return x;
}

// The footprints of one position, as it is and, on the axes where that matters, clamped.
typedef struct {
    Footprint plain[MAX_RANK], clamped[MAX_RANK];
    AxisSet clamped_axes;
} Point;

static void locate(const GridSampler *grid, const Allowed *positions, size_t index, Point *point) {
    const Sampler *sampler = &grid->sampler;
    point->clamped_axes = 0;
    for (int axis = 0; axis < grid->rank; axis++) {
        Number length = sampler->image->shape.dims[2 + axis];
        Cell position = allowed_get(positions, (index + 1) * grid->rank - 1 - axis);
        Cell x = to_coordinate(grid, position, length);
        point->plain[axis] = sampler_footprint(sampler, 2 + axis, x, cell_exact(1));
        if (sampler->filter == FILTER_CUBIC && sampler->edge == EDGE_REPEAT && !x.open &&
            (x.low < 0 || x.high > length - 1)) {
            point->clamped_axes |= (AxisSet)1 << axis;
            point->clamped[axis] = sampler_footprint(
                sampler, 2 + axis, coordinate_clamp(x, 0, length - 1), cell_exact(1));
        }
    }
}

static Cell sample_point(const GridSampler *grid, const Point *point, size_t base) {
    const Sampler *sampler = &grid->sampler;
    Cell sample = sampler_read(sampler, base, point->plain, grid->rank);
    for (AxisSet subset = point->clamped_axes; subset;
         subset = (subset - 1) & point->clamped_axes) {
        Footprint mixed[MAX_RANK];
        for (int axis = 0; axis < grid->rank; axis++)
            mixed[axis] = axis_set_has(subset, axis) ? point->clamped[axis] : point->plain[axis];
        sample = cell_under(&CUBIC_BORDER,
                            cell_union(sample, sampler_read(sampler, base, mixed, grid->rank)));
    }
    const Allowed *image = sampler->image;
    if (!image->math->integer || sampler->filter == FILTER_NEAREST)
        return sample;
    if (image->type == TYPE_BOOL)
        return cell_less(sampler->value_math, cell_exact(0), cell_abs(sampler->value_math, sample));
    return cell_round(image->math, cell_map_rising(sample, truncl));
}

static void run_grid_sample(Call *call) {
    const Allowed *x = call->inputs[0], *positions = call->inputs[1];
    int rank = x->shape.rank;
    REQUIRE(call, call->version < 20 ? rank == 4 : rank >= 3, "the input cannot have rank %d",
            rank);
    REQUIRE(call,
            positions->shape.rank == rank && positions->shape.dims[0] == x->shape.dims[0] &&
                positions->shape.dims[rank - 1] == rank - 2,
            "the grid does not fit the input");
    GridSampler grid = grid_sampler(call);
    Shape shape = x->shape;
    for (int axis = 2; axis < rank; axis++)
        shape.dims[axis] = positions->shape.dims[axis - 1];
    Allowed *y = call_output(call, 0, x->type, &shape);
    REQUIRE(call, x->count || !y->count, "an empty image has no samples");
    size_t channels = (size_t)shape.dims[1], points = shape_span(&shape, 2, rank);
    size_t plane_size = shape_span(&x->shape, 2, rank);
    ArenaMark mark = arena_mark(call->arena);
    for (size_t i = 0; y->count && i < y->count / channels; i++) {
        Point point;
        locate(&grid, positions, i, &point);
        for (size_t channel = 0; channel < channels; channel++) {
            size_t plane = i / points * channels + channel;
            allowed_put(y, plane * points + i % points,
                        sample_point(&grid, &point, plane * plane_size));
        }
        arena_rewind(call->arena, mark);
    }
}

// The function body steps from -1 in float32, whatever the type, and may round at each step.
static Cell even_position(Call *call, const Arithmetic *math, Number index, Number length,
                          bool align_corners) {
    if (length == 1 && align_corners)
        return cell_under(&ONE_CORNER, cell_union(cell_range(-1, -1, 1), cell_nan()));
    if (length == 1)
        return cell_exact(0);
    Number position = (align_corners ? 2 * index / (length - 1) : (2 * index + 1) / length) - 1;
    return cell_widen(cell_exact(position), 0,
                      (index / 2 + 2) * call_math(call, TYPE_FLOAT32)->sum_unit + 2 * math->unit);
}

static void run_affine_grid(Call *call) {
    const Allowed *theta = call->inputs[0];
    Shape size = call_shape_of(call, call_integers(call, call->inputs[1]));
    int rank = size.rank - 2;
    REQUIRE(call, call->inputs[1]->shape.rank == 1 && (rank == 2 || rank == 3),
            "size needs 4 or 5 elements");
    REQUIRE(call, shape_equal(&theta->shape, &SHAPE(size.dims[0], rank, rank + 1)),
            "theta does not fit the size");
    Shape shape = SHAPE(size.dims[0]);
    for (int axis = 0; axis < rank; axis++)
        call_append_dim(call, &shape, size.dims[2 + axis]);
    call_append_dim(call, &shape, rank);
    Allowed *grid = call_output(call, 0, theta->type, &shape);
    const Cell *matrices = call_cells(call, theta);
    bool align_corners = node_int(call->node, "align_corners");
    int64_t position[MAX_RANK] = {0};
    for (size_t i = 0; i < grid->count; i++, position_advance(&shape, position)) {
        const Cell *row = matrices + (position[0] * rank + position[rank + 1]) * (rank + 1);
        Sum sum = sum_begin(grid->math);
        for (int k = 0; k < rank; k++)
            sum_add_product(&sum, row[k],
                            even_position(call, grid->math, position[rank - k],
                                          shape.dims[rank - k], align_corners));
        sum_add(&sum, row[rank]);
        allowed_put(grid, i, sum_end(&sum));
    }
}

const Operator GRID_OPERATORS[] = {
    {"GridSample", run_grid_sample},
    {"AffineGrid", run_affine_grid},
    {0},
};
