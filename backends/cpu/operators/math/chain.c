#include "backends/cpu/operators/math/chain.h"

bool cpu_link_fits(const Shape *operand, const Shape *shape, Link *link) {
    if (!cpu_broadcasts_to(operand, shape))
        return false;
    int first = 0, end = operand->rank, offset = shape->rank - operand->rank;
    while (first < end && operand->dims[first] == 1)
        first++;
    while (first < end && operand->dims[end - 1] == 1)
        end--;
    link->count = shape_count(operand);
    link->repeats = first < end ? shape_span(shape, offset + end, shape->rank) : shape_count(shape);
    return link->count == shape_span(shape, offset + first, offset + end);
}

Chain cpu_chain_of(const Job *job, const Shape *shape) {
    Texts names = node_strings(job->node, "links");
    Integers swapped = node_ints(job->node, "swapped");
    Chain chain = {names.count};
    size_t input = job->node->inputs.count;
    for (size_t i = names.count; i-- > 0;) {
        VectorOp op = cpu_vector_op_named((const char *)names.items[i].data);
        Link *link = &chain.links[i];
        *link = (Link){.op = op, .map = job->context->vector->map[op], .swapped = swapped.items[i]};
        if (cpu_vector_op_is_binary(op)) {
            const Tensor *operand = job_input(job, --input);
            cpu_link_fits(&operand->shape, shape, link);
            link->operand = operand->data;
        }
    }
    return chain;
}

static void apply_link(const Link *link, const float *x, float *y, size_t from, size_t to) {
    if (!link->operand) {
        link->map((Operand){x + from}, (Operand){0}, y + from, to - from);
        return;
    }
    bool repeats = link->repeats > 1;
    while (from < to) {
        size_t at = from / link->repeats % link->count;
        size_t run = repeats ? link->repeats - from % link->repeats : link->count - at;
        Operand value = {x + from}, other = {link->operand + at, repeats};
        run = LESSER(run, to - from);
        link->map(link->swapped ? other : value, link->swapped ? value : other, y + from, run);
        from += run;
    }
}

void cpu_chain_apply(const Chain *chain, const float *x, float *y, size_t from, size_t count) {
    enum { FLOATS_IN_CACHE = 2048 };
    for (size_t to = from + count; from < to; from += FLOATS_IN_CACHE)
        for (size_t i = 0; i < chain->count; i++)
            apply_link(&chain->links[i], i ? y : x, y, from, LESSER(from + FLOATS_IN_CACHE, to));
}

typedef struct {
    const Chain *chain;
    const float *x;
    float *y;
} ChainLoop;

static void chain_share(const void *context, size_t from, size_t to) {
    const ChainLoop *loop = context;
    cpu_chain_apply(loop->chain, loop->x, loop->y, from, to - from);
}

void cpu_chain_run(const Job *job, const Chain *chain, const Tensor *x, Tensor *y) {
    if (chain->count)
        cpu_parallel(job->context->threads, y->count, (double)chain->count / 2, chain_share,
                     &(ChainLoop){chain, x->data, y->data});
}

static bool run_chain(Job *job) {
    const Tensor *x = job_input(job, 0);
    Tensor *y = job_result(job, x->type, &x->shape);
    if (!y)
        return false;
    Chain chain = cpu_chain_of(job, &y->shape);
    cpu_chain_run(job, &chain, x, y);
    return true;
}

const CpuOperator CPU_CHAIN_OPERATORS[] = {{"Chain", run_chain}, {0}};
