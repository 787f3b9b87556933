#include "backends/lavapipe.h"

#include "support/checked.h"
#include "support/files.h"
#include "support/process.h"

#include <glib.h>

static const char *cache_folder(Arena *arena) {
    return path_join(arena, g_get_user_cache_dir(), "harness/lavapipe");
}

static Lavapipe installed_in(Arena *arena, const char *prefix) {
    const char *loader = path_join(arena, prefix, "lib/libvulkan.so.1");
    Lavapipe found = {path_exists(loader) ? loader : NULL};
    Names manifests;
    Error ignored;
    if (folder_list(arena, path_join(arena, prefix, "share/vulkan/icd.d"), &manifests, &ignored))
        FOR_EACH (manifest, manifests)
            found.driver =
                g_str_has_prefix(path_name(*manifest), "lvp_") ? *manifest : found.driver;
    return found;
}

Lavapipe lavapipe_find(Arena *arena) {
    Lavapipe fetched = installed_in(arena, cache_folder(arena));
    const char *active = g_getenv("CONDA_PREFIX");
    return fetched.driver || !active ? fetched : installed_in(arena, active);
}

bool lavapipe_fetch(Arena *arena, const char **driver, Error *error) {
    static const char *const INSTALLERS[] = {"micromamba", "mamba", "conda"};
    const char *folder = cache_folder(arena), *installer = NULL, *output = NULL;
    Lavapipe present = installed_in(arena, folder);
    *driver = present.driver;
    if (present.driver && present.loader)
        return true;
    for (size_t i = 0; !installer && i < COUNT_OF(INSTALLERS); i++)
        installer = arena_adopt(arena, g_find_program_in_path(INSTALLERS[i]));
    if (!installer)
        return FAIL(error, "lavapipe comes from conda-forge, so it needs micromamba, mamba or "
                           "conda in the PATH");
    const char *const command[] = {installer,
                                   "create",
                                   "--yes",
                                   "--quiet",
                                   "--prefix",
                                   folder,
                                   "--override-channels",
                                   "--channel",
                                   "conda-forge",
                                   "mesa-lavapipe",
                                   "libvulkan-loader",
                                   NULL};
    // What an install that was cut short has left would stop the next.
    if (path_exists(folder) && !path_remove(folder, error))
        return false;
    if (!process_run(arena, command, "/", &output, error))
        return FAIL_IN(error, "cannot install mesa-lavapipe");
    *driver = installed_in(arena, folder).driver;
    return *driver || FAIL(error, "%s: the package holds no driver", folder);
}
