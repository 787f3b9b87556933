#include "backends/cpu/job.h"

#include <stdarg.h>
#include <stdio.h>

enum { STEPS_FOR_A_JOB = 500 };

void job_stop(Job *job, Status status, const char *format, ...) {
    char message[sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    job->context->status = status;
    error_set(&job->context->error, "%s: %s", job->node->op, message);
}

void job_out_of_memory(Job *job) {
    job_stop(job, STATUS_UNSUPPORTED, "it needs more memory than the engine may use");
}

bool job_spend(Job *job, double steps) {
    job->context->work_left -= steps;
    return job->context->work_left >= 0 ||
           JOB_DECLINE(job, "it needs more work than the engine may do");
}

// A Loop's body may return a bare sequence for a state that it takes as an optional.
static bool container_fits(const Value *container, const TypeConstraint *allowed) {
    if (container->kind == VALUE_MAP)
        return allowed->int64_maps || allowed->string_maps;
    return allowed->optional_sequences ||
           (container->kind == VALUE_SEQUENCE ? allowed->sequences : allowed->optional_tensors);
}

static bool check_types(Job *job) {
    // The optimizer makes its nodes from ones that were checked.
    const Schema *schema = cpu_node_is_own(job->node) ? NULL : job->node->schema;
    ElementType bound[MAX_CONSTRAINTS] = {0};
    for (size_t i = 0; schema && i < job->node->inputs.count; i++) {
        const Slot *slot = job->inputs[i];
        if (!slot)
            continue;
        const Parameter *parameter = schema_input(schema, i);
        const TypeConstraint *allowed = &schema->constraints[parameter->constraint];
        if (slot->container) {
            REQUIRE(job, container_fits(slot->container, allowed), "'%s' is of the wrong kind",
                    parameter->name);
            continue;
        }
        ElementType type = slot->tensor.type, *same = &bound[parameter->constraint];
        bool mixed = parameter->arity == ARITY_VARIADIC && !parameter->homogeneous;
        // The engine makes Identity nodes of its own, also for types that the operator lacks.
        bool admitted = type_set_has(allowed->tensors, type) || node_is(job->node, "Identity");
        REQUIRE(job, admitted && (mixed || !*same || *same == type), "'%s' cannot be %s",
                parameter->name, type_name(type));
        if (type_set_has(COMPLEX_TYPES, type))
            return JOB_DECLINE(job, "complex numbers are not supported");
        *same = mixed ? *same : type;
    }
    return true;
}

bool job_run(Job *job) {
    double steps = STEPS_FOR_A_JOB;
    for (size_t i = 0; i < job->node->inputs.count && !job->probing; i++)
        steps += job->inputs[i] ? (double)job->inputs[i]->tensor.count : 0;
    memset(job->outputs, 0, job->node->outputs.count * sizeof *job->outputs);
    if (job_spend(job, steps) && check_types(job))
        job->row->kernel(job);
    while (job->scratch) {
        Block *block = job->scratch;
        job->scratch = block->next_free;
        cpu_pool_release(&job->context->pool, block);
    }
    if (job->context->status != STATUS_OK)
        return false;
    for (size_t i = 0; i < job->node->outputs.count && !job->probing; i++)
        REQUIRE(job,
                job->outputs[i].tensor.type || job->outputs[i].container ||
                    !*job->node->outputs.items[i],
                "it has no output %zu", i);
    return true;
}

bool job_choice(Job *job, const char *name, const char *words, int *choice) {
    const char *given = node_string(job->node, name);
    size_t length = strlen(given);
    *choice = 0;
    if (!job_has(job, name))
        return true;
    for (const char *word = words; *word; word += strspn(word, " "), ++*choice) {
        size_t word_length = strcspn(word, " ");
        if (word_length == length && memcmp(word, given, length) == 0)
            return true;
        word += word_length;
    }
    return JOB_DECLINE(job, "%s '%s' is not supported", name, given);
}

bool job_type(Job *job, const char *name, ElementType fallback, ElementType *type) {
    int64_t code = job_int(job, name) ? job_int(job, name) : fallback;
    REQUIRE(job, type_is_valid(code), "%s names no type", name);
    *type = (ElementType)code;
    return type_set_has(REAL_TYPES & ~TYPES(STRING), *type) ||
           JOB_DECLINE(job, "%s is not supported", type_name(*type));
}

const Tensor *job_input(const Job *job, size_t index) {
    return index < job->node->inputs.count && job->inputs[index] ? &job->inputs[index]->tensor
                                                                 : NULL;
}

bool job_integers(Job *job, const char *name, size_t index, Integers *integers) {
    const Tensor *input = job_input(job, index);
    *integers = name ? node_ints(job->node, name) : (Integers){0};
    if (!input || (name && job_has(job, name)))
        return true;
    if (!(input = job_converted(job, input, TYPE_INT64)))
        return false;
    *integers = (Integers){input->data, input->count};
    return true;
}

static const Tensor *single(Job *job, size_t index, ElementType type) {
    const Tensor *input = job_input(job, index);
    if (input->count == 1)
        return job_converted(job, input, type);
    job_stop(job, STATUS_ERROR, "input %zu must have one element", index);
    return NULL;
}

bool job_real(Job *job, size_t index, double *value) {
    if (!job_input(job, index))
        return true;
    const Tensor *input = single(job, index, TYPE_FLOAT64);
    if (input)
        *value = *(const double *)input->data;
    return input != NULL;
}

bool job_integer(Job *job, size_t index, int64_t *value) {
    if (!job_input(job, index))
        return true;
    const Tensor *input = single(job, index, TYPE_INT64);
    if (input)
        *value = *(const int64_t *)input->data;
    return input != NULL;
}

bool job_axis(Job *job, int64_t given, int rank, int *axis) {
    REQUIRE(job, given >= -rank && given < rank, "rank %d has no axis %ld", rank, (long)given);
    *axis = (int)(given < 0 ? given + rank : given);
    return true;
}

bool job_axes(Job *job, Integers given, int rank, int *axes) {
    REQUIRE(job, given.count <= (size_t)rank, "there are more axes than the rank");
    uint32_t seen = 0;
    for (size_t i = 0; i < given.count; i++) {
        if (!job_axis(job, given.items[i], rank, &axes[i]))
            return false;
        REQUIRE(job, !(seen >> axes[i] & 1), "axis %d comes twice", axes[i]);
        seen |= 1U << axes[i];
    }
    return true;
}

bool job_append_axis(Job *job, Shape *shape, int64_t extent) {
    if (shape->rank == MAX_RANK)
        return JOB_DECLINE(job, "a rank above %d is not supported", MAX_RANK);
    shape->dims[shape->rank++] = extent;
    return true;
}

bool job_shape(Job *job, Integers dims, Shape *shape) {
    *shape = SCALAR;
    FOR_EACH (extent, dims)
        if (!job_append_axis(job, shape, *extent))
            return false;
    return true;
}

static bool outline(Job *job, ElementType type, const Shape *shape, Tensor *tensor) {
    size_t count = 0;
    REQUIRE(job, shape_checked_count(shape, &count), "an extent is negative or too large");
    *tensor = (Tensor){type, .shape = *shape, .count = count};
    return true;
}

static Block *take(Job *job, size_t count, size_t size) {
    Block *block = cpu_pool_take(&job->context->pool, count, size);
    if (!block)
        job_out_of_memory(job);
    return block && job_spend(job, (double)count) ? block : NULL;
}

Tensor *job_output(Job *job, size_t index, ElementType type, const Shape *shape) {
    if (index >= job->node->outputs.count)
        return job_temporary(job, type, shape);
    Slot *slot = &job->outputs[index];
    if (!outline(job, type, shape, &slot->tensor) || job->probing ||
        !(slot->block = take(job, slot->tensor.count, type_size(type))))
        return NULL;
    slot->tensor.data = slot->block->data;
    return &slot->tensor;
}

Tensor *job_result(Job *job, ElementType type, const Shape *shape) {
    Tensor *result = job_output(job, 0, type, shape);
    return result && result->count ? result : NULL;
}

bool job_view(Job *job, size_t input, const Shape *shape) {
    const Tensor *source = job_input(job, input);
    Tensor view;
    if (!outline(job, source->type, shape, &view))
        return false;
    REQUIRE(job, view.count == source->count, "%zu elements cannot become %zu", source->count,
            view.count);
    view.data = source->data;
    job->outputs[0] = cpu_slot_share(job->inputs[input]);
    job->outputs[0].tensor = view;
    return true;
}

void *job_buffer(Job *job, size_t count, size_t size) {
    Block *block = take(job, count, size);
    if (!block)
        return NULL;
    block->next_free = job->scratch;
    job->scratch = block;
    return block->data;
}

void *job_scratch(Job *job, size_t count, size_t size) {
    void *buffer = job_buffer(job, count, size);
    return buffer ? memset(buffer, 0, count * size) : NULL;
}

Tensor *job_unfilled(Job *job, ElementType type, const Shape *shape) {
    Tensor *tensor = job_buffer(job, 1, sizeof *tensor);
    if (!tensor || !outline(job, type, shape, tensor))
        return NULL;
    tensor->data = job_buffer(job, tensor->count, type_size(type));
    return tensor->data ? tensor : NULL;
}

Tensor *job_temporary(Job *job, ElementType type, const Shape *shape) {
    Tensor *tensor = job_unfilled(job, type, shape);
    if (tensor)
        memset(tensor->data, 0, tensor->count * type_size(type));
    return tensor;
}

Tensor *job_workspace(Job *job, Tensor *y, ElementType type) {
    return !y || y->type == type ? y : job_unfilled(job, type, &y->shape);
}

bool cpu_deliver(const Tensor *workspace, Tensor *y) {
    if (workspace != y)
        cpu_convert(workspace, y);
    return true;
}

const Tensor *job_converted(Job *job, const Tensor *tensor, ElementType type) {
    if (!tensor || !tensor->data)
        return NULL;
    if (tensor->type == type)
        return tensor;
    Tensor *converted = job_unfilled(job, type, &tensor->shape);
    if (converted)
        cpu_convert(tensor, converted);
    return converted;
}

bool job_keep(Job *job, const Slot *slot, Value *value) {
    if (slot->container) {
        *value = *slot->container;
        return true;
    }
    Tensor *copy = tensor_create(job->context->run_arena, slot->tensor.type, &slot->tensor.shape);
    if (!copy) {
        job_out_of_memory(job);
        return false;
    }
    cpu_move(copy, 0, &slot->tensor, 0, copy->count);
    *value = value_of_tensor(copy);
    return true;
}
