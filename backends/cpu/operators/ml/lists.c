#include "backends/cpu/operators/ml/lists.h"

#include "model/attribute_lists.h"

static Tensor one_value(ElementType type, const void *data) {
    return (Tensor){type, .count = 1, (void *)data};
}

Tensor cpu_listed(const Job *job, const char *name) {
    const Attribute *given = node_attribute(job->node, name);
    if (!given)
        return (Tensor){0};
    switch (given->kind) {
    case ATTRIBUTE_FLOAT: return one_value(TYPE_FLOAT32, &given->real);
    case ATTRIBUTE_INT: return one_value(TYPE_INT64, &given->integer);
    case ATTRIBUTE_STRING: return one_value(TYPE_STRING, &given->text);
    default: return attribute_elements(given);
    }
}

Tensor cpu_first_listed(const Job *job, const char *const *names) {
    Tensor list = {0};
    for (; *names && !list.count; names++)
        if (job_has(job, *names))
            list = cpu_listed(job, *names);
    return list;
}

void *cpu_lasting(Job *job, size_t count, size_t size) {
    void *memory = arena_try_allocate(job->context->arena, GREATER(count, 1), size);
    if (!memory)
        job_out_of_memory(job);
    return memory;
}

bool cpu_samples(Job *job, const Tensor *x, Samples *samples) {
    const Shape *shape = &x->shape;
    REQUIRE(job, shape->rank == 1 || shape->rank == 2, "the rank must be 1 or 2");
    *samples =
        (Samples){shape_span(shape, 0, shape->rank - 1), (size_t)shape->dims[shape->rank - 1]};
    return true;
}
