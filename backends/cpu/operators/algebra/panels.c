#include "backends/cpu/operators/algebra/panels.h"

#include "backends/cpu/permutation.h"

enum { CACHE_LINE = 64 };

ElementType cpu_product_type(ElementType type) {
    if (!type_is_float(type))
        return TYPE_INT64;
    return type == TYPE_FLOAT64 ? TYPE_FLOAT64 : TYPE_FLOAT32;
}

Terms cpu_terms_of(ElementType product_type) {
    if (product_type == TYPE_FLOAT32)
        return TERMS_FLOATS;
    return product_type == TYPE_FLOAT64 ? TERMS_DOUBLES : TERMS_LONGS;
}

static size_t panel_columns(const Panels *panels) {
    return panels->terms >= TERMS_DOUBLES ? 1 : panels->width;
}

Panels *cpu_panels_create(Job *job, Terms terms, size_t count, size_t depth, size_t columns,
                          bool fixed) {
    const VectorKernels *vector = job->context->vector;
    size_t narrow = vector->tile_columns, wide = vector->wide_columns;
    Panels plan = {.terms = terms, .columns = columns, .depth = depth};
    // Wide tiles are quicker, unless they add padding.
    plan.wide = terms == TERMS_FLOATS && cpu_parts(columns, wide) * wide < columns + narrow;
    plan.width = terms >= TERMS_DOUBLES ? 2 : plan.wide ? wide : narrow;
    plan.matrix_words = cpu_parts(columns, panel_columns(&plan)) * plan.width * depth;
    size_t words = count * plan.matrix_words;
    size_t total = sizeof plan + CACHE_LINE + (words + count * columns) * sizeof(Word);
    char *memory = fixed ? arena_try_allocate(job->context->arena, total, 1) : NULL;
    if (memory)
        job->memo = memory;
    else if (!(memory = job_buffer(job, total, 1)))
        return NULL;
    char *rest = memory + sizeof plan;
    plan.words = (Word *)(rest + -(uintptr_t)rest % CACHE_LINE);
    plan.column_sums = plan.words + words;
    return memcpy(memory, &plan, sizeof plan);
}

typedef struct {
    const Matrices *matrices;
    const Panels *panels;
} Packing;

static void pack_run(const Packing *packing, const Word *from, size_t columns, Word *panel) {
    const Matrices *matrices = packing->matrices;
    size_t width = packing->panels->width, length = matrices->run_length;
    if (packing->panels->terms >= TERMS_DOUBLES)
        for (size_t k = 0; k < length; k++)
            memcpy(panel + 2 * k, from + 2 * k * matrices->term_stride, 2 * sizeof(Word));
    else if (matrices->column_stride == 1)
        for (size_t k = 0; k < length; k++)
            memcpy(panel + k * width, from + k * matrices->term_stride, columns * sizeof(Word));
    else if (matrices->term_stride == 1)
        cpu_transpose_words(panel, width, from, matrices->column_stride, columns, length);
    else
        for (size_t k = 0; k < length; k++)
            for (size_t j = 0; j < columns; j++)
                panel[k * width + j] =
                    from[k * matrices->term_stride + j * matrices->column_stride];
}

static void sum_columns(const Panels *panels, const Word *panel, size_t columns, Word *sums) {
    memset(sums, 0, columns * sizeof *sums);
    for (size_t k = 0; k < panels->depth; k++, panel += panels->width)
        for (size_t i = 0; i < columns * sizeof(Word); i++)
            sums[i / sizeof(Word)] += (Word)((const int8_t *)panel)[i];
}

static void pack_share(const void *context, size_t from, size_t to) {
    const Packing *packing = context;
    const Matrices *matrices = packing->matrices;
    const Panels *panels = packing->panels;
    size_t span = panel_columns(panels), count = cpu_parts(panels->columns, span);
    size_t words = panels->width / span; // in an element
    for (size_t index = from; index < to; index++) {
        size_t matrix = index / count, first = index % count * span;
        size_t columns = LESSER(span, panels->columns - first);
        size_t start = first * matrices->column_stride +
                       (matrices->starts ? matrices->starts[matrix]
                                         : matrix * panels->depth * panels->columns);
        Word *panel = panels->words + index * panels->depth * panels->width;
        if (columns < span)
            memset(panel, 0, panels->depth * panels->width * sizeof(Word));
        for (size_t run = 0; run < matrices->run_count && panels->depth; run++)
            pack_run(packing,
                     (const Word *)matrices->values->data +
                         words * (start + run * matrices->run_stride),
                     columns, panel + run * matrices->run_length * panels->width);
        if (panels->terms == TERMS_QUADS)
            sum_columns(panels, panel, columns,
                        panels->column_sums + matrix * panels->columns + first);
    }
}

const Panels *cpu_panels_of(Job *job, Terms terms, const Matrices *matrices, bool fixed) {
    size_t depth = matrices->run_count * matrices->run_length;
    const Panels *panels = matrices->values ? cpu_panels_create(job, terms, matrices->count, depth,
                                                                matrices->columns, fixed)
                                            : NULL;
    if (panels)
        cpu_parallel(job->context->threads,
                     matrices->count * cpu_parts(matrices->columns, panel_columns(panels)),
                     (double)(depth * panels->width) / 2, pack_share, &(Packing){matrices, panels});
    return panels;
}

const Panels *cpu_panels_of_input(Job *job, size_t input, size_t depth, size_t columns,
                                  bool transposed) {
    if (job->memo)
        return job->memo;
    const Tensor *values = job_input(job, input);
    ElementType type = cpu_product_type(values->type);
    int rank = values->shape.rank;
    Matrices matrices = {.values = job_converted(job, values, type),
                         .count = shape_span(&values->shape, 0, GREATER(rank - 2, 0)),
                         .columns = columns,
                         .run_count = 1,
                         .run_length = depth,
                         .column_stride = transposed ? depth : 1,
                         .term_stride = transposed ? 1 : columns};
    return cpu_panels_of(job, cpu_terms_of(type), &matrices, job_is_constant(job, input));
}
