// DFT and STFT, in float64. The transform splits a length by its prime factors.
#include "backends/cpu/job.h"

#include <math.h>

typedef struct {
    double re, im;
} Complex;

typedef struct {
    size_t length;
    Complex *turns; // the powers of the root of unity
    Complex *signal, *spectrum, *spare;
} Transformer;

static size_t least_factor(size_t number) {
    for (size_t factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return factor;
    return number;
}

static bool prepare(Job *job, size_t length, size_t lines, bool inverse, Transformer *transformer) {
    Complex *memory = job_buffer(job, length, 4 * sizeof *memory);
    double factors = 1;
    for (size_t rest = length; memory && rest > 1; rest /= least_factor(rest))
        factors += (double)least_factor(rest);
    if (!memory || !job_spend(job, 4 * factors * (double)length * (double)lines))
        return false;
    *transformer =
        (Transformer){length, memory, memory + length, memory + 2 * length, memory + 3 * length};
    for (size_t i = 0; i < length; i++) {
        double angle = (inverse ? 2 : -2) * M_PI * (double)i / (double)length;
        // On the axes the parts are exactly 0 and 1.
        bool on_axis = 4 * i % length == 0;
        memory[i] = on_axis ? (Complex){round(cos(angle)), round(sin(angle))}
                            : (Complex){cos(angle), sin(angle)};
    }
    return true;
}

// Of every so many samples from `x` on.
static void transform(const Transformer *transformer, const Complex *x, size_t step, Complex *y) {
    size_t length = transformer->length / step;
    if (length == 1) {
        *y = *x;
        return;
    }
    size_t parts = least_factor(length), each = length / parts;
    for (size_t part = 0; part < parts; part++)
        transform(transformer, x + part * step, step * parts, y + part * each);
    for (size_t k = 0; k < length; k++) {
        Complex sum = y[k % each];
        for (size_t part = 1; part < parts; part++) {
            Complex a = y[part * each + k % each], b = transformer->turns[part * k % length * step];
            sum.re += a.re * b.re - a.im * b.im;
            sum.im += a.re * b.im + a.im * b.re;
        }
        transformer->spare[k] = sum;
    }
    memcpy(y, transformer->spare, length * sizeof *y);
}

static size_t parts_of(const Tensor *tensor) {
    return (size_t)tensor->shape.dims[tensor->shape.rank - 1];
}

static Complex number_at(const Tensor *x, size_t index) {
    return parts_of(x) == 1 ? (Complex){cpu_real(x, index), 0}
                            : (Complex){cpu_real(x, 2 * index), cpu_real(x, 2 * index + 1)};
}

static void set_number(Tensor *y, size_t index, Complex number, double divisor) {
    cpu_set_real(y, index * parts_of(y), number.re / divisor);
    if (parts_of(y) == 2)
        cpu_set_real(y, 2 * index + 1, number.im / divisor);
}

static Lanes lanes_of_numbers(const Tensor *tensor, int axis) {
    Shape numbers = tensor->shape;
    numbers.rank--;
    return cpu_lanes(&numbers, axis, axis + 1);
}

// A half spectrum is completed by its mirror image.
static void read_lane(const Tensor *x, int axis, size_t lane, bool mirrors,
                      const Transformer *transformer) {
    Lanes lanes = lanes_of_numbers(x, axis);
    for (size_t i = 0; i < transformer->length; i++) {
        size_t from = mirrors ? LESSER(i, transformer->length - i) : i;
        Complex number =
            from < lanes.length ? number_at(x, cpu_lane_at(lanes, lane, from)) : (Complex){0};
        transformer->signal[i] = (Complex){number.re, from == i ? number.im : -number.im};
    }
}

static bool dft(Job *job) {
    const Tensor *x = job_input(job, 0);
    bool inverse = job_int(job, "inverse"), halved = job_int(job, "onesided");
    int64_t given = job_has(job, "axis") ? job_int(job, "axis") : -2;
    int axis = 0, last = x->shape.rank - 1;
    if (!job_integer(job, 2, &given) || !job_axis(job, given, x->shape.rank, &axis))
        return false;
    REQUIRE(job, axis < last, "the last axis holds the parts of a number");
    REQUIRE(job, halved ? parts_of(x) == (inverse ? 2 : 1) : parts_of(x) == 1 || parts_of(x) == 2,
            "the last extent is wrong");
    int64_t length = x->shape.dims[axis];
    if (halved && inverse)
        length = 2 * (LESSER(length, INT64_MAX / 2) - 1);
    if (!job_integer(job, 1, &length))
        return false;
    REQUIRE(job, length > 0, "the length must be positive");
    Shape shape = x->shape;
    shape.dims[axis] = halved && !inverse ? length / 2 + 1 : length;
    shape.dims[last] = halved && inverse ? 1 : 2;
    Tensor *y = job_result(job, x->type, &shape);
    if (!y)
        return false;
    Lanes lanes = lanes_of_numbers(y, axis);
    Transformer transformer;
    if (!prepare(job, (size_t)length, lanes.outer * lanes.inner, inverse, &transformer))
        return false;
    for (size_t lane = 0; lane < lanes.outer * lanes.inner; lane++) {
        read_lane(x, axis, lane, halved && inverse, &transformer);
        transform(&transformer, transformer.signal, 1, transformer.spectrum);
        for (size_t i = 0; i < lanes.length; i++)
            set_number(y, cpu_lane_at(lanes, lane, i), transformer.spectrum[i],
                       inverse ? (double)length : 1);
    }
    return true;
}

static bool stft(Job *job) {
    const Tensor *x = job_input(job, 0), *window = job_input(job, 2);
    REQUIRE(job, x->shape.rank == 3 && (parts_of(x) == 1 || parts_of(x) == 2),
            "the signal has the wrong shape");
    int64_t samples = x->shape.dims[1], step = 0,
            length = window ? (int64_t)window->count : samples;
    if (!job_integer(job, 1, &step) || !job_integer(job, 3, &length))
        return false;
    REQUIRE(job,
            step > 0 && length > 0 && length <= samples &&
                (!window || shape_equal(&window->shape, &SHAPE(length))),
            "the frames do not fit the signal or the window");
    size_t frames = (size_t)((samples - length) / step + 1),
           lines = (size_t)x->shape.dims[0] * frames;
    size_t bins = (size_t)(job_int(job, "onesided") ? length / 2 + 1 : length);
    Tensor *y = job_result(job, x->type, &SHAPE(x->shape.dims[0], frames, bins, 2));
    Transformer transformer;
    if (!y || !prepare(job, (size_t)length, lines, false, &transformer))
        return false;
    for (size_t line = 0; line < lines; line++) {
        for (size_t i = 0; i < transformer.length; i++) {
            Complex number =
                number_at(x, line / frames * (size_t)samples + line % frames * (size_t)step + i);
            double weight = window ? cpu_real(window, i) : 1;
            transformer.signal[i] = (Complex){number.re * weight, number.im * weight};
        }
        transform(&transformer, transformer.signal, 1, transformer.spectrum);
        for (size_t i = 0; i < bins; i++)
            set_number(y, line * bins + i, transformer.spectrum[i], 1);
    }
    return true;
}

const CpuOperator CPU_FOURIER_OPERATORS[] = {
    {"DFT", dft},
    {"STFT", stft},
    {0},
};
