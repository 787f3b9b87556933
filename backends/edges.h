// Edge coverage of a worker's process: of the built-in engines, and of any library that it loads
// which was built with -fsanitize=fuzzer-no-link.
#pragma once

#include "support/arena.h"

void edges_clear(void);
// In the form of Reply.edges.
Bytes edges_collect(Arena *arena);
