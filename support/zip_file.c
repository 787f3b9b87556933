#include "support/zip_file.h"

#include <fnmatch.h>
#include <zip.h>

static bool read_member(Arena *arena, zip_t *archive, const zip_stat_t *entry, EmbeddedFile *member,
                        Error *error) {
    uint8_t *data = arena_try_allocate(arena, entry->size, 1), beyond = 0;
    if (!data)
        return FAIL(error, "it is over the memory limit");
    zip_file_t *file = zip_fopen_index(archive, entry->index, 0);
    if (!file)
        return FAIL(error, "%s", zip_strerror(archive));
    // Only a read past the end makes libzip test the checksum.
    bool whole = zip_fread(file, data, entry->size) == (zip_int64_t)entry->size &&
                 zip_fread(file, &beyond, 1) == 0;
    zip_fclose(file);
    *member = (EmbeddedFile){arena_string(arena, entry->name), {data, entry->size}};
    return whole || FAIL(error, "it is damaged");
}

bool zip_read(Arena *arena, const char *path, const char *pattern, ZipMembers *members,
              Error *error) {
    int code = 0;
    zip_t *archive = zip_open(path, ZIP_RDONLY, &code);
    if (!archive) {
        zip_error_t cause;
        zip_error_init_with_code(&cause, code);
        error_set(error, "%s: %s", path, zip_error_strerror(&cause));
        zip_error_fini(&cause);
        return false;
    }
    bool read = true;
    zip_stat_t entry;
    for (zip_uint64_t i = 0; read && zip_stat_index(archive, i, 0, &entry) == 0; i++) {
        EmbeddedFile member = {0};
        if (fnmatch(pattern, entry.name, FNM_EXTMATCH) != 0)
            continue;
        read = read_member(arena, archive, &entry, &member, error) ||
               FAIL_IN(error, "%s: %s", path, entry.name);
        LIST_PUSH(arena, *members, member);
    }
    zip_discard(archive);
    return read;
}
