// Mesa's software driver for Vulkan, as conda-forge builds it.
#pragma once

#include "support/arena.h"
#include "support/error.h"

typedef struct {
    const char *loader, *driver; // paths of the library and of the manifest; either may be NULL
} Lavapipe;

// The one that was fetched, or else that of the active conda environment.
Lavapipe lavapipe_find(Arena *arena);

// Has micromamba, mamba or conda install it into the cache, unless it is there.
MUST_CHECK bool lavapipe_fetch(Arena *arena, const char **driver, Error *error);
