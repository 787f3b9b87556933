// Random operators. A draw is a hash of its place, so any thread may make it. They are opaque,
// since the optimizer must neither fold one nor share two.
#include "backends/cpu/operators/random/random.h"

#include <glib.h>
#include <math.h>

// The finalizer of SplitMix64.
static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static uint64_t draw_bits(uint64_t stream, uint64_t place) {
    return scramble(stream + (place + 1) * 0x9e3779b97f4a7c15);
}

// In [0, 1).
static double draw_fraction(uint64_t stream, uint64_t place) {
    return (double)(draw_bits(stream, place) >> 11) * 0x1p-53;
}

// Each call of a node has a stream of its own. Without a seed, the name of the output serves.
static uint64_t next_stream(Job *job) {
    const Attribute *seed = node_attribute(job->node, "seed");
    uint64_t key = g_str_hash(node_output(job->node, 0));
    if (seed) {
        double number = seed->kind == ATTRIBUTE_INT ? (double)seed->integer : seed->real;
        memcpy(&key, &number, sizeof key);
    }
    if (!job->memo)
        job->memo = NEW(job->context->arena, uint64_t);
    uint64_t *calls = job->memo;
    return draw_bits(scramble(key), (*calls)++);
}

typedef struct {
    Tensor *y;
    uint64_t stream;
    double start, width; // the lower end or the mean; the range or the deviation
} Drawing;

static void draw_uniform(const void *context, size_t from, size_t to) {
    const Drawing *drawing = context;
    for (size_t i = from; i < to; i++)
        cpu_set_real(drawing->y, i,
                     drawing->start + drawing->width * draw_fraction(drawing->stream, i));
}

// Box and Muller's method, which gives the elements in pairs.
static void draw_normal_pairs(const void *context, size_t from, size_t to) {
    const Drawing *drawing = context;
    for (size_t i = 2 * from; i < 2 * to; i += 2) {
        float size = sqrtf(-2 * logf((float)(1 - draw_fraction(drawing->stream, i))));
        float angle = (float)(2 * M_PI * draw_fraction(drawing->stream, i + 1));
        cpu_set_real(drawing->y, i, drawing->start + drawing->width * size * cosf(angle));
        if (i + 1 < drawing->y->count)
            cpu_set_real(drawing->y, i + 1, drawing->start + drawing->width * size * sinf(angle));
    }
}

static bool output_type(Job *job, ElementType fallback, ElementType *type) {
    const Schema *schema = job->node->schema;
    if (!job_type(job, "dtype", fallback, type))
        return false;
    REQUIRE(job,
            type_set_has(schema->constraints[schema_output(schema, 0)->constraint].tensors, *type),
            "the output cannot be %s", type_name(*type));
    return true;
}

static Tensor *result_of_draws(Job *job) {
    const Tensor *like = job_input(job, 0);
    Shape shape = like ? like->shape : SCALAR;
    ElementType type = TYPE_UNDEFINED;
    bool known = (like || job_shape(job, node_ints(job->node, "shape"), &shape)) &&
                 output_type(job, like ? like->type : TYPE_FLOAT32, &type);
    return known ? job_result(job, type, &shape) : NULL;
}

static bool uniform(Job *job) {
    double low = node_float(job->node, "low"), high = node_float(job->node, "high");
    Drawing drawing = {result_of_draws(job), next_stream(job), low, high - low};
    if (drawing.y)
        cpu_parallel(job->context->threads, drawing.y->count, 8, draw_uniform, &drawing);
    return drawing.y != NULL;
}

static bool normal(Job *job) {
    Drawing drawing = {result_of_draws(job), next_stream(job), node_float(job->node, "mean"),
                       node_float(job->node, "scale")};
    if (drawing.y)
        cpu_parallel(job->context->threads, cpu_parts(drawing.y->count, 2), 60, draw_normal_pairs,
                     &drawing);
    return drawing.y != NULL;
}

static bool bernoulli(Job *job) {
    Tensor *y = result_of_draws(job);
    uint64_t stream = next_stream(job);
    for (size_t i = 0; y && i < y->count; i++)
        cpu_set_whole(y, i, draw_fraction(stream, i) < cpu_real(job_input(job, 0), i));
    return y != NULL;
}

// The running sums of the weights of one row of logits.
static void accumulate_weights(const Tensor *logits, size_t start, size_t classes, double *sums) {
    double top = -INFINITY, sum = 0;
    for (size_t i = 0; i < classes; i++)
        top = fmax(top, cpu_real(logits, start + i));
    for (size_t i = 0; i < classes; i++) {
        double logit = cpu_real(logits, start + i);
        sum += logit == top ? 1 : exp(logit - top);
        sums[i] = sum;
    }
}

static size_t first_above(const double *sums, size_t count, double mark) {
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sums[middle] > mark)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool multinomial(Job *job) {
    const Tensor *x = job_input(job, 0);
    int64_t samples = job_int(job, "sample_size");
    ElementType type = TYPE_UNDEFINED;
    REQUIRE(job, x->shape.rank == 2, "the input must be a matrix");
    Tensor *y = output_type(job, TYPE_INT32, &type)
                    ? job_result(job, type, &SHAPE(x->shape.dims[0], samples))
                    : NULL;
    size_t classes = (size_t)x->shape.dims[1];
    double *sums = y ? job_buffer(job, classes, sizeof *sums) : NULL;
    if (!sums)
        return false;
    REQUIRE(job, classes, "there is no class to draw");
    uint64_t stream = next_stream(job);
    for (size_t i = 0; i < y->count; i++) {
        if (i % (size_t)samples == 0)
            accumulate_weights(x, i / (size_t)samples * classes, classes, sums);
        cpu_set_whole(y, i,
                      first_above(sums, classes, draw_fraction(stream, i) * sums[classes - 1]));
    }
    return true;
}

bool cpu_drop_at_random(Job *job, double ratio) {
    const Tensor *x = job_input(job, 0);
    if (job->probing)
        return JOB_DECLINE(job, "training is not supported");
    REQUIRE(job, ratio >= 0 && ratio < 1, "the ratio must be in [0, 1)");
    Tensor *y = job_output(job, 0, x->type, &x->shape);
    Tensor *mask = y ? job_output(job, 1, TYPE_BOOL, &x->shape) : NULL;
    if (!mask)
        return false;
    uint64_t stream = next_stream(job);
    for (size_t i = 0; i < y->count; i++) {
        bool kept = draw_fraction(stream, i) >= ratio;
        cpu_set_whole(mask, i, kept);
        cpu_set_real(y, i, kept ? cpu_real(x, i) / (1 - ratio) : 0);
    }
    return true;
}

const CpuOperator CPU_RANDOM_OPERATORS[] = {
    {"RandomUniform", uniform, .opaque = true},
    {"RandomUniformLike", uniform, .opaque = true},
    {"RandomNormal", normal, .opaque = true},
    {"RandomNormalLike", normal, .opaque = true},
    {"Bernoulli", bernoulli, .opaque = true},
    {"Multinomial", multinomial, .opaque = true},
    {0},
};
