#include "corpus/attachment.h"

#include "model/onnx_file.h"
#include "support/zip_file.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

static bool starts_with(const char *path, const char *mark) {
    char start[4] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    bool starts = file && fread(start, 1, strlen(mark), file) && !memcmp(start, mark, strlen(mark));
    if (file)
        fclose(file);
    return starts;
}

bool is_attachment(const char *path) {
    return starts_with(path, "PK\3\4") || starts_with(path, "\x1f\x8b");
}

// Leaves out folders, the shadows that macOS adds, and names that would lead out of the folder.
static bool is_wanted(Arena *arena, const char *name) {
    return !g_str_has_suffix(name, "/") && !g_str_has_prefix(path_name(name), "._") &&
           !names_contain(names_split(arena, name, "/"), "..");
}

static bool unpack_zip(Arena *scratch, const char *path, const char *folder, Names *models,
                       Error *error) {
    ZipMembers members = {0};
    if (!zip_read(scratch, path, "*.[oO][nN][nN][xX]", &members, error))
        return false;
    if (!members.count)
        return FAIL(error, "%s: this archive, or PyTorch checkpoint, holds no .onnx file", path);
    if (!zip_read(scratch, path, "!(*.[oO][nN][nN][xX])", &members, error))
        return false;
    FOR_EACH (member, members) {
        const char *name = g_strdelimit((char *)member->name, "\\", '/');
        if (!is_wanted(scratch, name))
            continue;
        if (!file_write(path_join(scratch, folder, name), member->content, error))
            return FAIL_IN(error, "%s", path);
        if (g_str_has_suffix(arena_adopt(scratch, g_ascii_strdown(name, -1)), ".onnx"))
            LIST_PUSH(scratch, *models, name);
    }
    return models->count == 1 ||
           FAIL(error, "%s: it holds %zu models (%s); unpack it, and name one", path, models->count,
                names_join(scratch, *models, ", "));
}

static bool unpack_gzip(Arena *scratch, const char *path, const char *folder, Names *models,
                        Error *error) {
    enum { TAR_MARK_OFFSET = 257 };
    Bytes content;
    char *name = arena_string(scratch, path_name(path));
    name[g_str_has_suffix(name, ".gz") && strlen(name) > 3 ? strlen(name) - 3 : strlen(name)] = 0;
    LIST_PUSH(scratch, *models, name);
    if (!gzip_read(scratch, path, MAX_MESSAGE_BYTES, &content, error))
        return false;
    if (content.size > TAR_MARK_OFFSET + 5 && !memcmp(content.data + TAR_MARK_OFFSET, "ustar", 5))
        return FAIL(error, "%s: this is a tar archive; unpack it with 'tar xf'", path);
    return file_write(path_join(scratch, folder, models->items[0]), content, error);
}

bool attachment_unpack(Arena *arena, const char *path, const char *folder, const char **model,
                       Error *error) {
    Arena *scratch = arena_create(MAX_MESSAGE_BYTES);
    Names models = {0};
    bool unpacked =
        (starts_with(path, "PK") ? unpack_zip : unpack_gzip)(scratch, path, folder, &models, error);
    *model = unpacked ? path_join(arena, folder, models.items[0]) : NULL;
    arena_destroy(scratch);
    return unpacked;
}
