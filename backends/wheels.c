#include "backends/wheels.h"
#include "support/checked.h"
#include "support/files.h"
#include "support/process.h"
#include "support/zip_file.h"

#include <errno.h>
#include <glib.h>
#include <string.h>

const Wheel ONNXRUNTIME_WHEEL = {.backend = "ort",
                                 .package = "onnxruntime",
                                 .module = "onnxruntime",
                                 .folder = "capi/",
                                 .library = "libonnxruntime.so.",
                                 .members = "libonnxruntime*.so*"};
const Wheel ONNXRUNTIME_GPU_WHEEL = {.backend = "ort-cuda",
                                     .package = "onnxruntime-gpu",
                                     .module = "onnxruntime",
                                     .folder = "capi/",
                                     .library = "libonnxruntime.so.",
                                     .members = "libonnxruntime*.so*",
                                     .extras = "[cuda,cudnn]"};
const Wheel WEBGPU_WHEEL = {.backend = "webgpu",
                            .package = "onnxruntime-ep-webgpu",
                            .module = "onnxruntime_ep_webgpu",
                            .folder = "",
                            .library = "libonnxruntime_providers_webgpu.so",
                            .members = "lib*.so*"};
const Wheel OPENVINO_WHEEL = {.backend = "openvino",
                              .package = "openvino",
                              .module = "openvino",
                              .folder = "libs/",
                              .library = "libopenvino_c.so",
                              .members = "lib@(openvino|openvino_c|openvino_intel_cpu_plugin|"
                                         "openvino_onnx_frontend|tbb*|hwloc).so*"};

const Wheel *wheel_named(const char *backend) {
    return string_equal(backend, ONNXRUNTIME_WHEEL.backend) ? &ONNXRUNTIME_WHEEL
           : string_equal(backend, OPENVINO_WHEEL.backend)  ? &OPENVINO_WHEEL
                                                            : NULL;
}

static const char *cache_folder(Arena *arena, const Wheel *wheel) {
    return arena_format(arena, "%s/harness/%s", g_get_user_cache_dir(), wheel->backend);
}

static const char *library_in(Arena *arena, const Wheel *wheel, const char *folder) {
    Names files;
    Error error;
    if (!folder_list(arena, folder, &files, &error))
        return NULL;
    FOR_EACH (file, files)
        if (g_str_has_prefix(path_name(*file), wheel->library))
            return *file;
    return NULL;
}

static const char *cached_library(Arena *arena, const Wheel *wheel, const char *version) {
    return library_in(arena, wheel, path_join(arena, cache_folder(arena, wheel), version));
}

// "1.20" means 1.20.0, as it does to pip.
static bool full_version(Arena *arena, const char **version, Error *error) {
    if (g_regex_match_simple("^\\d+\\.\\d+$", *version, G_REGEX_DOLLAR_ENDONLY, 0))
        *version = arena_format(arena, "%s.0", *version);
    return g_regex_match_simple("^\\d+\\.\\d+\\.\\d[0-9a-z.]*$", *version, G_REGEX_DOLLAR_ENDONLY,
                                0) ||
           FAIL(error, "'%s' is not a version such as 1.25.1", *version);
}

static const char *library_in_python(Arena *arena, const Wheel *wheel, const char *version) {
    // This finds the package without importing it, and from "/", where no file can stand in for it.
    static const char SCRIPT[] =
        "import sys, importlib.util as u\n"
        "module, package, version = sys.argv[1:]\n"
        "if version or package != module: import importlib.metadata as m; assert "
        "version in (m.version(package), '')\n"
        "print(*u.find_spec(module).submodule_search_locations)";
    // The harness's own environment, if pip installed it, need not be the active one.
    const char *chosen = g_getenv("HARNESS_PYTHON");
    const char *pythons[] = {chosen ? chosen : "python3",
                             path_join(arena, program_folder(arena), "python3")},
               *package = NULL;
    Error error;
    for (size_t i = 0; i < COUNT_OF(pythons); i++)
        if (process_run(arena,
                        (const char *[]){pythons[i], "-c", SCRIPT, wheel->module, wheel->package,
                                         version ? version : "", NULL},
                        "/", &package, &error))
            return library_in(arena, wheel, path_join(arena, package, wheel->folder));
    return NULL;
}

static int compare_versions(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

Names wheel_fetched_versions(Arena *arena, const Wheel *wheel) {
    Names folders, versions = {0};
    Error error;
    if (!folder_list(arena, cache_folder(arena, wheel), &folders, &error))
        return versions;
    FOR_EACH (folder, folders)
        if (library_in(arena, wheel, *folder))
            LIST_PUSH(arena, versions, path_name(*folder));
    if (versions.count)
        qsort(versions.items, versions.count, sizeof *versions.items, compare_versions);
    return versions;
}

bool wheel_find(Arena *arena, const Wheel *wheel, const char *version, const char **path,
                Error *error) {
    if (!version) {
        Names fetched = wheel_fetched_versions(arena, wheel);
        *path = library_in_python(arena, wheel, NULL);
        *path = *path || !fetched.count
                    ? *path
                    : cached_library(arena, wheel, fetched.items[fetched.count - 1]);
        return *path ||
               FAIL(error, "no %s was found; run 'harness fetch %s VERSION' or 'pip install %s'",
                    wheel->package, wheel->backend, wheel->package);
    }
    if (!full_version(arena, &version, error))
        return false;
    *path = cached_library(arena, wheel, version);
    *path = *path ? *path : library_in_python(arena, wheel, version);
    return *path || FAIL(error, "%s %s is not here; run 'harness fetch %s %s'", wheel->package,
                         version, wheel->backend, version);
}

static bool download(Arena *arena, const Wheel *wheel, const char *version, const char *folder,
                     Error *error) {
    // The library is the same in the wheel for each Python, but no Python has every release.
    static const char *const PYTHONS[] = {"3.12", "3.11", "3.14"};
    const char *requirement = arena_format(arena, "%s%s%s%s", wheel->package,
                                           wheel->extras ? wheel->extras : "", version ? "==" : "",
                                           version ? version : ""),
               *output = NULL;
    for (size_t i = 0; i < COUNT_OF(PYTHONS) && !interrupted(); i++) {
        const char *const command[] = {"python3",
                                       "-m",
                                       "pip",
                                       "download",
                                       "--quiet",
                                       "--disable-pip-version-check",
                                       "--only-binary=:all:",
                                       "--python-version",
                                       PYTHONS[i],
                                       "--dest",
                                       folder,
                                       requirement,
                                       wheel->extras ? NULL : "--no-deps",
                                       NULL};
        if (process_run(arena, command, folder, &output, error))
            return true;
    }
    return FAIL_IN(error, "cannot download %s", requirement);
}

// All go into one folder. `library` gets the main one, which is left to the caller to write.
static bool unpack_members(Arena *arena, const Wheel *wheel, const char *file, const char *pattern,
                           const char *target, EmbeddedFile *library, Error *error) {
    ZipMembers members = {0};
    if (!zip_read(arena, file, pattern, &members, error))
        return false;
    FOR_EACH (member, members) {
        if (g_str_has_prefix(path_name(member->name), wheel->library))
            *library = *member;
        else if (!file_write(path_join(arena, target, path_name(member->name)), member->content,
                             error))
            return false;
    }
    return true;
}

static bool unpack(Arena *arena, const Wheel *wheel, const char *folder, const char **path,
                   Error *error) {
    Names files;
    if (!folder_list(arena, folder, &files, error))
        return false;
    // A wheel is named PACKAGE-VERSION-TAGS.
    const char *package = g_strdelimit(arena_string(arena, wheel->package), "-", '_'), *own = NULL,
               *target = NULL;
    FOR_EACH (file, files) {
        Names parts = names_split(arena, path_name(*file), "-");
        if (parts.count > 1 && string_equal(parts.items[0], package)) {
            own = *file;
            target = path_join(arena, cache_folder(arena, wheel), parts.items[1]);
        }
    }
    if (!own)
        return FAIL(error, "pip gave no wheel of %s", wheel->package);
    FOR_EACH (file, files) {
        ArenaMark mark = arena_mark(arena);
        if (*file != own && !unpack_members(arena, wheel, *file, "nvidia/*/lib/lib*.so*", target,
                                            &(EmbeddedFile){0}, error))
            return false;
        arena_rewind(arena, mark);
    }
    // The main library is written last, since it marks the release as fetched.
    EmbeddedFile library = {0};
    if (!unpack_members(
            arena, wheel, own,
            arena_format(arena, "%s/%s%s", wheel->module, wheel->folder, wheel->members), target,
            &library, error))
        return false;
    if (!library.name)
        return FAIL(error, "the wheel of this release holds no C library; name one with lib=PATH");
    *path = path_join(arena, target, path_name(library.name));
    return file_write(*path, library.content, error);
}

bool wheel_fetch(Arena *arena, const Wheel *wheel, const char *version, const char **path,
                 Error *error) {
    if (version && !full_version(arena, &version, error))
        return false;
    *path = version ? cached_library(arena, wheel, version) : NULL;
    if (*path)
        return true;
    char *scratch = path_join(arena, cache_folder(arena, wheel), "download-XXXXXX");
    if (!folder_make(cache_folder(arena, wheel), error))
        return false;
    if (!g_mkdtemp(scratch))
        return FAIL(error, "%s: %s", scratch, g_strerror(errno));
    bool fetched = download(arena, wheel, version, scratch, error) &&
                   unpack(arena, wheel, scratch, path, error);
    Error ignored;
    return path_remove(scratch, fetched ? error : &ignored) && fetched;
}
