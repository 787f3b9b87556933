// How far one tensor lies from another, by classes of the elements' size. Noise depends on that
// size, and a class has enough elements to show it after a twin or two.
#pragma once

#include "oracle/judge.h"

// Each class spans a factor of 16.
enum { SIZE_CLASSES = 513 };

typedef struct {
    const Tensor *base;
    int typical;                 // the class of the median that is not zero
    double most[SIZE_CLASSES];   // the largest difference
    double energy[SIZE_CLASSES]; // the root of the sum of their squares
    uint8_t *unsteady;           // marks the elements that are finite in one run and not in another
} Spread;

Spread *spread_create(Arena *arena, const Tensor *base);

// Takes in a twin of the same type and shape. Its differences count times `weight`.
void spread_add(Spread *spread, const Tensor *twin, double weight);
// Takes in all the twins of a spread round a tensor like this one's.
void spread_join(Spread *spread, const Spread *other);
double spread_size(const Spread *spread);

typedef struct {
    double excess;   // in units of the noise: over 1 if that does not explain it
    double in_noise; // the same, before the threshold is applied
    bool blurred;
    size_t wrong_count, wrong[SHOWN_ELEMENTS];
} Distance;

// `sets` may have cells. Elements that those settle are then left out.
Distance spread_distance(const Spread *spread, const Tensor *expected, const Tensor *actual,
                         const Allowed *sets);

// Whether the sets leave some element in doubt that is not near its nominal value either.
bool sets_leave_doubt(const Allowed *sets, const Value *actual);
