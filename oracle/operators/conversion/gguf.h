// The block formats of DequantizePacked, as its decoding specification defines them.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    size_t elements, bytes;                                // of one block
    float (*decode)(const uint8_t *block, size_t element); // with the roundings that are stated
} BlockFormat;

extern const BlockFormat BLOCK_FORMATS[];
extern const size_t BLOCK_FORMAT_COUNT;

const BlockFormat *block_format_named(const char *name); // or NULL
