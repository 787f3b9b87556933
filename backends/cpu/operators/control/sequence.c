// Sequences and optionals. They, and the tensors in them, last until the run ends.
#include "backends/cpu/operators/tensor/slicing.h"

static Value *give_container(Job *job, ValueKind kind, size_t count) {
    Arena *arena = job->context->run_arena;
    Value *container = arena_try_allocate(arena, count + 1, sizeof *container);
    if (!container) {
        job_out_of_memory(job);
        return NULL;
    }
    *container = (Value){kind, .items = {container + 1, count, count}};
    job->outputs[0].container = container;
    return job_spend(job, (double)count) ? container->items.items : NULL;
}

static Values items_of(const Job *job) {
    const Value *sequence = job->inputs[0]->container;
    return (Values){sequence->items.items, sequence->items.count};
}

// `places` is the number of positions that are valid.
static bool find_position(Job *job, size_t input, size_t places, size_t *position) {
    int64_t given = (int64_t)places - 1;
    if (!job_integer(job, input, &given))
        return false;
    given += given < 0 ? (int64_t)items_of(job).count : 0;
    REQUIRE(job, given >= 0 && (size_t)given < places, "the position is out of range");
    *position = (size_t)given;
    return true;
}

static bool construct(Job *job) {
    Value *items = give_container(job, VALUE_SEQUENCE, job->node->inputs.count);
    for (size_t i = 0; items && i < job->node->inputs.count; i++)
        if (!job_keep(job, job->inputs[i], &items[i]))
            return false;
    return items != NULL;
}

static bool insert(Job *job) {
    Values old = items_of(job);
    size_t position = 0;
    Value *items = give_container(job, VALUE_SEQUENCE, old.count + 1);
    if (!items || !find_position(job, 2, old.count + 1, &position))
        return false;
    for (size_t i = 0; i < old.count; i++)
        items[i + (i >= position)] = old.items[i];
    return job_keep(job, job->inputs[1], &items[position]);
}

static bool erase(Job *job) {
    Values old = items_of(job);
    size_t position = 0;
    if (!find_position(job, 1, old.count, &position))
        return false;
    Value *items = give_container(job, VALUE_SEQUENCE, old.count - 1);
    for (size_t i = 0; items && i + 1 < old.count; i++)
        items[i] = old.items[i + (i >= position)];
    return items != NULL;
}

static bool item_at(Job *job) {
    size_t position = 0;
    if (!find_position(job, 1, items_of(job).count, &position))
        return false;
    job->outputs[0] = cpu_slot_of(&items_of(job).items[position]);
    return true;
}

static bool give_number(Job *job, ElementType type, size_t number) {
    Tensor *y = job_result(job, type, &SCALAR);
    if (y)
        cpu_set_whole(y, 0, number);
    return y != NULL;
}

static bool length(Job *job) { return give_number(job, TYPE_INT64, items_of(job).count); }

static bool concatenate(Job *job) {
    Values items = items_of(job);
    FOR_EACH (item, items)
        REQUIRE(job, item->kind == VALUE_TENSOR, "an item is no tensor");
    return cpu_join(job, 0, items, job_int(job, "axis"), job_int(job, "new_axis"));
}

static bool split_to_sequence(Job *job) {
    const Tensor *x = job_input(job, 0), *split = job_input(job, 1);
    Integers lengths;
    int axis = 0;
    if (!job_integers(job, NULL, 1, &lengths) ||
        !job_axis(job, job_int(job, "axis"), x->shape.rank, &axis))
        return false;
    bool even = !split || !split->shape.rank, drops = !split && !job_int(job, "keepdims");
    int64_t extent = x->shape.dims[axis], size = split && even ? lengths.items[0] : 1, start = 0;
    REQUIRE(job, size > 0, "split must be positive");
    size_t count = even ? (size_t)(extent / size + (extent % size != 0)) : lengths.count;
    Value *items = give_container(job, VALUE_SEQUENCE, count);
    if (!items)
        return false;
    for (size_t i = 0; i < count; i++) {
        int64_t taken = even ? LESSER(size, extent - start) : lengths.items[i];
        REQUIRE(job, taken >= 0 && taken <= extent - start, "the parts exceed the input");
        Shape shape = x->shape;
        shape.dims[axis] = taken;
        shape = drops ? cpu_shape_without(&shape, axis) : shape;
        Tensor *part = tensor_create(job->context->run_arena, x->type, &shape);
        if (!part) {
            job_out_of_memory(job);
            return false;
        }
        cpu_cut(x, axis, (size_t)start, (size_t)taken, part);
        items[i] = value_of_tensor(part);
        start += taken;
    }
    REQUIRE(job, start == extent, "the parts fall short of the input");
    return true;
}

static bool make_optional(Job *job) {
    bool given = job_input(job, 0);
    Value *items = give_container(job, VALUE_OPTIONAL, given);
    return items && (!given || job_keep(job, job->inputs[0], items));
}

static const Value *optional_input(const Job *job) {
    const Value *container = job->inputs[0]->container;
    return container && container->kind == VALUE_OPTIONAL ? container : NULL;
}

static bool has_element(Job *job) {
    return give_number(job, TYPE_BOOL,
                       job_input(job, 0) &&
                           (!optional_input(job) || optional_input(job)->items.count));
}

static bool get_element(Job *job) {
    const Value *optional = optional_input(job);
    REQUIRE(job, !optional || optional->items.count, "the optional is empty");
    job->outputs[0] =
        optional ? cpu_slot_of(optional->items.items) : cpu_slot_share(job->inputs[0]);
    return true;
}

const CpuOperator CPU_SEQUENCE_OPERATORS[] = {
    {"SequenceEmpty", construct, .opaque = true},
    {"SequenceConstruct", construct, .opaque = true},
    {"SequenceInsert", insert, .opaque = true},
    {"SequenceErase", erase, .opaque = true},
    {"SequenceAt", item_at, .opaque = true},
    {"SequenceLength", length, .opaque = true},
    {"ConcatFromSequence", concatenate, .opaque = true},
    {"SplitToSequence", split_to_sequence, .opaque = true},
    {"Optional", make_optional, .opaque = true},
    {"OptionalHasElement", has_element, .opaque = true},
    {"OptionalGetElement", get_element, .opaque = true},
    {0},
};
