#include "backends/cpu/operators/algebra/bytes.h"

#include <math.h>

static int byte_at(const Tensor *tensor, size_t index) {
    if (!tensor)
        return 0;
    return tensor->type == TYPE_INT8 ? ((const int8_t *)tensor->data)[index]
                                     : ((const uint8_t *)tensor->data)[index];
}

// Its part of each sum is then the same in all rows, and can be taken away beforehand.
static bool has_one_zero(const Coded *left) { return !left->zero || left->zero->count == 1; }

const Panels *cpu_kept_byte_panels(const Job *job, const Coded *left) {
    const Panels *kept = job->memo;
    return kept && (kept->terms == TERMS_PAIRS || has_one_zero(left)) ? kept : NULL;
}

static int16_t *centred(Job *job, const Coded *coded) {
    const Tensor *x = coded->codes, *zero = coded->zero;
    if (zero && !cpu_broadcasts_to(&zero->shape, &x->shape)) {
        job_stop(job, STATUS_ERROR, "a zero point has the wrong shape");
        return NULL;
    }
    int16_t *values = job_buffer(job, x->count, sizeof *values);
    if (!values)
        return NULL;
    WALK(walk, &x->shape, cpu_broadcast_strides(zero ? &zero->shape : &SCALAR, x->shape.rank))
    for (size_t i = 0; i < walk.length; i++)
        values[walk.start + i] =
            (int16_t)(byte_at(x, walk.start + i) - byte_at(zero, cpu_walk_at(&walk, 0, i)));
    return values;
}

static size_t terms_in_a_word(Terms terms) { return terms == TERMS_QUADS ? 4 : 2; }

static Shape shape_in_words(Lanes lanes, Terms terms) {
    return SHAPE(lanes.outer, cpu_parts(lanes.length, terms_in_a_word(terms)), lanes.inner);
}

static Tensor *joined(Job *job, const int16_t *values, Lanes lanes, Terms terms) {
    Shape shape = shape_in_words(lanes, terms);
    Tensor *words = values ? job_temporary(job, TYPE_INT32, &shape) : NULL;
    size_t count = terms_in_a_word(terms), bits = 32 / count, length = (size_t)shape.dims[1];
    for (size_t outer = 0; words && words->count && outer < lanes.outer; outer++) {
        for (size_t k = 0; k < lanes.length; k++, values += lanes.inner) {
            Word *line = (Word *)words->data + (outer * length + k / count) * lanes.inner;
            for (size_t i = 0; i < lanes.inner; i++)
                line[i] |= ((Word)values[i] & ((1U << bits) - 1)) << k % count * bits;
        }
    }
    return words;
}

const Tensor *cpu_right_words(Job *job, const Coded *left, const Coded *right, Terms *terms) {
    const int16_t *values = centred(job, right);
    int most = job->context->vector->largest_in_quads;
    bool fits = values && left && has_one_zero(left);
    for (size_t i = 0; fits && i < right->codes->count; i++)
        fits = values[i] >= -most && values[i] <= LESSER(most, INT8_MAX);
    *terms = fits ? TERMS_QUADS : TERMS_PAIRS;
    return joined(job, values, right->lanes, *terms);
}

typedef struct {
    const uint8_t *codes;
    uint8_t flip; // the bit that makes a code unsigned
    int zero;     // that is unsigned too
    Terms terms;
    size_t length, words;
    Word *lines;
} LineLoop;

static void copy_lines(const void *context, size_t from, size_t to) {
    const LineLoop loop = *(const LineLoop *)context;
    for (size_t line = from; line < to; line++) {
        const uint8_t *restrict codes = loop.codes + line * loop.length;
        Word *words = loop.lines + line * loop.words;
        words[loop.words - 1] = 0;
        for (size_t k = 0; k < loop.length && loop.terms == TERMS_QUADS; k++)
            ((uint8_t *)words)[k] = codes[k] ^ loop.flip;
        for (size_t k = 0; k < loop.length && loop.terms == TERMS_PAIRS; k++)
            memcpy((char *)words + 2 * k, &(int16_t){(int16_t)((codes[k] ^ loop.flip) - loop.zero)},
                   sizeof(int16_t));
    }
}

static uint8_t flip_of(const Coded *left) { return left->codes->type == TYPE_INT8 ? 0x80 : 0; }
static int unsigned_zero(const Coded *left) { return byte_at(left->zero, 0) + flip_of(left); }

Tensor *cpu_left_words(Job *job, const Coded *left, Terms terms) {
    if (!has_one_zero(left))
        return joined(job, centred(job, left), left->lanes, terms);
    Shape shape = shape_in_words(left->lanes, terms);
    Tensor *words = job_unfilled(job, TYPE_INT32, &shape);
    if (words && words->count)
        cpu_parallel(job->context->threads, left->lanes.outer, 5 + (double)left->lanes.length / 8,
                     copy_lines,
                     &(LineLoop){.codes = left->codes->data,
                                 .flip = flip_of(left),
                                 .zero = unsigned_zero(left),
                                 .terms = terms,
                                 .length = left->lanes.length,
                                 .words = (size_t)shape.dims[1],
                                 .lines = words->data});
    return words;
}

Word cpu_zero_word(const Coded *left, Terms terms) {
    return terms == TERMS_QUADS ? (Word)unsigned_zero(left) * 0x01010101 : 0;
}

static size_t columns_of_c(const Product *product) {
    return product->b->columns * (product->side_by_side ? product->batches : 1);
}

bool cpu_start_byte_sums(Job *job, const Coded *left, const Tensor *bias, Product *product) {
    product->start = bias ? bias->data : NULL;
    if (product->b->terms != TERMS_QUADS)
        return true;
    size_t count = columns_of_c(product);
    Word *start = job_buffer(job, count, sizeof *start), zero = (Word)unsigned_zero(left);
    for (size_t i = 0; start && i < count; i++)
        start[i] = (bias ? ((const Word *)bias->data)[i] : 0) - zero * product->b->column_sums[i];
    return (product->start = start) != NULL;
}

bool cpu_requantize_in_product(Job *job, const Rescaling *rescaling, Tensor *y, Product *product) {
    size_t count = columns_of_c(product);
    float *factors = job_buffer(job, 2 * count, sizeof *factors);
    for (size_t i = 0; factors && i < count; i++) {
        factors[i] = (float)(cpu_unit_of_sums(rescaling, i) / rescaling->y_scale);
        factors[count + i] =
            rescaling->bias ? (float)(cpu_real(rescaling->bias, i) / rescaling->y_scale) : 0;
        if (!isnormal(factors[i]))
            return false;
    }
    product->factors = factors;
    product->offsets = factors ? factors + count : NULL;
    product->bytes = (ByteScale){1, (int)rescaling->y_zero, y->type == TYPE_INT8};
    product->c = factors ? y : NULL;
    return true;
}
