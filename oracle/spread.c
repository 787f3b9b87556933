#include "oracle/spread.h"

#include "oracle/bulk/numbers.h"

#include <string.h>

// A result that is off by this share of its size has not been checked, whatever explains it.
#define BLURRED_SHARE 0.5

// In ULP. The twins of one long sum already allow a result this far off.
#define LEAST_NOISE 256

// Fewer differences than this have no steady mean.
enum { LEAST_FOR_MEAN = 32 };

static int class_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return value == 0 || !isfinite(value) ? 0 : 1 + (int)(bits >> 54 & 0x1ff);
}

// A text stands as 0, or as 1 if it is not the text of `base`.
static size_t load(const Tensor *tensor, const Tensor *base, size_t start, double *numbers) {
    size_t count = LESSER(tensor->count - start, BLOCK);
    if (tensor->type != TYPE_STRING)
        numbers_load(tensor, start, count, numbers);
    for (size_t i = 0; tensor->type == TYPE_STRING && i < count; i++)
        numbers[i] = !bytes_equal(tensor_texts(tensor)[start + i], tensor_texts(base)[start + i]);
    return count;
}

static bool same_number(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

Spread *spread_create(Arena *arena, const Tensor *base) {
    Spread *spread = NEW(arena, Spread);
    spread->base = base;
    spread->arena = arena;
    size_t counts[SIZE_CLASSES] = {0};
    double values[BLOCK], squares[SIZE_CLASSES] = {0}, total = 0;
    for (size_t start = 0; start < base->count; start += BLOCK) {
        for (size_t i = 0, count = load(base, base, start, values); i < count; i++) {
            counts[class_of(values[i])]++;
            squares[class_of(values[i])] += values[i] * values[i];
        }
    }
    size_t below = 0;
    while (2 * below < base->count - counts[0])
        below += counts[++spread->typical];
    int last = LESSER(spread->typical + 1, SIZE_CLASSES - 1);
    for (int size = 1; size <= last; size++)
        total += squares[size];
    spread->size = below && isfinite(total) ? sqrt(total / (double)(below + counts[last])) : 0;
    return spread;
}

// Where only a careless runtime comes to NaN or infinity, a finite result is still judged.
typedef enum { STEADY, SPECIAL_IF_CARELESS, UNSTEADY } Steadiness;

static void mark_unsteady(Spread *spread, size_t index, Steadiness steadiness) {
    if (!spread->unsteady)
        spread->unsteady = NEW_ARRAY(spread->arena, uint8_t, spread->base->count);
    spread->unsteady[index] = GREATER(spread->unsteady[index], steadiness);
}

// Squares of doubles stay in range only in the unit of their class.
static double inverse_unit(const Spread *spread, int size_class) {
    return spread->base->type == TYPE_FLOAT64 && size_class
               ? ldexp(1, LESSER(1027 - 4 * size_class, 1000))
               : 1;
}

void spread_add(Spread *spread, const Tensor *twin, double weight) {
    double base[BLOCK], values[BLOCK], squares[SIZE_CLASSES] = {0}, scales[SIZE_CLASSES];
    for (int size = 0; size < SIZE_CLASSES; size++)
        scales[size] = inverse_unit(spread, size);
    for (size_t start = 0; start < twin->count; start += BLOCK) {
        load(spread->base, spread->base, start, base);
        for (size_t i = 0, count = load(twin, spread->base, start, values); i < count; i++) {
            double error = weight * fabs(values[i] - base[i]);
            int size = class_of(base[i]);
            if (error <= DBL_MAX) {
                squares[size] += error * scales[size] * (error * scales[size]);
                spread->most[size] = GREATER(spread->most[size], error);
            } else if (!same_number(values[i], base[i])) {
                mark_unsteady(spread, start + i, UNSTEADY);
            }
        }
    }
    for (int size = 0; size < SIZE_CLASSES; size++)
        if (spread->most[size] > 0)
            spread->energy[size] = fmax(
                spread->energy[size], fmax(sqrt(squares[size]) / scales[size], spread->most[size]));
}

void spread_add_specials(Spread *spread, const Tensor *twin) {
    for (size_t i = 0; type_is_float(twin->type) && i < twin->count; i++)
        if (!isfinite(tensor_get(twin, i)))
            mark_unsteady(spread, i, SPECIAL_IF_CARELESS);
}

void spread_add_flips(Spread *spread, const Tensor *twin) {
    for (size_t i = 0; twin->type == TYPE_BOOL && i < twin->count; i++)
        if (tensor_get(twin, i) != tensor_get(spread->base, i))
            mark_unsteady(spread, i, UNSTEADY);
}

Spread spread_joined(Arena *arena, const Spread *first, const Spread *second) {
    Spread both = *first;
    both.arena = arena;
    both.unsteady = first->unsteady ? arena_copy(arena, first->unsteady, first->base->count) : NULL;
    for (int size = 0; size < SIZE_CLASSES; size++) {
        both.most[size] = hypot(first->most[size], second->most[size]);
        both.energy[size] = hypot(first->energy[size], second->energy[size]);
    }
    for (size_t i = 0; second->unsteady && i < LESSER(first->base->count, second->base->count); i++)
        if (second->unsteady[i])
            mark_unsteady(&both, i, second->unsteady[i]);
    return both;
}

double spread_size(const Spread *spread) {
    double root = 0;
    for (int size = 0; size < SIZE_CLASSES; size++)
        root = hypot(root, spread->energy[size]);
    return spread->base->count ? root / sqrt((double)spread->base->count) : 0;
}

// A small element may be what is left of typical ones that cancel, so it shares their noise.
static void pool_noise(const Spread *spread, double *noise) {
    double most = 0;
    for (int size = 0, next = 0; size < SIZE_CLASSES; size++) {
        for (; next < SIZE_CLASSES && next <= GREATER(size, spread->typical) + 1; next++)
            most = GREATER(most, spread->most[next]);
        noise[size] = most;
    }
}

double spread_reach(const Spread *spread, size_t element) {
    double noise[SIZE_CLASSES];
    pool_noise(spread, noise);
    return noise[class_of((double)tensor_get(spread->base, element))];
}

static bool is_settled(Sets sets, size_t index, const Tensor *actual) {
    if (!sets.allowed || !sets.allowed->cells)
        return false;
    Cell cell = sets.allowed->cells[index];
    const Rule *open = cell.open ? cell.rule : sets.allowed->doubt;
    // Twins go node by node, so they cannot show what is open for a pair of nodes.
    if (cell.is_text || (open ? sets.truly_open || open->random || open->of_pairs
                              : cell.low == cell.high && !cell.nan))
        return true;
    Number value = tensor_get(actual, index);
    return value == cell.nominal || !isfinite(cell.nominal) ||
           (isfinite(value) &&
            cell_is_tight(actual->type, cell_range(0, LESSER(value, cell.nominal),
                                                   GREATER(value, cell.nominal))));
}

bool sets_leave_doubt(const Allowed *sets, const Value *actual) {
    if (sets->items.count != actual->items.count ||
        (actual->tensor && !shape_equal(&sets->shape, &actual->tensor->shape)))
        return false;
    for (size_t i = 0; i < sets->items.count; i++)
        if (sets_leave_doubt(sets->items.items[i], &actual->items.items[i]))
            return true;
    for (size_t i = 0; actual->tensor && sets->cells && i < sets->count; i++)
        if (!is_settled((Sets){sets}, i, actual->tensor))
            return true;
    return false;
}

// Small elements are held to the geometric mean of the sizes in their block.
VECTORIZED static bool blocks_are_near(size_t count, const double *wanted, const double *got,
                                       double share) {
    double total = 0, samples = 0;
    for (size_t i = 0; i < count; i += 16) {
        samples += wanted[i] != 0;
        total += wanted[i] != 0 ? log2(fabs(wanted[i])) : 0;
    }
    double typical = samples > 0 ? exp2(total / samples) : 0;
    int64_t far = 0;
    for (size_t i = 0; i < count; i++)
        far |= (got[i] != wanted[i]) &
               !(fabs(got[i] - wanted[i]) < share * (fabs(wanted[i]) + typical));
    return !far && isfinite(typical);
}

bool tensors_are_near(const Tensor *expected, const Tensor *actual) {
    if (tensor_equal(expected, actual))
        return true;
    bool near = (expected->type == TYPE_FLOAT32 || expected->type == TYPE_FLOAT64) &&
                expected->type == actual->type && shape_equal(&expected->shape, &actual->shape);
    double wanted[BLOCK], got[BLOCK],
        share = LEAST_NOISE * (expected->type == TYPE_FLOAT32 ? FLT_EPSILON : DBL_EPSILON);
    for (size_t start = 0; near && start < expected->count; start += BLOCK) {
        load(expected, expected, start, wanted);
        near = blocks_are_near(load(actual, expected, start, got), wanted, got, share);
    }
    return near;
}

typedef struct {
    double worst, squares;
    size_t differing, far;
} Tally;

static Tally tally_errors(const Spread *spread, const double *noise, const Tensor *expected,
                          const Tensor *actual, Sets sets, double bar, Distance *distance) {
    Tally tally = {0};
    double wanted[BLOCK] = {0}, got[BLOCK];
    // Subnormals may be flushed at any step.
    double least = actual->type == TYPE_FLOAT64 ? DBL_MIN : 4 * FLT_MIN;
    // One step of an integer came from a float that was near.
    double near = fmax(BLURRED_SHARE * spread->size, type_is_integer(actual->type) ? 1 : least);
    bool has_sets = sets.allowed && sets.allowed->cells;
    for (size_t start = 0; start < actual->count; start += BLOCK) {
        load(expected, expected, start, wanted);
        for (size_t i = 0, count = load(actual, expected, start, got); i < count; i++) {
            double error = fabs(got[i] - wanted[i]);
            bool finite = error <= DBL_MAX;
            if ((!finite && same_number(wanted[i], got[i])) ||
                (has_sets && is_settled(sets, start + i, actual)))
                continue;
            tally.far += !finite || error > GREATER(BLURRED_SHARE * fabs(wanted[i]), near);
            Steadiness steadiness = spread->unsteady ? spread->unsteady[start + i] : STEADY;
            if (steadiness == UNSTEADY || (!finite && (steadiness || sets.may_overflow)))
                continue;
            bool differs = !(error < least);
            double ratio = finite ? differs * error / GREATER(noise[class_of(wanted[i])], 0x1p-1070)
                                  : INFINITY;
            tally.differing += differs;
            tally.worst = GREATER(tally.worst, ratio);
            tally.squares += ratio * ratio;
            if (ratio >= bar && distance->wrong_count++ < SHOWN_ELEMENTS)
                distance->wrong[distance->wrong_count - 1] = start + i;
        }
    }
    return tally;
}

Distance spread_distance(const Spread *spread, const Tensor *expected, const Tensor *actual,
                         Sets sets, Thresholds thresholds) {
    double noise[SIZE_CLASSES], usual = 0;
    pool_noise(spread, noise);
    for (int size = 0; size < SIZE_CLASSES; size++)
        usual = hypot(usual, noise[size] > 0 ? spread->energy[size] / noise[size] : 0);
    Distance distance = {0};
    Tally tally =
        tally_errors(spread, noise, expected, actual, sets, thresholds.element, &distance);
    double mean = tally.differing < LEAST_FOR_MEAN ? 0 : sqrt(tally.squares) / usual;
    distance.excess = GREATER(tally.worst / thresholds.element, mean / thresholds.mean);
    distance.in_noise = GREATER(tally.worst, mean);
    distance.blurred = tally.far > actual->count / 10;
    // No element stands out, so those that are further off than the mean are shown.
    if (distance.excess > 1 && !distance.wrong_count)
        tally_errors(spread, noise, expected, actual, sets,
                     sqrt(tally.squares / (double)tally.differing) * 0.99, &distance);
    return distance;
}
