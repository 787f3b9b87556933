// DequantizePacked. Each format has a function for one element of a block, in float32.
#include "backends/cpu/job.h"
#include "model/codebooks.h"

#include <math.h>

typedef const uint8_t *Packed;

static const int8_t IQ4_LEVELS[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                    1,    13,   25,  38,  53,  69,  89,  113};

// Codes that lie in planes: `span` bytes hold as many codes in their low bits, and the next above.
static int code(Packed bytes, size_t bits, size_t span, size_t index) {
    size_t plane = index / span, planes = 8 / bits;
    return bytes[plane / planes * span + index % span] >> plane % planes * bits & ((1 << bits) - 1);
}

static int field(Packed bytes, size_t bits, size_t index) { return code(bytes, bits, 1, index); }

static uint32_t little_endian(Packed bytes, size_t size) {
    uint32_t value = 0;
    while (size--)
        value = value << 8 | bytes[size];
    return value;
}

static float half(Packed bytes) {
    return (float)cpu_decode_narrow(TYPE_FLOAT16, (uint16_t)little_endian(bytes, 2));
}

// A call of its own, so that the product is rounded before anything is added to it.
static float product(float scale, int first, int second) {
    return scale * (float)first * (float)second;
}

static float q4_0(Packed b, size_t i) { return product(half(b), 1, code(b + 2, 4, 16, i) - 8); }
static float q4_1(Packed b, size_t i) {
    return product(half(b), 1, code(b + 4, 4, 16, i)) + half(b + 2);
}
static int five_bits(Packed b, size_t i) { return field(b, 1, i) * 16 + code(b + 4, 4, 16, i); }
static float q5_0(Packed b, size_t i) { return product(half(b), 1, five_bits(b + 2, i) - 16); }
static float q5_1(Packed b, size_t i) {
    return product(half(b), 1, five_bits(b + 4, i)) + half(b + 2);
}
static float q8_0(Packed b, size_t i) { return product(half(b), 1, (int8_t)b[2 + i]); }
static float q8_1(Packed b, size_t i) { return product(half(b), 1, (int8_t)b[4 + i]); }
static float q1_0(Packed b, size_t i) { return product(half(b), 1, 2 * field(b + 2, 1, i) - 1); }
static float q2_0(Packed b, size_t i) { return product(half(b), 1, field(b + 2, 2, i) - 1); }

static float q2_k(Packed b, size_t i) {
    return product(half(b + 80), b[i / 16] % 16, code(b + 16, 2, 32, i)) -
           product(half(b + 82), b[i / 16] / 16, 1);
}

static float q3_k(Packed b, size_t i) {
    return product(half(b + 108),
                   code(b + 104, 2, 4, i / 16) * 16 + code(b + 96, 4, 8, i / 16) - 32,
                   code(b, 1, 32, i) * 4 + code(b + 32, 2, 32, i) - 4);
}

// One of eight scales (side 0) or minima (side 1) of 6 bits. The last four borrow their top bits.
static int six_bits(Packed bytes, size_t side, size_t group) {
    int own = bytes[4 * side + group % 4];
    return group < 4 ? own % 64 : own / 64 * 16 + field(bytes + 4 + group, 4, side);
}

static float with_minimum(Packed b, size_t i, int level) {
    return product(half(b), six_bits(b + 4, 0, i / 32), level) -
           product(half(b + 2), six_bits(b + 4, 1, i / 32), 1);
}

static float q4_k(Packed b, size_t i) { return with_minimum(b, i, code(b + 16, 4, 32, i)); }
static float q5_k(Packed b, size_t i) {
    return with_minimum(b, i, code(b + 16, 1, 32, i) * 16 + code(b + 48, 4, 32, i));
}

static float q6_k(Packed b, size_t i) {
    return product(half(b + 208), (int8_t)b[192 + i / 16],
                   code(b + 128, 2, 32, i) * 16 + code(b, 4, 64, i) - 32);
}

static float q8_k(Packed b, size_t i) {
    uint32_t bits = little_endian(b, 4);
    float scale = 0;
    memcpy(&scale, &bits, sizeof scale);
    return product(scale, 1, (int8_t)b[4 + i]);
}

static float iq4_nl(Packed b, size_t i) {
    return product(half(b), 1, IQ4_LEVELS[code(b + 2, 4, 16, i)]);
}

static float iq4_xs(Packed b, size_t i) {
    return product(half(b), field(b + 2, 2, i / 32) * 16 + field(b + 4, 4, i / 32) - 32,
                   IQ4_LEVELS[code(b + 8, 4, 16, i)]);
}

// A byte is a fraction whose leading digits in base 3 are the codes.
static float tq1_0(Packed b, size_t i) {
    static const int POWERS[] = {1, 3, 9, 27, 81};
    size_t span = i < 160 ? 32 : i < 240 ? 16 : 4, first = i < 160 ? 0 : i < 240 ? 160 : 240;
    int fraction = b[first / 5 + i % span] * POWERS[(i - first) / span] % 256;
    return product(half(b + 52), 1, fraction * 3 / 256 - 1);
}

static float tq2_0(Packed b, size_t i) { return product(half(b + 64), 1, code(b, 2, 32, i) - 1); }

// Twice a float4e2m1, and without a negative zero.
static int doubled_float4(int bits) {
    return (int)(2 * cpu_decode_narrow(TYPE_FLOAT4E2M1, (uint16_t)bits));
}

static float mxfp4(Packed b, size_t i) {
    return product(ldexpf(1, b[0] - 128), 1, doubled_float4(code(b + 1, 4, 16, i)));
}

// The scale is a float8e4m3 without a sign or a NaN, but the byte 127 counts as zero.
static float nvfp4(Packed b, size_t i) {
    int exponent = b[i / 16] / 8 % 16, fraction = b[i / 16] % 8;
    float scale = ldexpf((float)(fraction + (exponent ? 8 : 0)), GREATER(exponent, 1) - 11);
    return product(b[i / 16] == 127 ? 0 : scale, 1, doubled_float4(code(b + 4, 4, 8, i)));
}

// Seven signs are stored, and the eighth makes the number of minus signs even.
static int sign_of_seven(uint32_t signs, size_t i) {
    bool negative = i % 8 < 7 ? signs >> i % 8 & 1 : __builtin_parity(signs & 127);
    return negative ? -1 : 1;
}

static int sign_of_bit(Packed signs, size_t i) { return 1 - 2 * field(signs, 1, i); }
static float odd_scale(Packed b, int step, float unit) {
    return half(b) * (float)(2 * step + 1) * unit;
}

static float iq2_xxs(Packed b, size_t i) {
    Packed group = b + 2 + i / 32 * 8;
    uint32_t word = little_endian(group + 4, 4);
    return product(odd_scale(b, (int)(word >> 28), 0.125F),
                   IQ2XXS_GRID[group[i / 8 % 4] * 8 + i % 8],
                   sign_of_seven(word >> i / 8 % 4 * 7, i));
}

static float iq2_xs(Packed b, size_t i) {
    uint32_t word = little_endian(b + 2 + i / 8 * 2, 2);
    return product(odd_scale(b, field(b + 66, 4, i / 16), 0.125F),
                   IQ2XS_GRID[word % 512 * 8 + i % 8], sign_of_seven(word / 512, i));
}

static float iq2_s(Packed b, size_t i) {
    int row = field(b + 66, 2, i / 8) * 256 + b[2 + i / 8];
    return product(odd_scale(b, field(b + 74, 4, i / 16), 0.125F), IQ2S_GRID[row * 8 + i % 8],
                   sign_of_bit(b + 34, i));
}

static float iq3_xxs(Packed b, size_t i) {
    uint32_t word = little_endian(b + 66 + i / 32 * 4, 4);
    return product(odd_scale(b, (int)(word >> 28), 0.25F), IQ3XXS_GRID[b[2 + i / 4] * 4 + i % 4],
                   sign_of_seven(word >> i / 8 % 4 * 7, i));
}

static float iq3_s(Packed b, size_t i) {
    int row = field(b + 66, 1, i / 4) * 256 + b[2 + i / 4];
    return product(odd_scale(b, field(b + 106, 4, i / 32), 1), IQ3S_GRID[row * 4 + i % 4],
                   sign_of_bit(b + 74, i));
}

static float shifted_level(uint32_t row, size_t i, bool down) {
    return (float)IQ1S_GRID[row * 8 + i % 8] + (down ? -0.125F : 0.125F);
}

static float iq1_s(Packed b, size_t i) {
    uint32_t word = little_endian(b + 34 + i / 32 * 2, 2);
    return odd_scale(b, (int)(word >> 12 & 7), 1) *
           shifted_level((word >> i / 8 % 4 * 3 & 7) * 256 + b[2 + i / 8], i, word >> 15);
}

// The scale of the block is spread over the tops of the four words of group scales.
static float iq1_m(Packed b, size_t i) {
    const uint8_t scale[] = {(uint8_t)(b[49] / 16 | (b[51] & 0xf0)),
                             (uint8_t)(b[53] / 16 | (b[55] & 0xf0))};
    uint32_t word = little_endian(b + 48 + i / 64 * 2, 2), high = (uint32_t)field(b + 32, 4, i / 8);
    return odd_scale(scale, (int)(word >> i / 16 % 4 * 3 & 7), 1) *
           shifted_level(high % 8 * 256 + b[i / 8], i, high / 8);
}

typedef struct {
    const char *name;
    float (*element)(Packed block, size_t index);
    size_t elements, bytes;
} Format;

#define FORMAT(name, elements, bytes) \
    { "gguf:" #name, name, elements, bytes }

static const Format FORMATS[] = {
    FORMAT(q4_0, 32, 18),     FORMAT(q4_1, 32, 20),   FORMAT(q5_0, 32, 22),
    FORMAT(q5_1, 32, 24),     FORMAT(q8_0, 32, 34),   FORMAT(q8_1, 32, 36),
    FORMAT(q1_0, 128, 18),    FORMAT(q2_0, 64, 18),   FORMAT(q2_k, 256, 84),
    FORMAT(q3_k, 256, 110),   FORMAT(q4_k, 256, 144), FORMAT(q5_k, 256, 176),
    FORMAT(q6_k, 256, 210),   FORMAT(q8_k, 256, 292), FORMAT(iq4_nl, 32, 18),
    FORMAT(iq4_xs, 256, 136), FORMAT(tq1_0, 256, 54), FORMAT(tq2_0, 256, 66),
    FORMAT(mxfp4, 32, 17),    FORMAT(nvfp4, 64, 36),  FORMAT(iq2_xxs, 256, 66),
    FORMAT(iq2_xs, 256, 74),  FORMAT(iq2_s, 256, 82), FORMAT(iq3_xxs, 256, 98),
    FORMAT(iq3_s, 256, 110),  FORMAT(iq1_s, 256, 50), FORMAT(iq1_m, 256, 56),
};

typedef struct {
    const Format *format;
    Packed blocks;
    Tensor *y;
} Decoding;

static void decode_blocks(const void *context, size_t from, size_t to) {
    const Decoding *decoding = context;
    const Format *format = decoding->format;
    for (size_t block = from; block < to; block++)
        for (size_t i = 0; i < format->elements; i++)
            cpu_set_real(decoding->y, block * format->elements + i,
                         format->element(decoding->blocks + block * format->bytes, i));
}

static bool dequantize_packed(Job *job) {
    const Tensor *x = job_input(job, 0);
    const char *name = node_string(job->node, "format");
    const Format *format = FORMATS, *end = FORMATS + COUNT_OF(FORMATS);
    while (format < end && !string_equal(format->name, name))
        format++;
    REQUIRE(job, format < end, "'%s' is no format", name);
    ElementType type = TYPE_UNDEFINED;
    Shape shape;
    size_t count = 0;
    if (!job_type(job, "output_dtype", TYPE_FLOAT32, &type) ||
        !job_shape(job, node_ints(job->node, "shape"), &shape))
        return false;
    REQUIRE(job, type_set_has(FLOAT_TYPES, type), "the output cannot be %s", type_name(type));
    REQUIRE(job,
            shape.rank && shape_checked_count(&shape, &count) &&
                (size_t)shape.dims[shape.rank - 1] % format->elements == 0,
            "the rows must be whole blocks");
    size_t blocks = count / format->elements;
    REQUIRE(job, x->shape.rank == 1 && x->count == blocks * format->bytes,
            "the bytes do not match the shape");
    Tensor *y = job_result(job, type, &shape);
    if (y)
        cpu_parallel(job->context->threads, blocks, 50 * (double)format->elements, decode_blocks,
                     &(Decoding){format, x->data, y});
    return y != NULL;
}

const CpuOperator CPU_BLOCKS_OPERATORS[] = {
    {"DequantizePacked", dequantize_packed},
    {0},
};
