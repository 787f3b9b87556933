// The codebooks of DequantizePacked, which the build takes from the onnx package; see
// model/write_codebooks.py. A row has 8 values, or 4 for IQ3.
#pragma once

#include <stdint.h>

extern const int8_t IQ1S_GRID[2048 * 8], IQ2XXS_GRID[256 * 8], IQ2XS_GRID[512 * 8],
    IQ2S_GRID[1024 * 8], IQ3XXS_GRID[256 * 4], IQ3S_GRID[512 * 4];
