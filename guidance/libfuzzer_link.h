// Between the harness and harness-libfuzzer, on a socket that keeps messages apart: an input with
// one byte before it goes one way, and the counters go the other.
#pragma once

enum { LINK_COUNTERS = 1 << 16, LINK_INPUT_BYTES = 2048 };
