// Each function gives element `j` of the block at `b`. The offsets are those of the specification's
// table of fields.
#include "oracle/operators/conversion/gguf.h"

#include "model/codebooks.h"

#include "model/tensor.h"
#include "support/checked.h"

#include <math.h>

// `width` bits from bit `first` of a little-endian string of bits.
static int bits_at(const uint8_t *bytes, size_t first, size_t width) {
    int value = 0;
    for (size_t k = 0; k < width; k++)
        value |= (bytes[(first + k) / 8] >> (first + k) % 8 & 1) << k;
    return value;
}

// Code `j`, where each run of `run` bytes holds first its lowest `width` bits, then the next.
static int plane_code(const uint8_t *bytes, size_t width, size_t run, size_t j) {
    size_t planes = 8 / width, byte = j / (run * planes) * run + j % run;
    return bytes[byte] >> j / run % planes * width & ((1 << width) - 1);
}

static int signed_byte(uint8_t byte) { return byte < 128 ? byte : byte - 256; }
static float times(float scale, int code) { return scale * (float)code; }
static float half_of_bits(int bits) {
    return (float)number_from_bits(TYPE_FLOAT16, (uint64_t)bits);
}
static float half(const uint8_t *bytes) { return half_of_bits(bytes[0] | bytes[1] << 8); }

static int nibble(const uint8_t *bytes, size_t j) { return plane_code(bytes, 4, 16, j); }
static int five_bits(const uint8_t *bytes, size_t j) {
    return bits_at(bytes, j, 1) << 4 | nibble(bytes + 4, j);
}

static float q1_0(const uint8_t *b, size_t j) {
    return times(half(b), 2 * bits_at(b + 2, j, 1) - 1);
}
static float q2_0(const uint8_t *b, size_t j) {
    return times(half(b), bits_at(b + 2, 2 * j, 2) - 1);
}
static float q4_0(const uint8_t *b, size_t j) { return times(half(b), nibble(b + 2, j) - 8); }
static float q4_1(const uint8_t *b, size_t j) {
    return times(half(b), nibble(b + 4, j)) + half(b + 2);
}
static float q5_0(const uint8_t *b, size_t j) { return times(half(b), five_bits(b + 2, j) - 16); }
static float q5_1(const uint8_t *b, size_t j) {
    return times(half(b), five_bits(b + 4, j)) + half(b + 2);
}
static float q8_0(const uint8_t *b, size_t j) { return times(half(b), signed_byte(b[2 + j])); }
static float q8_1(const uint8_t *b, size_t j) { return times(half(b), signed_byte(b[4 + j])); }

static float q2_k(const uint8_t *b, size_t j) {
    int pair = b[j / 16];
    return times(times(half(b + 80), pair % 16), plane_code(b + 16, 2, 32, j)) -
           times(half(b + 82), pair / 16);
}

static float q3_k(const uint8_t *b, size_t j) {
    int local = plane_code(b + 104, 2, 4, j / 16) << 4 | plane_code(b + 96, 4, 8, j / 16);
    int code = plane_code(b, 1, 32, j) << 2 | plane_code(b + 32, 2, 32, j);
    return times(times(half(b + 108), local - 32), code - 4);
}

// Twelve bytes hold a scale (part 0) and a minimum (part 1) of 6 bits for each of eight groups.
static int six_bits(const uint8_t *bytes, size_t part, size_t group) {
    int first = bytes[4 * part + group % 4];
    return group < 4 ? first % 64 : first / 64 << 4 | bits_at(&bytes[4 + group], 4 * part, 4);
}

static float with_group_minimum(const uint8_t *b, size_t j, int code) {
    return times(times(half(b), six_bits(b + 4, 0, j / 32)), code) -
           times(half(b + 2), six_bits(b + 4, 1, j / 32));
}

static float q4_k(const uint8_t *b, size_t j) {
    return with_group_minimum(b, j, plane_code(b + 16, 4, 32, j));
}

static float q5_k(const uint8_t *b, size_t j) {
    return with_group_minimum(b, j,
                              plane_code(b + 16, 1, 32, j) << 4 | plane_code(b + 48, 4, 32, j));
}

static float q6_k(const uint8_t *b, size_t j) {
    int code = plane_code(b + 128, 2, 32, j) << 4 | plane_code(b, 4, 64, j);
    return times(times(half(b + 208), signed_byte(b[192 + j / 16])), code - 32);
}

static float q8_k(const uint8_t *b, size_t j) {
    uint64_t bits = (uint64_t)bits_at(b, 16, 16) << 16 | (uint64_t)bits_at(b, 0, 16);
    return times((float)number_from_bits(TYPE_FLOAT32, bits), signed_byte(b[4 + j]));
}

// A byte is a fraction of 256, whose digits in base 3 are the codes.
static float tq1_0(const uint8_t *b, size_t j) {
    static const int POWERS[] = {1, 3, 9, 27, 81};
    size_t start = j < 160 ? 0 : j < 240 ? 32 : 48, run = j < 160 ? 32 : j < 240 ? 16 : 4;
    size_t place = j - 5 * start;
    return times(half(b + 52), b[start + place % run] * POWERS[place / run] % 256 * 3 / 256 - 1);
}

static float tq2_0(const uint8_t *b, size_t j) {
    return times(half(b + 64), plane_code(b, 2, 32, j) - 1);
}

// Twice the value of a float4e2m1, whose zero has no sign here.
static int doubled_float4(int code) {
    return (int)(2 * number_from_bits(TYPE_FLOAT4E2M1, (uint64_t)code));
}

static float mxfp4(const uint8_t *b, size_t j) {
    return times(ldexpf(1, b[0] - 128), doubled_float4(nibble(b + 1, j)));
}

// A scale is a float8e4m3fn whose sign is ignored. Of its two NaNs one is 0, and the other a
// number.
static float nvfp4(const uint8_t *b, size_t j) {
    uint8_t byte = b[j / 16];
    Number scale = byte == 0x7f   ? 0
                   : byte == 0xff ? 480
                                  : number_from_bits(TYPE_FLOAT8E4M3FN, byte % 128);
    return times((float)scale / 2, doubled_float4(plane_code(b + 4, 4, 8, j)));
}

static const int IQ4_LEVELS[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                 1,    13,   25,  38,  53,  69,  89,  113};

static float iq4_nl(const uint8_t *b, size_t j) {
    return times(half(b), IQ4_LEVELS[nibble(b + 2, j)]);
}

static float iq4_xs(const uint8_t *b, size_t j) {
    int local = bits_at(b + 2, j / 32 * 2, 2) << 4 | bits_at(b + 4, j / 32 * 4, 4);
    return times(times(half(b), local - 32), IQ4_LEVELS[nibble(b + 8, j)]);
}

// Eight elements share seven bits of sign, and the last takes their parity.
static int sign_by_parity(const uint8_t *bytes, size_t first, size_t j) {
    int seven = bits_at(bytes, first, 7);
    return j % 8 < 7 ? seven >> j % 8 & 1 : __builtin_parity((unsigned)seven);
}

// The scale is d * (2 * local + 1) / divisor, which is exact.
static float on_grid(const uint8_t *b, int local, float divisor, int level, int negative) {
    return times(times(half(b), 2 * local + 1) / divisor, negative ? -level : level);
}

static int grid_level(const int8_t *grid, size_t width, int row, size_t j) {
    return grid[(size_t)row * width + j % width];
}

static float iq2_xxs(const uint8_t *b, size_t j) {
    const uint8_t *group = b + 2 + j / 32 * 8;
    size_t lane = j / 8 % 4;
    return on_grid(b, group[7] / 16, 8, grid_level(IQ2XXS_GRID, 8, group[lane], j),
                   sign_by_parity(group + 4, 7 * lane, j));
}

static float iq2_xs(const uint8_t *b, size_t j) {
    const uint8_t *word = b + 2 + j / 8 * 2;
    return on_grid(b, bits_at(b + 66, j / 16 * 4, 4), 8,
                   grid_level(IQ2XS_GRID, 8, bits_at(word, 0, 9), j), sign_by_parity(word, 9, j));
}

static float iq2_s(const uint8_t *b, size_t j) {
    int row = bits_at(b + 66, j / 8 * 2, 2) << 8 | b[2 + j / 8];
    return on_grid(b, bits_at(b + 74, j / 16 * 4, 4), 8, grid_level(IQ2S_GRID, 8, row, j),
                   bits_at(b + 34, j, 1));
}

static float iq3_xxs(const uint8_t *b, size_t j) {
    const uint8_t *word = b + 66 + j / 32 * 4;
    return on_grid(b, word[3] / 16, 4, grid_level(IQ3XXS_GRID, 4, b[2 + j / 4], j),
                   sign_by_parity(word, j / 8 % 4 * 7, j));
}

static float iq3_s(const uint8_t *b, size_t j) {
    int row = bits_at(b + 66, j / 4, 1) << 8 | b[2 + j / 4];
    return on_grid(b, bits_at(b + 106, j / 32 * 4, 4), 1, grid_level(IQ3S_GRID, 4, row, j),
                   bits_at(b + 74, j, 1));
}

static float on_shifted_grid(float scale, int local, int row, int shifts_down, size_t j) {
    return times(scale, 2 * local + 1) *
           ((float)grid_level(IQ1S_GRID, 8, row, j) + (shifts_down ? -0.125F : 0.125F));
}

static float iq1_s(const uint8_t *b, size_t j) {
    const uint8_t *word = b + 34 + j / 32 * 2;
    int row = bits_at(word, j / 8 % 4 * 3, 3) << 8 | b[2 + j / 8];
    return on_shifted_grid(half(b), bits_at(word, 12, 3), row, bits_at(word, 15, 1), j);
}

// The top four bits of each of four words make up the block's scale.
static float iq1_m(const uint8_t *b, size_t j) {
    int scale = 0, high = bits_at(b + 32, j / 8 * 4, 4);
    for (size_t word = 0; word < 4; word++)
        scale |= bits_at(b + 48, 16 * word + 12, 4) << 4 * word;
    return on_shifted_grid(half_of_bits(scale), bits_at(b + 48, j / 64 * 16 + j / 16 % 4 * 3, 3),
                           high % 8 << 8 | b[j / 8], high / 8, j);
}

#define FORMAT(name, elements, bytes) \
    { "gguf:" #name, elements, bytes, name }

const BlockFormat BLOCK_FORMATS[] = {
    FORMAT(q1_0, 128, 18),   FORMAT(q2_0, 64, 18),   FORMAT(q4_0, 32, 18),
    FORMAT(q4_1, 32, 20),    FORMAT(q5_0, 32, 22),   FORMAT(q5_1, 32, 24),
    FORMAT(q8_0, 32, 34),    FORMAT(q8_1, 32, 36),   FORMAT(q2_k, 256, 84),
    FORMAT(q3_k, 256, 110),  FORMAT(q4_k, 256, 144), FORMAT(q5_k, 256, 176),
    FORMAT(q6_k, 256, 210),  FORMAT(q8_k, 256, 292), FORMAT(tq1_0, 256, 54),
    FORMAT(tq2_0, 256, 66),  FORMAT(mxfp4, 32, 17),  FORMAT(nvfp4, 64, 36),
    FORMAT(iq1_s, 256, 50),  FORMAT(iq1_m, 256, 56), FORMAT(iq2_xxs, 256, 66),
    FORMAT(iq2_xs, 256, 74), FORMAT(iq2_s, 256, 82), FORMAT(iq3_xxs, 256, 98),
    FORMAT(iq3_s, 256, 110), FORMAT(iq4_nl, 32, 18), FORMAT(iq4_xs, 256, 136),
};
const size_t BLOCK_FORMAT_COUNT = COUNT_OF(BLOCK_FORMATS);

const BlockFormat *block_format_named(const char *name) {
    for (size_t i = 0; i < BLOCK_FORMAT_COUNT; i++)
        if (string_equal(BLOCK_FORMATS[i].name, name))
            return &BLOCK_FORMATS[i];
    return NULL;
}
