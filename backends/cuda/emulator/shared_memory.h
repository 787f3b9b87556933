// The shared memory of the running block, and the asynchronous copies into it.
#pragma once

#include "backends/cuda/device/work.h"

// Each block finds it full of junk.
void emulate_shared_begin(size_t bytes);
char *emulate_shared_memory(void);
// Faults unless so many bytes are there, and aligned to their size.
char *emulate_shared_at(size_t offset, size_t size);

// The target is junk from now until the copy is awaited, so that either race gives a wrong result.
void emulate_copy_chunk(char *target, const char *source, bool wanted);
void emulate_commit_copies(void);
void emulate_await_copies(unsigned groups_left);
