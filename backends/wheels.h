// Where the libraries of runtimes are, and how they get there from their official wheels.
#pragma once

#include "support/error.h"
#include "support/list.h"

typedef struct {
    const char *backend, *package;
    const char *folder;  // of the libraries, in the package
    const char *library; // the start of the main one's name
    const char *members; // a pattern for all that it needs
} Wheel;

extern const Wheel ONNXRUNTIME_WHEEL, OPENVINO_WHEEL;
const Wheel *wheel_named(const char *backend); // or NULL

// A given version comes from the cache, or else the active Python environment. With no version,
// that environment comes first, and then the newest in the cache.
MUST_CHECK bool wheel_find(Arena *arena, const Wheel *wheel, const char *version, const char **path,
                           Error *error);
// Takes the libraries into the cache, unless they are there. pip does the download, so the user's
// index, proxy and certificates apply.
MUST_CHECK bool wheel_fetch(Arena *arena, const Wheel *wheel, const char *version,
                            const char **path, Error *error);
// The oldest first.
Names wheel_fetched_versions(Arena *arena, const Wheel *wheel);
