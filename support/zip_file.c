#include "support/zip_file.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <minizip/unzip.h>
#include <string.h>
#include <unistd.h>

static bool read_member(Arena *arena, unzFile archive, size_t size, Bytes *content, Error *error) {
    uint8_t *data = size <= INT_MAX ? arena_try_allocate(arena, size, 1) : NULL;
    if (!data)
        return FAIL(error, "it is over the limit of 2 GiB");
    *content = (Bytes){data, size};
    // Closing tests the checksum.
    return (unzOpenCurrentFile(archive) == UNZ_OK &&
            unzReadCurrentFile(archive, data, (unsigned)size) == (int)size &&
            unzCloseCurrentFile(archive) == UNZ_OK) ||
           FAIL(error, "it is damaged");
}

bool zip_read(Arena *arena, const char *path, const char *pattern, ZipMembers *members,
              Error *error) {
    unzFile archive = unzOpen64(path);
    if (!archive)
        return FAIL(error, "%s: %s", path,
                    access(path, R_OK) ? strerror(errno)
                                       : "it is not a zip archive, or is cut short");
    bool read = true;
    int code = unzGoToFirstFile(archive);
    for (; read && code == UNZ_OK; code = unzGoToNextFile(archive)) {
        char name[PATH_MAX] = "";
        unz_file_info64 entry = {0};
        unzGetCurrentFileInfo64(archive, &entry, name, sizeof name - 1, NULL, 0, NULL, 0);
        if (fnmatch(pattern, name, FNM_EXTMATCH) != 0)
            continue;
        EmbeddedFile member = {arena_string(arena, name)};
        read = read_member(arena, archive, entry.uncompressed_size, &member.content, error) ||
               FAIL_IN(error, "%s: %s", path, name);
        LIST_PUSH(arena, *members, member);
    }
    unzClose(archive);
    return read &&
           (code == UNZ_END_OF_LIST_OF_FILE || FAIL(error, "%s: it is empty or damaged", path));
}

// The size that a gz file states wraps at 4 GiB, so it is measured first.
bool gzip_read(Arena *arena, const char *path, size_t limit, Bytes *content, Error *error) {
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return FAIL(error, "%s: %s", path, strerror(errno));
    char block[1 << 16];
    size_t size = 0;
    for (int got = 1; got > 0 && size <= limit; size += got > 0 ? (size_t)got : 0)
        got = gzread(file, block, sizeof block);
    int code = Z_OK;
    gzerror(file, &code);
    uint8_t *data = size <= limit && code == Z_OK ? arena_try_allocate(arena, size, 1) : NULL;
    *content = (Bytes){data, size};
    bool read = data && gzrewind(file) == 0 && gzfread(data, 1, size, file) == size;
    gzclose(file);
    return read || FAIL(error, "%s: %s", path,
                        code == Z_OK ? "unpacked, it is over the limit of 2 GiB"
                                     : "it is damaged, or cut short");
}
