#include "support/files.h"

#include <errno.h>
#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool system_failure(const char *path, Error *error) {
    return FAIL(error, "%s: %s", path, g_strerror(errno));
}

static bool glib_failure(GError *cause, Error *error) {
    error_set(error, "%s", cause->message);
    g_error_free(cause);
    return false;
}

static bool read_stream(Arena *arena, FILE *file, size_t limit, bool maps, Bytes *content,
                        Error *error) {
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL(error, "not a regular file");
    size_t size = (size_t)status.st_size;
    if (maps && size && size <= limit) {
        *content = (Bytes){arena_map(arena, fileno(file), 0, size), size};
        return content->data || FAIL(error, "%s", g_strerror(errno));
    }
    uint8_t *data = size <= limit ? arena_try_allocate(arena, size + 1, 1) : NULL;
    if (!data)
        return FAIL(error, "its %zu bytes are over the limit of %zu", size, limit);
    *content = (Bytes){data, fread(data, 1, size, file)};
    return !ferror(file) || FAIL(error, "%s", g_strerror(errno));
}

static bool take_file(Arena *arena, const char *path, size_t limit, bool maps, Bytes *content,
                      Error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return system_failure(path, error);
    bool read = read_stream(arena, file, limit, maps, content, error);
    fclose(file);
    return read || FAIL_IN(error, "%s", path);
}

bool file_read(Arena *arena, const char *path, size_t limit, Bytes *content, Error *error) {
    return take_file(arena, path, limit, false, content, error);
}

bool file_map(Arena *arena, const char *path, size_t limit, Bytes *content, Error *error) {
    return take_file(arena, path, limit, true, content, error);
}

bool folder_make(const char *path, Error *error) {
    return g_mkdir_with_parents(path, 0777) == 0 || system_failure(path, error);
}

bool file_write(const char *path, Bytes content, Error *error) {
    if (content.size && !content.data)
        return FAIL(error, "%s: its %zu bytes would be over the limit for a file", path,
                    content.size);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!folder_make(folder, error))
        return false;
    GError *cause = NULL;
    GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    const char *data = content.size ? (const char *)content.data : "";
    return g_file_set_contents_full(path, data, (gssize)content.size, flags, 0666, &cause) ||
           glib_failure(cause, error);
}

bool folder_list(Arena *arena, const char *path, Names *paths, Error *error) {
    GError *cause = NULL;
    GDir *folder = g_dir_open(path, 0, &cause);
    if (!folder)
        return glib_failure(cause, error);
    *paths = (Names){0};
    for (const char *name = g_dir_read_name(folder); name; name = g_dir_read_name(folder))
        LIST_PUSH(arena, *paths, path_join(arena, path, name));
    g_dir_close(folder);
    names_sort(*paths);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    return remove(path);
}

bool path_remove(const char *path, Error *error) {
    return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0 || system_failure(path, error);
}

bool path_exists(const char *path) { return g_file_test(path, G_FILE_TEST_EXISTS); }

bool path_is_folder(const char *path) { return g_file_test(path, G_FILE_TEST_IS_DIR); }

char *path_join(Arena *arena, const char *folder, const char *name) {
    return arena_adopt(arena, g_build_filename(folder, name, NULL));
}

char *path_folder(Arena *arena, const char *path) {
    return arena_adopt(arena, g_path_get_dirname(path));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *arena_adopt(Arena *arena, char *text) {
    char *copy = text ? arena_string(arena, text) : NULL;
    g_free(text);
    return copy;
}
