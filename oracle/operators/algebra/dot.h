// Dot products of the rows and columns of matrices, where large models spend most of their time.
#pragma once

#include "oracle/call.h"
#include "oracle/sum.h"

typedef struct {
    double nominal, low, high;
} Compact;

// One row or column, copied out of its tensor.
typedef struct {
    const Arithmetic *math;
    size_t length;
    Cell *cells;
    Compact *compact; // the same in doubles
    bool is_compact;  // whether those can stand for the cells
    const Rule *rule; // the first that a cell rests on
} Line;

Line call_line(Call *call, const Arithmetic *math, size_t length);

// Fills a line with the elements at start, start + step and so on, each times `scale`.
void line_load(Line *line, const Allowed *tensor, size_t start, size_t step, Cell scale);

// The products of two lines, in a sum that is not yet ended.
Sum line_dot(const Line *a, const Line *b);
