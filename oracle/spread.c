#include "oracle/spread.h"

#include "oracle/bulk/numbers.h"
#include "oracle/folded_scale.h"

#include <string.h>

// A result that is off by this share of its size has not been checked, whatever explains it.
#define BLURRED_SHARE 0.25

// Fewer differences than this have no steady mean.
enum { LEAST_FOR_MEAN = 32 };

static int class_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return value == 0 || !isfinite(value) ? 0 : 1 + (int)(bits >> 54 & 0x1ff);
}

double spread_typical(const Spread *spread) {
    return spread->typical ? ldexp(1, 4 * spread->typical - 1025) : 0;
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
    spread->unsteady = NEW_ARRAY(arena, uint8_t, base->count);
    size_t counts[SIZE_CLASSES] = {0};
    double values[BLOCK];
    for (size_t start = 0; start < base->count; start += BLOCK)
        for (size_t i = 0, count = load(base, base, start, values); i < count; i++)
            counts[class_of(values[i])]++;
    for (size_t below = 0; 2 * below < base->count - counts[0];)
        below += counts[++spread->typical];
    return spread;
}

// Energy is kept as a root, so that it stays in range.
static void add_roots(double *roots, const double *squares, const double *units) {
    for (int size = 0; size < SIZE_CLASSES; size++)
        if (squares[size] > 0)
            roots[size] = GREATER(roots[size], sqrt(squares[size]) * units[size]);
}

void spread_add(Spread *spread, const Tensor *twin, double weight) {
    double base[BLOCK], values[BLOCK], squares[SIZE_CLASSES] = {0}, units[SIZE_CLASSES] = {0};
    for (size_t start = 0; start < twin->count; start += BLOCK) {
        load(spread->base, spread->base, start, base);
        for (size_t i = 0, count = load(twin, spread->base, start, values); i < count; i++) {
            double error = weight * fabs(values[i] - base[i]);
            if (same_number(values[i], base[i]))
                continue;
            int size = class_of(base[i]);
            if (!isfinite(error)) {
                spread->unsteady[start + i] = true;
                continue;
            }
            if (error > units[size]) {
                squares[size] *= units[size] / error * (units[size] / error);
                units[size] = error;
            }
            squares[size] += error > 0 ? error / units[size] * (error / units[size]) : 0;
            spread->most[size] = GREATER(spread->most[size], error);
        }
    }
    add_roots(spread->energy, squares, units);
}

void spread_add_specials(Spread *spread, const Tensor *twin) {
    for (size_t i = 0; type_is_float(twin->type) && i < twin->count; i++)
        spread->unsteady[i] |= !isfinite(tensor_get(twin, i));
}

void spread_join(Spread *spread, const Spread *other) {
    for (int size = 0; size < SIZE_CLASSES; size++) {
        spread->most[size] = hypot(spread->most[size], other->most[size]);
        spread->energy[size] = hypot(spread->energy[size], other->energy[size]);
    }
    for (size_t i = 0; i < LESSER(spread->base->count, other->base->count); i++)
        spread->unsteady[i] |= other->unsteady[i];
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
    if (cell.is_text || (open ? sets.truly_open || open->random || open == &RULE_FOLDED_SCALE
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

typedef struct {
    double worst, squares;
    size_t differing, far;
} Tally;

static Tally tally_errors(const Spread *spread, const double *noise, const Tensor *expected,
                          const Tensor *actual, Sets sets, double bar, Distance *distance) {
    Tally tally = {0};
    double wanted[BLOCK], got[BLOCK], typical = spread_typical(spread);
    for (size_t start = 0; start < actual->count; start += BLOCK) {
        load(expected, expected, start, wanted);
        for (size_t i = 0, count = load(actual, expected, start, got); i < count; i++) {
            if (same_number(wanted[i], got[i]) || is_settled(sets, start + i, actual))
                continue;
            double error = fabs(got[i] - wanted[i]), limit = noise[class_of(wanted[i])];
            // One step of an integer was rounded from a float that was near.
            bool is_step = type_is_integer(actual->type) && error <= 1;
            tally.far += !is_step && !(error <= BLURRED_SHARE * GREATER(fabs(wanted[i]), typical));
            // Subnormals may be flushed at any step.
            if (spread->unsteady[start + i] || (sets.may_overflow && !isfinite(error)) ||
                error < (actual->type == TYPE_FLOAT64 ? DBL_MIN : 4 * FLT_MIN))
                continue;
            double ratio = isfinite(error) ? error / limit : INFINITY;
            tally.differing++;
            tally.worst = GREATER(tally.worst, ratio);
            tally.squares += ratio * ratio;
            if (ratio > bar && distance->wrong_count++ < SHOWN_ELEMENTS)
                distance->wrong[distance->wrong_count - 1] = start + i;
        }
    }
    return tally;
}

Distance spread_distance(const Spread *spread, const Tensor *expected, const Tensor *actual,
                         Sets sets) {
    double noise[SIZE_CLASSES], usual = 0;
    pool_noise(spread, noise);
    for (int size = 0; size < SIZE_CLASSES; size++)
        usual = hypot(usual, noise[size] > 0 ? spread->energy[size] / noise[size] : 0);
    Distance distance = {0};
    Tally tally = tally_errors(spread, noise, expected, actual, sets, ELEMENT_THRESHOLD, &distance);
    double mean = tally.differing < LEAST_FOR_MEAN ? 0 : sqrt(tally.squares) / usual;
    distance.excess = GREATER(tally.worst / ELEMENT_THRESHOLD, mean / MEAN_THRESHOLD);
    distance.in_noise = GREATER(tally.worst, mean);
    distance.blurred = tally.far > actual->count / 10;
    // No element stands out, so those that are further off than the mean are shown.
    if (distance.excess > 1 && !distance.wrong_count)
        tally_errors(spread, noise, expected, actual, sets,
                     sqrt(tally.squares / (double)tally.differing) * 0.99, &distance);
    return distance;
}
