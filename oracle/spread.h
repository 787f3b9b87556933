// How far one tensor lies from another, by classes of the elements' size. Noise depends on that
// size, and a class has enough elements to show it after a twin or two.
#pragma once

#include "oracle/judge.h"

// A result is wrong beyond so many times the noise. docs/benchmarks.md has the measurements.
#define ELEMENT_THRESHOLD 10.0
#define MEAN_THRESHOLD 5.0

typedef struct {
    double element, mean;
} Thresholds;

// Each class spans a factor of 16.
enum { SIZE_CLASSES = 513 };

typedef struct {
    const Tensor *base;
    double size;                 // the root mean square of the elements, but for the outliers
    int typical;                 // the class of the median that is not zero
    double most[SIZE_CLASSES];   // the largest difference
    double energy[SIZE_CLASSES]; // the root of the sum of their squares
    uint8_t *unsteady; // NULL, or marks the elements that are finite in one run and not in another
    Arena *arena;
} Spread;

Spread *spread_create(Arena *arena, const Tensor *base);

// Takes in a twin of the same type and shape. Its differences count times `weight`.
void spread_add(Spread *spread, const Tensor *twin, double weight);
// Takes in only where the twin is finite.
void spread_add_specials(Spread *spread, const Tensor *twin);

// Of a twin that differs only by lawful NaN: the bools that this turns round are not judged.
void spread_add_flips(Spread *spread, const Tensor *twin);
// The noise of a difference between two like tensors.
Spread spread_joined(Arena *arena, const Spread *first, const Spread *second);

double spread_size(const Spread *spread); // the root mean square of the differences
double spread_reach(const Spread *spread, size_t element);

typedef struct {
    double excess;   // in units of the noise: over 1 if that does not explain it
    double in_noise; // the same, before the threshold is applied
    bool blurred;
    size_t wrong_count, wrong[SHOWN_ELEMENTS];
} Distance;

// Allowed sets that blur also come to allow NaN, or anything, where no runtime's values would.
typedef struct {
    const Allowed *allowed; // elements that these settle are left out; may be NULL
    bool truly_open;        // some twin met an open element too
    bool may_overflow;      // some twin came near the largest value of a type
} Sets;

Distance spread_distance(const Spread *spread, const Tensor *expected, const Tensor *actual,
                         Sets sets, Thresholds thresholds);

// Whether they agree to within what the noise of one long sum allows, so that no twin is needed.
bool tensors_are_near(const Tensor *expected, const Tensor *actual);

// Whether the sets leave some element in doubt that is not near its nominal value either.
bool sets_leave_doubt(const Allowed *sets, const Value *actual);
