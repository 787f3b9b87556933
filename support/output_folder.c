#include "support/output_folder.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static const char LIST_NAME[] = ".harness-files";
enum { NAME_START = 17 };

static const char *line_for(Arena *arena, const char *name, Bytes content) {
    return arena_format(arena, "%016" PRIx64 " %s", XXH3_64bits(content.data, content.size), name);
}

// NULL if it cannot be read.
static const char *present_line(const OutputFolder *folder, const char *name, bool *empty) {
    Arena *scratch = arena_create(UNLIMITED);
    Bytes content;
    Error ignored;
    const char *path = path_join(scratch, folder->path, name);
    bool read = file_map(scratch, path, UNLIMITED - 1, &content, &ignored);
    const char *line = read ? line_for(folder->arena, name, content) : NULL;
    *empty = read && !content.size;
    arena_destroy(scratch);
    return line;
}

static Names listed_lines(const OutputFolder *folder) {
    Bytes list = bytes_of_string("");
    Error ignored;
    return file_read(folder->arena, path_join(folder->arena, folder->path, LIST_NAME),
                     UNLIMITED - 1, &list, &ignored)
               ? names_split(folder->arena, (const char *)list.data, "\n")
               : (Names){0};
}

OutputFolder output_open(Arena *arena, const char *path) {
    OutputFolder folder = {
        .arena = arena, .path = path, .listed.arena = arena, .guessed.arena = arena};
    Names lines = listed_lines(&folder);
    FOR_EACH (line, lines)
        name_map_add(&folder.listed, *line);
    folder.unlisted = !lines.count;
    return folder;
}

bool file_holds(const char *path, const char *text) {
    Arena *scratch = arena_create(UNLIMITED);
    Bytes content;
    Error ignored;
    bool holds = file_map(scratch, path, UNLIMITED - 1, &content, &ignored) &&
                 memmem(content.data, content.size, text, strlen(text));
    arena_destroy(scratch);
    return holds;
}

void output_adopt(OutputFolder *folder, const char *name) {
    bool empty = false;
    const char *line = folder->unlisted ? present_line(folder, name, &empty) : NULL;
    if (line) {
        name_map_add(&folder->guessed, name);
        name_map_add(&folder->listed, line);
        LIST_PUSH(folder->arena, folder->adopted, line);
    }
}

bool output_check(const OutputFolder *folder, const char *name, Error *error) {
    const char *path = path_join(folder->arena, folder->path, name);
    if (!path_exists(path) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return true;
    bool empty = false;
    const char *line = present_line(folder, name, &empty);
    return empty || (line && name_map_get(&folder->listed, line)) ||
           FAIL(error,
                "%s is yours, or was changed since the harness wrote it; move it, or choose "
                "another --out",
                path);
}

// A file is listed before it is written, so that a kill between the two disowns nothing.
static bool append_line(const OutputFolder *folder, const char *line, Error *error) {
    const char *path = path_join(folder->arena, folder->path, LIST_NAME);
    FILE *list = fopen(path, "ae");
    bool written = list && fprintf(list, "%s\n", line) > 0;
    return (list && fclose(list) == 0 && written) || FAIL(error, "%s: %s", path, g_strerror(errno));
}

static bool put_aside(const OutputFolder *folder, const char *name, Error *error) {
    Arena *arena = folder->arena;
    const char *path = path_join(arena, folder->path, name),
               *copy = arena_format(arena, "%s/.harness-replaced/%s.old", folder->path, name);
    return folder_make(path_folder(arena, copy), error) &&
           (rename(path, copy) == 0 || FAIL(error, "%s: %s", path, g_strerror(errno)));
}

bool output_put(OutputFolder *folder, const char *name, Bytes content, Error *error) {
    Arena *arena = folder->arena;
    const char *line = line_for(arena, name, content.data ? content : (Bytes){0});
    if (!output_check(folder, name, error) || !folder_make(folder->path, error))
        return false;
    if (name_map_get(&folder->guessed, name) && !name_map_get(&folder->listed, line) &&
        !put_aside(folder, name, error))
        return false;
    LIST_PUSH(arena, folder->adopted, line);
    if (!append_line(folder, names_join(arena, folder->adopted, "\n"), error))
        return false;
    folder->adopted.count = 0;
    LIST_PUSH(arena, folder->written, line);
    return file_write(path_join(arena, folder->path, name), content, error);
}

bool output_close(OutputFolder *folder, const char *prefix, Error *error) {
    Arena *arena = folder->arena;
    NameMap settled = {.arena = arena};
    Names kept = folder->written, lines = listed_lines(folder);
    FOR_EACH (line, folder->written)
        name_map_add(&settled, *line + NAME_START);
    FOR_EACH (line, lines) {
        const char *name = *line + strnlen(*line, NAME_START);
        bool empty = false;
        if (name_map_get(&settled, name) || strstr(name, "..") ||
            !string_equal(present_line(folder, name, &empty), *line))
            continue;
        name_map_add(&settled, name);
        const char *path = path_join(arena, folder->path, name);
        if (!g_str_has_prefix(name, prefix))
            LIST_PUSH(arena, kept, *line);
        else if (name_map_get(&folder->guessed, name) ? !put_aside(folder, name, error)
                                                      : !path_remove(path, error))
            return false;
        else
            rmdir(path_folder(arena, path));
    }
    return file_write(path_join(arena, folder->path, LIST_NAME),
                      bytes_of_string(arena_format(arena, "%s\n", names_join(arena, kept, "\n"))),
                      error);
}
