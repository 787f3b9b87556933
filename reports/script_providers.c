#include "reports/script_providers.h"

#include "reports/python_source.h"

#include <string.h>

static const char CUDA[] = "    options.use_deterministic_compute = True\n"
                           "    exact = {\"use_tf32\": \"0\", \"cudnn_conv_algo_search\": "
                           "\"HEURISTIC\"}\n"
                           "    providers = [(\"CUDAExecutionProvider\", exact)]\n";

// Python would otherwise go on with the CPU alone, and seem to pass.
static const char CUDA_SETUP[] =
    "if \"CUDAExecutionProvider\" not in ort.get_available_providers():\n"
    "    raise ImportError(\"it needs onnxruntime-gpu\")\n"
    "getattr(ort, \"preload_dlls\", list)()\n";

// conda-forge's loader finds the driver that is installed beside it.
static const char SOFTWARE[] =
    "# This was found on Mesa's software driver. To get that, run in a conda environment that has\n"
    "# mesa-lavapipe and libvulkan-loader from conda-forge.\n"
    "os.environ.setdefault(\"GALLIVM_PERF\", \"nopt\")\n"
    "os.environ.setdefault(\"LP_NATIVE_VECTOR_WIDTH\", \"128\")\n"
    "cache = os.environ.get(\"XDG_CACHE_HOME\") or os.path.expanduser(\"~/.cache\")\n"
    "for prefix in (cache + \"/harness/lavapipe\", os.environ.get(\"CONDA_PREFIX\")):\n"
    "    if prefix and os.path.exists(loader := prefix + \"/lib/libvulkan.so.1\"):\n"
    "        ctypes.CDLL(loader)\n"
    "        break\n";

static const char PLUGIN_SETUP[] =
    "%s"
    "os.environ[\"ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER\"] = \"1\"\n"
    "built_in = len(ort.get_ep_devices())\n"
    "ort.register_execution_provider_library(\"plugin\", %s)\n"
    "cpu = ort.OrtHardwareDeviceType.CPU\n"
    "device = min(ort.get_ep_devices()[built_in:], key=lambda each: each.device.type == cpu)\n";

static const char PLUGIN[] = "    options.add_provider_for_devices([device], {})\n"
                             "    providers = None\n";

bool script_names_plugin(Options options) {
    const char *name = options_find(options, "ep");
    return name && strchr(name, '/');
}

ScriptProvider script_provider(Arena *arena, Options options, const char *version) {
    const char *name = options_find(options, "ep");
    if (string_equal(name, "cuda"))
        return (ScriptProvider){CUDA_SETUP, CUDA};
    if (!string_equal(name, "webgpu") && !script_names_plugin(options))
        return (ScriptProvider){"", "    providers = [\"CPUExecutionProvider\"]\n"};
    return (ScriptProvider){
        arena_format(arena, PLUGIN_SETUP,
                     version && strstr(version, SOFTWARE_DRIVER) ? SOFTWARE : "",
                     script_names_plugin(options) ? python_string(arena, name)
                                                  : "onnxruntime_ep_webgpu.get_library_path()"),
        PLUGIN};
}
