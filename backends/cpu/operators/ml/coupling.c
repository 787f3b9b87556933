#include "backends/cpu/operators/ml/coupling.h"

#include "support/checked.h"

#include <math.h>

// Turns the chances into the matrix Q, for which the probabilities minimize p'Qp.
static void make_quadratic_form(double *q, size_t classes) {
    for (size_t i = 0; i < classes; i++)
        q[i * classes + i] = 0;
    for (size_t i = 0; i < classes; i++) {
        for (size_t j = 0; j < i; j++) {
            double wins = q[i * classes + j], loses = q[j * classes + i];
            q[i * classes + i] += loses * loses;
            q[j * classes + j] += wins * wins;
            q[i * classes + j] = q[j * classes + i] = -wins * loses;
        }
    }
}

// Each step sets one entry of Qp to p'Qp. The probabilities are only scaled back after a round.
void cpu_couple(double *wins, size_t classes, double *spare, double *probabilities) {
    double *q = wins, *p = probabilities, *slopes = spare;
    make_quadratic_form(q, classes);
    for (size_t i = 0; i < classes; i++)
        p[i] = 1 / (double)classes;
    for (size_t round = 0; round < GREATER(classes, 100); round++) {
        double form = 0, worst = 0, total = 1;
        for (size_t i = 0; i < classes; i++) {
            slopes[i] = 0;
            for (size_t j = 0; j < classes; j++)
                slopes[i] += q[i * classes + j] * p[j];
            form += p[i] * slopes[i];
        }
        for (size_t i = 0; i < classes; i++)
            worst = isnan(form) ? INFINITY : GREATER(worst, fabs(slopes[i] - form));
        if (worst < 0.005 / (double)classes)
            return;
        for (size_t i = 0; i < classes; i++) {
            double step = (form / total - slopes[i]) / q[i * classes + i];
            form += step * (2 * slopes[i] + step * q[i * classes + i]);
            for (size_t j = 0; j < classes; j++)
                slopes[j] += step * q[i * classes + j];
            p[i] += step;
            total += step;
        }
        for (size_t i = 0; i < classes; i++)
            p[i] /= total;
    }
}
