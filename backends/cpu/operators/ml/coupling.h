// The probability of each class from those of each pair, by the second method of Wu, Lin and Weng.
#pragma once

#include <stddef.h>

// wins[i * classes + j] is the chance that class i beats class j. It is overwritten, and so are
// the `classes` numbers of `spare`.
void cpu_couple(double *wins, size_t classes, double *spare, double *probabilities);
