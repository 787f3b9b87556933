// A folder that commands write to. A hidden file in it lists the checksum of each file that they
// wrote, and no other file is ever replaced or removed.
#pragma once

#include "support/files.h"
#include "support/name_map.h"

typedef struct {
    Arena *arena;
    const char *path;
    NameMap listed;  // the lines of the hidden file
    NameMap guessed; // the names of the files that were adopted
    Names written;   // the lines of this command's files
    Names adopted;   // lines that are not yet in it
    bool unlisted;   // there is no such file, as in what the first release wrote
} OutputFolder;

// Names are relative to the folder.
OutputFolder output_open(Arena *arena, const char *path);

// Whether the file exists, and holds the text.
bool file_holds(const char *path, const char *text);
// In a folder without a list, takes a file for the harness's own. That may be wrong, so such a file
// is put aside instead of being replaced or removed.
void output_adopt(OutputFolder *folder, const char *name);

// Fails if there is such a file, and it is not as the harness wrote it.
MUST_CHECK bool output_check(const OutputFolder *folder, const char *name, Error *error);
MUST_CHECK bool output_put(OutputFolder *folder, const char *name, Bytes content, Error *error);

// Removes what an earlier command wrote and this one did not, if its name starts with `prefix`.
MUST_CHECK bool output_close(OutputFolder *folder, const char *prefix, Error *error);
