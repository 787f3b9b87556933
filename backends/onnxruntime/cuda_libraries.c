#include "backends/onnxruntime/cuda_libraries.h"

#include "support/checked.h"
#include "support/files.h"

#include <dlfcn.h>
#include <glib.h>

// The library's own folder, and in a Python environment each nvidia/*/lib.
static Names files_near(Arena *arena, const char *onnxruntime) {
    const char *own = path_folder(arena, onnxruntime);
    Names folders = {0}, files = {0};
    Error ignored;
    if (!folder_list(arena, path_join(arena, own, "../../nvidia"), &folders, &ignored))
        folders = (Names){0};
    FOR_EACH (folder, folders)
        *folder = path_join(arena, *folder, "lib");
    LIST_PUSH(arena, folders, own);
    FOR_EACH (folder, folders) {
        Names inside;
        if (folder_list(arena, *folder, &inside, &ignored))
            FOR_EACH (file, inside)
                LIST_PUSH(arena, files, *file);
    }
    return files;
}

bool cuda_libraries_load(Arena *arena, const char *onnxruntime, Error *error) {
    // Each comes after those that it needs.
    static const char *const LIBRARIES[] = {"libcudart.so.", "libnvJitLink.so.", "libcublasLt.so.",
                                            "libcublas.so.", "libnvrtc.so.",     "libcurand.so.",
                                            "libcufft.so.",  "libcudnn.so."};
    Names files = files_near(arena, onnxruntime);
    for (size_t i = 0; i < COUNT_OF(LIBRARIES); i++)
        FOR_EACH (file, files)
            if (g_str_has_prefix(path_name(*file), LIBRARIES[i]) && !dlopen(*file, RTLD_NOW))
                return FAIL(error, "%s", dlerror());
    return true;
}
