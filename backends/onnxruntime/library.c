#include "backends/onnxruntime/library.h"

#include "support/checked.h"
#include "support/process.h"
#include "support/zip_file.h"

#include <errno.h>
#include <glib.h>
#include <string.h>

static const char LIBRARY_PREFIX[] = "libonnxruntime.so.";

static const char *cache_folder(Arena *arena) {
    return path_join(arena, g_get_user_cache_dir(), "harness/ort");
}

static const char *cached_library(Arena *arena, const char *version) {
    return arena_format(arena, "%s/%s/%s%s", cache_folder(arena), version, LIBRARY_PREFIX, version);
}

// "1.20" means 1.20.0, as it does to pip.
static bool full_version(Arena *arena, const char **version, Error *error) {
    if (g_regex_match_simple("^\\d+\\.\\d+$", *version, G_REGEX_DOLLAR_ENDONLY, 0))
        *version = arena_format(arena, "%s.0", *version);
    return g_regex_match_simple("^\\d+\\.\\d+\\.\\d[0-9a-z.]*$", *version, G_REGEX_DOLLAR_ENDONLY,
                                0) ||
           FAIL(error, "'%s' is not a version such as 1.25.1", *version);
}

static const char *library_in_python(Arena *arena) {
    // This finds the package without importing it, and from "/", where no file can stand in for it.
    static const char *const ASK[] = {
        "python3", "-c",
        "import importlib.util as u; print(*u.find_spec('onnxruntime').submodule_search_locations)",
        NULL};
    const char *package = NULL;
    Names files;
    Error error;
    if (!process_run(arena, ASK, "/", &package, &error) ||
        !folder_list(arena, path_join(arena, package, "capi"), &files, &error))
        return NULL;
    FOR_EACH (file, files)
        if (g_str_has_prefix(path_name(*file), LIBRARY_PREFIX))
            return *file;
    return NULL;
}

static const char *newest_cached(Arena *arena) {
    const char *newest = NULL;
    Names folders;
    Error error;
    if (!folder_list(arena, cache_folder(arena), &folders, &error))
        return NULL;
    FOR_EACH (folder, folders) {
        const char *library = cached_library(arena, path_name(*folder));
        if (path_exists(library) && (!newest || strverscmp(library, newest) > 0))
            newest = library;
    }
    return newest;
}

bool onnxruntime_find(Arena *arena, const char *version, const char **path, Error *error) {
    if (!version) {
        *path = library_in_python(arena);
        *path = *path ? *path : newest_cached(arena);
        return *path || FAIL(error, "no onnxruntime was found; run 'harness fetch ort VERSION' or "
                                    "'pip install onnxruntime'");
    }
    if (!full_version(arena, &version, error))
        return false;
    *path = cached_library(arena, version);
    if (path_exists(*path))
        return true;
    *path = library_in_python(arena);
    return (*path && string_equal(path_name(*path) + strlen(LIBRARY_PREFIX), version)) ||
           FAIL(error, "onnxruntime %s is not here; run 'harness fetch ort %s'", version, version);
}

static bool download_wheel(Arena *arena, const char *version, const char *folder, Error *error) {
    // The library is the same in the wheel for each Python, but no Python has every release.
    static const char *const PYTHONS[] = {"3.12", "3.11", "3.14"};
    const char *requirement = arena_format(arena, "onnxruntime==%s", version), *output = NULL;
    for (size_t i = 0; i < COUNT_OF(PYTHONS) && !interrupted(); i++) {
        const char *const command[] = {"python3",
                                       "-m",
                                       "pip",
                                       "download",
                                       "--quiet",
                                       "--disable-pip-version-check",
                                       "--no-deps",
                                       "--only-binary=:all:",
                                       "--python-version",
                                       PYTHONS[i],
                                       "--dest",
                                       folder,
                                       requirement,
                                       NULL};
        if (process_run(arena, command, folder, &output, error))
            return true;
    }
    return FAIL_IN(error, "cannot download onnxruntime %s", version);
}

static bool unpack_wheel(Arena *arena, const char *folder, const char *library, Error *error) {
    Names wheels;
    ZipMembers members = {0};
    if (!folder_list(arena, folder, &wheels, error) ||
        (wheels.count && !zip_read(arena, wheels.items[0], "onnxruntime/capi/libonnxruntime*.so*",
                                   &members, error)))
        return false;
    // The library itself is written last, since it marks the release as fetched.
    const Bytes *main_library = NULL;
    FOR_EACH (member, members) {
        const char *name = path_name(member->name);
        if (g_str_has_prefix(name, LIBRARY_PREFIX))
            main_library = &member->content;
        else if (!file_write(path_join(arena, path_folder(arena, library), name), member->content,
                             error))
            return false;
    }
    return main_library
               ? file_write(library, *main_library, error)
               : FAIL(error,
                      "the wheel of this release holds no C library; give one with ort:lib=PATH");
}

bool onnxruntime_fetch(Arena *arena, const char *version, const char **path, Error *error) {
    if (!full_version(arena, &version, error))
        return false;
    *path = cached_library(arena, version);
    if (path_exists(*path))
        return true;
    char *scratch = path_join(arena, cache_folder(arena), "download-XXXXXX");
    if (!folder_make(cache_folder(arena), error))
        return false;
    if (!g_mkdtemp(scratch))
        return FAIL(error, "%s: %s", scratch, g_strerror(errno));
    bool fetched = download_wheel(arena, version, scratch, error) &&
                   unpack_wheel(arena, scratch, *path, error);
    Error ignored;
    return path_remove(scratch, fetched ? error : &ignored) && fetched;
}
