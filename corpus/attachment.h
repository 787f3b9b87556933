// Models as they are attached to bug reports: in a zip or a gz file.
#pragma once

#include "support/list.h"

bool is_attachment(const char *path);

// Unpacks it into `folder`, and gives the path of its one model there.
MUST_CHECK bool attachment_unpack(Arena *arena, const char *path, const char *folder,
                                  const char **model, Error *error);
