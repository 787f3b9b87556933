// Whole files and folders. Errors name the path.
#pragma once

#include "support/list.h"

// A file that is compiled into the program; see support/embed.py.
typedef struct {
    const char *name;
    Bytes content;
} EmbeddedFile;

MUST_CHECK bool file_read(Arena *arena, const char *path, size_t limit, Bytes *content, Error *);
// The same without a copy, and with no zero byte after it.
MUST_CHECK bool file_map(Arena *arena, const char *path, size_t limit, Bytes *content, Error *);

// Replaces the file in one step, and makes its folder if needed.
MUST_CHECK bool file_write(const char *path, Bytes content, Error *error);
MUST_CHECK bool folder_make(const char *path, Error *error);

// The paths of a folder's entries, sorted.
MUST_CHECK bool folder_list(Arena *arena, const char *path, Names *paths, Error *error);

// Removes a file, or a folder with all that it holds. Links are not followed.
MUST_CHECK bool path_remove(const char *path, Error *error);

bool path_exists(const char *path);
bool path_is_folder(const char *path);
char *path_join(Arena *arena, const char *folder, const char *name);
char *path_folder(Arena *arena, const char *path);
const char *path_name(const char *path);

// Moves a string that malloc or GLib made into the arena. NULL stays NULL.
char *arena_adopt(Arena *arena, char *text);
