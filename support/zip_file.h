// Members of zip archives, such as wheels and .npz files, and gz files.
#pragma once

#include "support/files.h"

typedef LIST(EmbeddedFile) ZipMembers;

// Reads the members whose names match a shell pattern, within the arena's budget.
MUST_CHECK bool zip_read(Arena *arena, const char *path, const char *pattern, ZipMembers *members,
                         Error *error);
MUST_CHECK bool gzip_read(Arena *arena, const char *path, size_t limit, Bytes *content, Error *);
