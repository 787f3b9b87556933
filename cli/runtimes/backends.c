#include "backends/python/adapters.h"
#include "backends/wheels.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "support/checked.h"
#include "support/text.h"

static const struct {
    const char *spec, *remedy;
} CANDIDATES[] = {
    {"reference"},
    {"cpu"},
    {"cuda-emu"},
    {"cuda", "build with the CUDA Toolkit, and run on an NVIDIA GPU"},
    {"ort", "harness fetch ort"},
    {"ort:ep=cuda", "harness fetch ort-cuda, on an NVIDIA GPU"},
    {"ort:ep=webgpu", "harness fetch webgpu; without a GPU, also harness fetch lavapipe"},
    {"openvino", "harness fetch openvino"},
    {"python:module=onnx.reference", "pip install onnx"},
    {"python:module=onnx.version_converter", "pip install onnx"},
    {"python:module=onnxruntime.quantization", "pip install onnx onnxruntime"},
    {"python:module=onnxsim", "pip install onnxsim"},
    {"python:module=onnxslim", "pip install onnxslim"},
    {"python:module=onnxscript", "pip install onnxscript"},
};

static void try_backend(Invocation *invocation, const char *spec, const char *remedy, Table *table,
                        json_t *list) {
    TargetChoice choice = SINGLE_CASE_DEFAULTS;
    choice.specs = (Names){&spec, 1};
    Targets targets;
    Error error;
    bool found = targets_open(invocation->arena, &choice, &targets, &error);
    const char *version =
        found ? arena_string(invocation->arena, targets.items->capabilities->version) : NULL;
    targets_close(&targets);
    TABLE_ROW(table, spec, found ? text_printable(invocation->arena, version) : NULL,
              found    ? ""
              : remedy ? remedy
                       : text_printable(invocation->arena, error.message));
    json_array_append_new(list, json_pack("{so sb so so so}", "spec", json_text(spec), "found",
                                          found, "version", json_text(version), "problem",
                                          json_text(found ? NULL : error.message), "remedy",
                                          json_text(found ? NULL : remedy)));
}

static ExitStatus run_backends(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Table table = {arena};
    json_t *list = json_array();
    TABLE_ROW(&table, "-b", "version", "to get it");
    for (size_t i = 0; i < COUNT_OF(CANDIDATES); i++) {
        try_backend(invocation, CANDIDATES[i].spec, CANDIDATES[i].remedy, &table, list);
        const Wheel *wheel = wheel_named(CANDIDATES[i].spec);
        Names versions = wheel ? wheel_fetched_versions(arena, wheel) : (Names){0};
        FOR_EACH (version, versions)
            try_backend(invocation,
                        arena_format(arena, "%s:version=%s", CANDIDATES[i].spec, *version), NULL,
                        &table, list);
    }
    for (const Adapter *adapter = ADAPTERS; adapter->name; adapter++)
        try_backend(invocation, adapter->name,
                    arena_format(arena, "pip install %s", adapter->packages), &table, list);
    table_print(&table, invocation->text);
    answer_set(invocation, "backends", list);
    return EXIT_CLEAN;
}

const Command BACKENDS_COMMAND = {
    "backends",
    "",
    "List the backends that are here, and how to get the rest",
    "Each is started to see whether it works; --json also says why one does not. Your own runtime "
    "can\nbe tested with python:module=NAME or worker:command=PROGRAM.",
    "harness backends",
    NULL,
    run_backends,
};
