#include "trial/difference.h"

#include "model/describe.h"
#include "oracle/bulk/numbers.h"

typedef struct {
    long double largest, errors, sizes;
    size_t count;
} Totals;

static void add_value(Totals *totals, const Value *first, const Value *second) {
    for (size_t i = 0; i < first->items.count; i++)
        add_value(totals, &first->items.items[i], &second->items.items[i]);
    const Tensor *tensor = first->tensor;
    if (!tensor || tensor->type == TYPE_STRING || type_set_has(COMPLEX_TYPES, tensor->type))
        return;
    double a[BLOCK], b[BLOCK];
    for (size_t start = 0; start < tensor->count; start += BLOCK) {
        size_t count = LESSER(tensor->count - start, BLOCK);
        numbers_load(tensor, start, count, a);
        numbers_load(second->tensor, start, count, b);
        for (size_t i = 0; i < count; i++) {
            bool same = a[i] == b[i] || (isnan(a[i]) && isnan(b[i]));
            long double error = same ? 0 : isnan(a[i] - b[i]) ? INFINITY : fabs(a[i] - b[i]);
            totals->largest = GREATER(totals->largest, error);
            totals->errors += error * error;
            totals->sizes += isfinite(a[i]) ? (long double)a[i] * a[i] : 0;
        }
    }
    totals->count += tensor->count;
}

static bool is_within(Side first, Side second, Allowance tolerance) {
    return !compare_values(first.value, second.value, tolerance, NULL, ALL_ELEMENTS).symptom;
}

static double noise_of(Side side) { return side.noise ? noise_size(side.noise, side.output) : NAN; }

Difference difference_of(Arena *arena, const char *name, Side first, Side second,
                         Allowance accepted, Allowance fallback) {
    Difference difference = {.name = name, .noise = NAN, .differs = true};
    if (values_differ_in_form(first.value, second.value)) {
        difference.form = arena_format(arena, "%s against %s", describe_type_of(arena, first.value),
                                       describe_type_of(arena, second.value));
        return difference;
    }
    Totals totals = {0};
    add_value(&totals, first.value, second.value);
    difference.largest = (double)totals.largest;
    difference.mean = (double)sqrtl(totals.errors / GREATER(totals.count, 1));
    difference.size = (double)sqrtl(totals.sizes / GREATER(totals.count, 1));
    double own = noise_of(first), other = noise_of(second);
    Side measured = isnan(own) ? second : first;
    bool both = !isnan(own) && !isnan(other);
    difference.noise = both ? hypot(own, other) : fmax(own, other);
    if (is_within(first, second, accepted)) {
        difference.differs = false;
    } else if (isnan(difference.noise)) {
        difference.differs = !is_within(first, second, fallback);
    } else {
        NoiseVerdict verdict =
            noise_compare(measured.noise, measured.output, both ? second.noise : NULL,
                          second.output, first.value, second.value);
        // Results that are far apart do not agree, even if rounding explains it.
        difference.differs = verdict.mismatch.symptom || verdict.blurred;
        difference.noise = both ? hypot(noise_of(first), noise_of(second)) : noise_of(measured);
    }
    return difference;
}
