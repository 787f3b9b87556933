#include "backends/onnxruntime/vulkan.h"

#include "backends/lavapipe.h"
#include "support/checked.h"
#include "support/files.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

// The little of Vulkan 1.0 that lists devices, so that the build needs no headers for it.
enum { STRUCTURE_INSTANCE = 1, MOST_DEVICES = 32 };
enum { DEVICE_DISCRETE = 2, DEVICE_CPU = 4 };

typedef struct {
    int32_t structure;
    const void *next;
    uint32_t flags;
    const void *application;
    uint32_t layer_count;
    const char *const *layers;
    uint32_t extension_count;
    const char *const *extensions;
} InstanceInfo;

typedef struct {
    uint32_t api_version, driver_version, vendor, device;
    int32_t type;
    char name[256];
    uint64_t limits[128]; // more room than the rest takes
} DeviceProperties;

static int rank_of(int32_t type) {
    return type == DEVICE_DISCRETE ? 3 : type == DEVICE_CPU ? 1 : 2;
}

// The provider asks for the most powerful device. The name is NULL if there is none.
static Adapter best_adapter(Arena *arena, void *loader) {
    int32_t (*create)(const InstanceInfo *, const void *, void **) =
        dlsym(loader, "vkCreateInstance");
    int32_t (*list)(void *, uint32_t *, void **) = dlsym(loader, "vkEnumeratePhysicalDevices");
    void (*describe)(void *, DeviceProperties *) = dlsym(loader, "vkGetPhysicalDeviceProperties");
    void (*destroy)(void *, const void *) = dlsym(loader, "vkDestroyInstance");
    Adapter best = {0};
    void *instance = NULL, *devices[MOST_DEVICES];
    if (!create || !list || !describe || !destroy ||
        create(&(InstanceInfo){STRUCTURE_INSTANCE}, NULL, &instance) != 0)
        return best;
    uint32_t count = MOST_DEVICES;
    if (list(instance, &count, devices) < 0)
        count = 0;
    int best_rank = 0;
    for (uint32_t i = 0; i < count; i++) {
        DeviceProperties properties = {0};
        describe(devices[i], &properties);
        if (rank_of(properties.type) <= best_rank)
            continue;
        best_rank = rank_of(properties.type);
        best = (Adapter){arena_string(arena, properties.name), properties.type == DEVICE_CPU};
    }
    destroy(instance, NULL);
    return best;
}

bool vulkan_choose(Arena *arena, Adapter *adapter, Error *error) {
    Lavapipe own = lavapipe_find(arena);
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
    if (!loader && own.loader)
        loader = dlopen(own.loader, RTLD_NOW);
    if (!loader)
        return FAIL(error, "there is no Vulkan loader (libvulkan.so.1). With a GPU, install it and "
                           "the GPU's driver. Without one, " SOFTWARE_DRIVER_REMEDY);
    *adapter = best_adapter(arena, loader);
    if (adapter->name && !adapter->is_software) {
        // Or else the provider might pass over a GPU that it cannot use, without a word.
        setenv("VK_LOADER_DRIVERS_DISABLE", "*lvp*,*swiftshader*", 0);
        return true;
    }
    // Most of lavapipe's time goes into compiling shaders, and these make that cheaper.
    setenv("GALLIVM_PERF", "nopt", 0);
    setenv("LP_NATIVE_VECTOR_WIDTH", "128", 0);
    if (own.driver && !getenv("VK_DRIVER_FILES") && !getenv("VK_ICD_FILENAMES")) {
        setenv("VK_ICD_FILENAMES", own.driver, 1);
        *adapter = best_adapter(arena, loader);
    }
    return adapter->name || FAIL(error, "Vulkan has no device here. With a GPU, install its "
                                        "driver. Without one, " SOFTWARE_DRIVER_REMEDY);
}
