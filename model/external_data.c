#include "model/external_data.h"

#include "support/files.h"
#include "support/text.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char *entry(const Onnx__TensorProto *proto, const char *key) {
    for (size_t i = 0; i < proto->n_external_data; i++)
        if (string_equal(proto->external_data[i]->key, key))
            return proto->external_data[i]->value;
    return NULL;
}

static bool resolve(Arena *arena, const char *folder, const char *location, const char **path,
                    Error *error) {
    if (g_path_is_absolute(location))
        return FAIL(error, "an absolute path is not allowed");
    const char *root = arena_adopt(arena, realpath(folder, NULL));
    *path = arena_adopt(arena, realpath(path_join(arena, folder, location), NULL));
    if (!root || !*path)
        return FAIL(error, "%s", g_strerror(errno));
    return g_str_has_prefix(*path, path_join(arena, root, "/")) ||
           FAIL(error, "it leads out of the model's folder");
}

static bool read_range(Arena *arena, const char *path, uint64_t offset, size_t size, void **data,
                       Error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL(error, "not a regular file");
    if (offset > (uint64_t)status.st_size || size > (uint64_t)status.st_size - offset)
        return FAIL(error, "the file is cut short at %lld bytes", (long long)status.st_size);
    *data = arena_try_allocate(arena, size, 1);
    if (!*data)
        return FAIL(error, "over the memory limit for a case");
    FILE *file = fopen(path, "rbe");
    bool read =
        file && fseeko(file, (off_t)offset, SEEK_SET) == 0 && fread(*data, 1, size, file) == size;
    if (!read)
        error_set(error, "%s", g_strerror(errno));
    if (file)
        fclose(file);
    return read;
}

bool external_data_read(Arena *arena, const Onnx__TensorProto *proto, const char *folder,
                        size_t size, void **data, Error *error) {
    const char *location = entry(proto, "location"), *path = NULL;
    const char *offset_text = entry(proto, "offset"), *length_text = entry(proto, "length");
    if (!location || !folder)
        return FAIL(error, "its data is external, and there is no file to take it from");
    uint64_t offset = 0, length = size;
    return ((!offset_text || parse_count(offset_text, 0, INT64_MAX, &offset, error)) &&
            (!length_text || parse_count(length_text, 0, INT64_MAX, &length, error)) &&
            (length == size ||
             FAIL(error, "its length is %s, but its shape needs %zu bytes", length_text, size)) &&
            resolve(arena, folder, location, &path, error) &&
            read_range(arena, path, offset, size, data, error)) ||
           FAIL_IN(error, "external data '%s'", location);
}
