// The runtimes that are reached through their Python packages, each by a folder in runtimes/.
#pragma once

#include "support/files.h"

typedef struct {
    const char *name;
    const char *packages; // for pip
    const EmbeddedFile *source, *knowledge;
} Adapter;

// The last has no name.
extern const Adapter ADAPTERS[];

const Adapter *adapter_named(const char *name);
