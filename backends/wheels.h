// Where the libraries of runtimes are, and how they get there from their official wheels.
#pragma once

#include "support/error.h"
#include "support/list.h"

typedef struct {
    const char *backend; // its name for `fetch`
    const char *package, *module;
    const char *folder;  // of the libraries, in the module
    const char *library; // the start of the main one's name
    const char *members; // a pattern for all that it needs
    const char *extras;  // of the package, that bring NVIDIA's libraries; or NULL
} Wheel;

extern const Wheel ONNXRUNTIME_WHEEL, ONNXRUNTIME_GPU_WHEEL, WEBGPU_WHEEL, OPENVINO_WHEEL;
// The wheel whose releases `BACKEND:version=` chooses from, or NULL.
const Wheel *wheel_named(const char *backend);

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
