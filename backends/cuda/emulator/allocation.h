// Device memory. Each allocation ends just before a page that must not be touched, so a kernel that
// overruns it by a chunk crashes.
#pragma once

#include <stddef.h>

void *emulate_allocate(size_t size); // NULL if there is no room
void emulate_release(void *memory);
