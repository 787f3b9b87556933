// The product of two panels of doubles, by BLAS, with the error of a careful runtime.
#pragma once

#include "oracle/bulk/bulk.h"

// Doubles in one panel, which is small enough for the second cache and to poll often.
enum { PANEL = 1 << 17 };

// Lines of `depth` numbers: the rows of a left operand, or the columns of a right one.
typedef struct {
    double *numbers, *lengths; // `lengths` has the Euclidean length of each line
    size_t lines, depth;
    bool by_line; // the numbers of one line are neighbours; otherwise those of one depth are
} Panel;

// How many lines a panel takes at once.
size_t panel_lines(size_t lines, size_t depth, size_t numbers);
Panel call_panel(Call *call, size_t lines, size_t depth, bool by_line);

// Fills the panel from a matrix in which the first line starts at `start`. `stride` leads from one
// line to the next if the panel is by line, and else from one depth to the next.
void panel_load(Panel *panel, const Tensor *tensor, size_t start, size_t stride);
void panel_measure(Panel *panel);

// `results` gets a row for each line of `left`.
void panels_multiply(const Panel *left, const Panel *right, double *results);

// Turns one such row into `alpha` times it, plus the addends, and gives the radii.
void finish_row(ElementType type, double left_length, const Panel *right, double alpha,
                const double *addends, double *results, double *radii);
