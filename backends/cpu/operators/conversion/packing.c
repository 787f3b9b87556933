// Pack and Unpack: small codes as the digits of groups, which follow each other bit by bit.
#include "backends/cpu/job.h"

typedef struct {
    int axis;
    uint64_t radix;
    size_t digits, group_bits, word_bits; // the digits of a group
} Format;

static bool find_format(Job *job, ElementType storage, Format *format) {
    bool grouped = !job_has(job, "bits");
    int64_t bits = job_int(job, "bits"), codes = 1;
    REQUIRE(job, job_has(job, "radix") == grouped && job_has(job, "group_size") == grouped,
            "it needs either bits, or radix and group_size");
    REQUIRE(job, grouped || (bits >= 1 && bits <= 8), "bits is out of range");
    REQUIRE(job, storage == TYPE_UINT8 || storage == TYPE_UINT32, "words cannot be %s",
            type_name(storage));
    int64_t radix = grouped ? job_int(job, "radix") : 1 << bits;
    int64_t digits = grouped ? job_int(job, "group_size") : 1;
    REQUIRE(job, radix >= 2 && radix <= 256 && digits > 0, "radix or group_size is out of range");
    for (int64_t i = 0; i < digits; i++)
        REQUIRE(job, checked_multiply(codes, radix, &codes), "a group exceeds 63 bits");
    *format = (Format){.radix = (uint64_t)radix,
                       .digits = (size_t)digits,
                       .group_bits = 64 - (size_t)__builtin_clzll((uint64_t)codes - 1),
                       .word_bits = (size_t)type_facts(storage)->bits};
    return job_axis(job, job_int(job, "axis"), job_input(job, 0)->shape.rank, &format->axis);
}

static Whole words_for(const Format *format, int64_t codes) {
    Whole bits = (Whole)cpu_parts((size_t)codes, format->digits) * format->group_bits;
    return (bits + format->word_bits - 1) / format->word_bits;
}

static Lanes lanes_along(const Format *format, const Tensor *tensor) {
    return cpu_lanes(&tensor->shape, format->axis, format->axis + 1);
}

static void pack_lane(const Format *format, const Tensor *x, size_t lane, Tensor *y) {
    Lanes codes = lanes_along(format, x), words = lanes_along(format, y);
    Whole pending = 0;
    for (size_t word = 0, next = 0, held = 0; word < words.length; word++) {
        for (; held < format->word_bits; held += format->group_bits) {
            uint64_t group = 0, weight = 1;
            for (size_t i = 0; i < format->digits && next < codes.length; i++) {
                group += weight * ((const uint8_t *)x->data)[cpu_lane_at(codes, lane, next++)];
                weight *= format->radix;
            }
            pending |= (Whole)group << held;
        }
        cpu_set_whole(y, cpu_lane_at(words, lane, word), pending);
        pending >>= format->word_bits;
        held -= format->word_bits;
    }
}

static bool pack(Job *job) {
    const Tensor *x = job_input(job, 0);
    ElementType storage = TYPE_UNDEFINED;
    Format format;
    if (!job_type(job, "output_type", TYPE_UINT8, &storage) || !find_format(job, storage, &format))
        return false;
    Shape shape = x->shape;
    shape.dims[format.axis] = (int64_t)words_for(&format, shape.dims[format.axis]);
    Tensor *y = job_result(job, storage, &shape);
    for (size_t lane = 0; y && lane < y->count / (size_t)shape.dims[format.axis]; lane++)
        pack_lane(&format, x, lane, y);
    return y != NULL;
}

static void unpack_lane(const Format *format, const Tensor *x, size_t lane, Tensor *y) {
    Lanes words = lanes_along(format, x), codes = lanes_along(format, y);
    Whole pending = 0;
    for (size_t next = 0, word = 0, held = 0; next < codes.length; held -= format->group_bits) {
        for (; held < format->group_bits; held += format->word_bits)
            pending |= cpu_whole(x, cpu_lane_at(words, lane, word++)) << held;
        uint64_t group = (uint64_t)(pending & (((Whole)1 << format->group_bits) - 1));
        for (size_t i = 0; i < format->digits && next < codes.length; i++, group /= format->radix)
            ((uint8_t *)y->data)[cpu_lane_at(codes, lane, next++)] =
                (uint8_t)(group % format->radix);
        pending >>= format->group_bits;
    }
}

static bool unpack(Job *job) {
    const Tensor *x = job_input(job, 0);
    int64_t count = 0;
    Format format;
    if (!find_format(job, x->type, &format) || !job_integer(job, 1, &count))
        return false;
    REQUIRE(job, count >= 0 && words_for(&format, count) == x->shape.dims[format.axis],
            "the count does not match the words");
    Shape shape = x->shape;
    shape.dims[format.axis] = count;
    Tensor *y = job_result(job, TYPE_UINT8, &shape);
    for (size_t lane = 0; y && lane < y->count / (size_t)count; lane++)
        unpack_lane(&format, x, lane, y);
    return y != NULL;
}

const CpuOperator CPU_PACKING_OPERATORS[] = {
    {"Pack", pack},
    {"Unpack", unpack},
    {0},
};
