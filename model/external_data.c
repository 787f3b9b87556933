#include "model/external_data.h"

#include "support/checked.h"
#include "support/files.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Smaller tensors are read, and reach a runtime inside the model, where shape inference sees them.
enum { LEAST_MAPPED = 1 << 16 };

static const char *entry(const Onnx__TensorProto *proto, const char *key) {
    for (size_t i = 0; i < proto->n_external_data; i++)
        if (string_equal(proto->external_data[i]->key, key))
            return proto->external_data[i]->value;
    return NULL;
}

DataPlace external_data_place(Arena *arena, const char *model_path) {
    const char *real = g_file_test(model_path, G_FILE_TEST_IS_SYMLINK)
                           ? arena_adopt(arena, realpath(model_path, NULL))
                           : NULL;
    const char *blobs = real ? path_folder(arena, real) : "";
    return (DataPlace){path_folder(arena, model_path),
                       string_equal(path_name(blobs), "blobs") ? blobs : NULL};
}

static bool resolve(Arena *arena, const DataPlace *place, const char *location, const char **path,
                    Error *error) {
    if (g_path_is_absolute(location))
        return FAIL(error, "an absolute path is not allowed");
    const char *root = arena_adopt(arena, realpath(place->folder, NULL));
    *path = arena_adopt(arena, realpath(path_join(arena, place->folder, location), NULL));
    if (!root || !*path)
        return FAIL(error, "%s", g_strerror(errno));
    bool is_blob = place->blobs && string_equal(path_folder(arena, *path), place->blobs) &&
                   !names_contain(names_split(arena, location, "/"), "..");
    return is_blob || g_str_has_prefix(*path, path_join(arena, root, "/")) ||
           FAIL(error, "it leads out of the model's folder");
}

static bool take_range(Arena *arena, int descriptor, TensorFile file, Tensor *tensor,
                       Error *error) {
    struct stat status;
    size_t size = file.mapped.size;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL(error, "not a regular file");
    if (file.offset > (uint64_t)status.st_size || size > (uint64_t)status.st_size - file.offset)
        return FAIL(error, "the file is cut short at %lld bytes", (long long)status.st_size);
    bool in_place = size >= LEAST_MAPPED && file.offset % type_size(tensor->type) == 0;
    tensor->data = in_place ? arena_map(arena, descriptor, file.offset, size)
                            : arena_try_allocate(arena, size, 1);
    if (!tensor->data)
        return FAIL(error, "%s", in_place ? g_strerror(errno) : "over the memory limit for a case");
    for (size_t done = 0; !in_place && done < size;) {
        ssize_t got = pread(descriptor, (char *)tensor->data + done, size - done,
                            (off_t)(file.offset + done));
        if (got <= 0)
            return FAIL(error, "%s", got ? g_strerror(errno) : "the file has shrunk");
        done += (size_t)got;
    }
    file.mapped.data = tensor->data;
    tensor->file = size >= LEAST_MAPPED ? CLONE(arena, &file) : NULL;
    return true;
}

static bool read_range(Arena *arena, TensorFile file, Tensor *tensor, Error *error) {
    int descriptor = open(file.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL(error, "%s", g_strerror(errno));
    bool taken = take_range(arena, descriptor, file, tensor, error);
    close(descriptor);
    return taken;
}

bool external_data_read(Arena *arena, const Onnx__TensorProto *proto, const DataPlace *place,
                        size_t size, Tensor *tensor, Error *error) {
    const char *location = entry(proto, "location");
    const char *offset_text = entry(proto, "offset"), *length_text = entry(proto, "length");
    if (!location || !place || !place->folder)
        return FAIL(error, "its data is external, and there is no file to take it from");
    TensorFile file = {.mapped.size = size};
    uint64_t length = size;
    return ((!offset_text || parse_count(offset_text, 0, INT64_MAX, &file.offset, error)) &&
            (!length_text || parse_count(length_text, 0, INT64_MAX, &length, error)) &&
            (length == size ||
             FAIL(error, "its length is %s, but its shape needs %zu bytes", length_text, size)) &&
            resolve(arena, place, location, &file.path, error) &&
            read_range(arena, file, tensor, error)) ||
           FAIL_IN(error, "external data '%s'", location);
}

const TensorFile *tensor_file(const Tensor *tensor) {
    const TensorFile *file = tensor->file;
    return file && file->mapped.data == tensor->data && tensor->storage == STORED_RAW &&
                   file->mapped.size == packed_size(tensor->type, tensor->count)
               ? file
               : NULL;
}

void external_data_refer(Arena *arena, const TensorFile *file, const char *folder,
                         Onnx__TensorProto *proto) {
    const char *location = file->path + strlen(folder);
    const Property entries[] = {{"location", location + strspn(location, "/")},
                                {"offset", arena_format(arena, "%" PRIu64, file->offset)},
                                {"length", arena_format(arena, "%zu", file->mapped.size)}};
    proto->has_raw_data = false;
    proto->has_data_location = true;
    proto->data_location = ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL;
    proto->external_data = NEW_ARRAY(arena, Onnx__StringStringEntryProto *, COUNT_OF(entries));
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        proto->external_data[proto->n_external_data++] = property_to_proto(arena, &entries[i]);
}

const char *model_data_folder(Arena *arena, const Model *model) {
    const char *folder = NULL;
    FOR_EACH (initializer, model->graph.initializers) {
        const TensorFile *file = tensor_file(initializer->tensor);
        folder = folder || !file ? folder : path_folder(arena, file->path);
        while (file && !g_str_has_prefix(file->path, path_join(arena, folder, "/")))
            folder = path_folder(arena, folder);
    }
    return folder;
}
