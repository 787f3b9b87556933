// Operators that map elements one to one, after broadcasting. Each is a Formula in a table row.
#pragma once

#include "backends/cpu/job.h"

typedef struct {
    // For floats, and for integers where there is no function of their own. Just one is set.
    double (*unary)(double x);
    double (*binary)(double a, double b);
    double (*tuned)(double x, double first, double second);
    const char *attributes[2]; // that `tuned` takes

    Whole (*whole_unary)(Whole x);
    Whole (*whole_binary)(Whole a, Whole b);

    bool gives_bool;
    bool divides;  // integers by the second input
    bool averages; // the result is divided by the number of inputs
} Formula;

// More than two inputs are folded from the left.
MUST_CHECK bool cpu_apply_formula(Job *job, const Formula *formula);
MUST_CHECK bool cpu_elementwise(Job *job);

#define ELEMENTWISE(op, ...)                                  \
    {                                                         \
        op, cpu_elementwise, &(const Formula) { __VA_ARGS__ } \
    }

// The shape that all the inputs broadcast to.
MUST_CHECK bool cpu_common_shape(Job *job, Shape *shape);

// The vector kernel that does what a float32 node does, or VECTOR_NONE.
VectorOp cpu_vector_op_of(const Node *node);

// NaN wins.
double cpu_least(double a, double b);
double cpu_greatest(double a, double b);
