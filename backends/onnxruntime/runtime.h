// A loaded onnxruntime library, and one request's use of it.
#pragma once

#include "backends/engine.h"
#include "backends/onnxruntime/api.h"

// The first three are in the order of their names for `ep`.
typedef enum { PROVIDER_CPU, PROVIDER_CUDA, PROVIDER_WEBGPU, PROVIDER_PLUGIN } ProviderKind;

typedef struct {
    ProviderKind kind;
    const char *plugin;        // the path of its library, if it is one
    const OrtEpDevice *device; // of that plugin
    Names keys, values;        // its options
    Names fatal;               // patterns for the errors that leave the process beyond use
    bool falls_back;           // nodes that it lacks may run on the CPU
    bool is_software, in_use;
} Provider;

typedef struct {
    OrtApi api;
    OrtEnv *environment;
    OrtAllocator *allocator;
    Options options;            // those of the backend
    Names offered;              // the options that a case may have
    const char *scratch_folder; // exists only while a model is saved
    const char *custom_ops;     // the path of a library of operators, or NULL
    Provider provider;
    bool takes_onnx_numbers, gives_onnx_numbers;
    Names refusals;
    // Of the request being served.
    Arena *arena;
    Status status;
    bool lacks_kernel, needs_cpu, spent;
    const char *message;
    Names passes_run, passes_fired;
    LIST(OrtValue *) values; // to release when the run ends
} Runtime;

// Takes the result of a call. A failure is kept in the runtime's status and message.
MUST_CHECK bool ort_succeeded(Runtime *runtime, OrtStatus *status);
#define ORT(runtime, entry, ...) ort_succeeded(runtime, (runtime)->api.entry(__VA_ARGS__))

void ort_serve(void *state, Arena *arena, const Request *request, Reply *reply);

// An empty optional becomes NULL, since onnxruntime takes it as an input left out.
MUST_CHECK bool value_to_ort(Runtime *runtime, const Value *value, OrtValue **converted);
MUST_CHECK bool value_from_ort(Runtime *runtime, OrtValue *source, bool optional, Value *value);
