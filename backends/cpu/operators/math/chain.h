// Elementwise float32 operators that the optimizer has fused. They are applied in turn to a part
// of a tensor while it is in the cache, in a node of their own or after a product.
//
// The attribute "links" names the operators. Those of two operands take the node's last inputs in
// order, and "swapped" tells for each link whether the running value is on the right.
#pragma once

#include "backends/cpu/job.h"

enum { MAX_LINKS = 12 };

typedef struct {
    VectorOp op;
    void (*map)(Operand a, Operand b, float *y, size_t count);
    bool swapped;
    const float *operand;  // NULL if unary
    size_t repeats, count; // element i meets operand[i / repeats % count]
} Link;

typedef struct {
    size_t count;
    Link links[MAX_LINKS];
} Chain;

// Whether a link can broadcast an operand to the shape: the axes along which the operand varies
// must be adjacent.
bool cpu_link_fits(const Shape *operand, const Shape *shape, Link *link);

// Empty if the node has no links.
Chain cpu_chain_of(const Job *job, const Shape *shape);

// Takes the elements [from, from + count) of x to the same place in y, which may be x.
void cpu_chain_apply(const Chain *chain, const float *x, float *y, size_t from, size_t count);

// The same for all elements, on all threads. An empty chain leaves y as it is.
void cpu_chain_run(const Job *job, const Chain *chain, const Tensor *x, Tensor *y);
