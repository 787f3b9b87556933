// Where onnxruntime's libraries are, and how they get there.
#pragma once

#include "support/arena.h"

// A given version comes from the cache, or else the active Python environment. With no version,
// that environment comes first, and then the newest in the cache.
MUST_CHECK bool onnxruntime_find(Arena *arena, const char *version, const char **path,
                                 Error *error);

// Takes the library from the official wheel into the cache, unless it is there. pip does the
// download, so the user's index, proxy and certificates apply.
MUST_CHECK bool onnxruntime_fetch(Arena *arena, const char *version, const char **path,
                                  Error *error);
