// The memory of a process, and of all that it has started.
#pragma once

#include <stddef.h>

// A file from which process_resident_bytes reads quickly, or -1. The caller closes it.
int process_memory_file(int pid);
size_t process_resident_bytes(int memory_file);

typedef struct {
    size_t members, bytes;
} GroupSize;

// Leaves out the process `except`. A page that several processes share counts once in all, which
// is dear to find out, so it is done only if `bytes` would otherwise be over `exact_above`.
GroupSize process_group_size(int group, int except, size_t exact_above);

void process_group_kill(int group);
