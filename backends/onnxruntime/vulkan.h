// Chooses the Vulkan driver on which the WebGPU provider runs.
#pragma once

#include "support/arena.h"
#include "support/error.h"

#define SOFTWARE_DRIVER_REMEDY                                                                 \
    "'harness fetch lavapipe' has micromamba install conda-forge's mesa-lavapipe, a software " \
    "driver; that of Debian 12 is too old"

typedef struct {
    const char *name;
    bool is_software;
} Adapter;

// A GPU comes first. The provider then finds the same loader and driver in this process.
MUST_CHECK bool vulkan_choose(Arena *arena, Adapter *adapter, Error *error);
