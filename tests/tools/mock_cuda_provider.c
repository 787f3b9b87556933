// Stands in for onnxruntime-gpu. It hands each call on to the CPU build that $MOCK_REAL names, and
// notes in $MOCK_LOG what the CUDA provider would have been told. As the real one does, it asks for
// cuBLAS when it is added, and for cuDNN at the first Conv, both by name alone. An Abs makes an
// illegal access, after which every run in the process fails.
#include "backends/onnxruntime/api.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 413, FAILED = 1 };

static const OrtApiBase *base;
static OrtApi real;
static OrtStatus *(*create_status)(int, const char *);
static bool on_cuda, convolves, goes_astray, broken;

static void note(const char *key, const char *value) {
    FILE *log = fopen(getenv("MOCK_LOG"), "a");
    fprintf(log, "%s=%s\n", key, value);
    fclose(log);
}

static OrtStatus *need(const char *library) {
    return dlopen(library, RTLD_NOW) ? NULL : create_status(FAILED, dlerror());
}

static OrtStatus *create_options(OrtCudaOptions **options) { return NULL; }

static void release_options(OrtCudaOptions *options) {}

static OrtStatus *update_options(OrtCudaOptions *options, const char *const *keys,
                                 const char *const *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        note(keys[i], values[i]);
    return NULL;
}

static OrtStatus *append(OrtSessionOptions *options, const OrtCudaOptions *cuda) {
    on_cuda = true;
    return need("libcublas.so.99");
}

static OrtStatus *set_deterministic(OrtSessionOptions *options, bool on) {
    note("deterministic", on ? "1" : "0");
    return NULL;
}

static OrtStatus *add_entry(OrtSessionOptions *options, const char *key, const char *value) {
    note(key, value);
    return strstr(key, "fallback") ? NULL : real.AddSessionConfigEntry(options, key, value);
}

static OrtStatus *create_session(const OrtEnv *environment, const void *model, size_t size,
                                 const OrtSessionOptions *options, OrtSession **session) {
    convolves = on_cuda && memmem(model, size, "Conv", strlen("Conv"));
    goes_astray = on_cuda && memmem(model, size, "Abs", strlen("Abs"));
    return real.CreateSessionFromArray(environment, model, size, options, session);
}

static OrtStatus *run(OrtSession *session, const void *options, const char *const *names,
                      OrtValue *const *inputs, size_t count, const char *const *wanted,
                      size_t wanted_count, OrtValue **outputs) {
    broken |= goes_astray;
    OrtStatus *status =
        broken ? create_status(FAILED, "CUDA failure 700: an illegal memory access was encountered")
        : convolves ? need("libcudnn.so.99")
                    : NULL;
    return status ? status
                  : real.Run(session, options, names, inputs, count, wanted, wanted_count, outputs);
}

static void *const *get_api(uint32_t version) {
    static void *table[SLOTS];
    memcpy(table, base->GetApi(version), sizeof table);
    create_status = table[0];
#define BIND(slot, Result, name, ...) real.name = table[slot];
    ORT_ENTRIES(BIND)
    ORT_ENTRIES_17(BIND)
    OrtApi mock = real;
    mock.CreateCUDAProviderOptions = create_options;
    mock.ReleaseCUDAProviderOptions = release_options;
    mock.UpdateCUDAProviderOptions = update_options;
    mock.SessionOptionsAppendExecutionProvider_CUDA_V2 = append;
    mock.SetDeterministicCompute = set_deterministic;
    mock.AddSessionConfigEntry = add_entry;
    mock.CreateSessionFromArray = create_session;
    mock.Run = run;
#define REPLACE(slot, Result, name, ...) table[slot] = mock.name;
    ORT_ENTRIES(REPLACE)
    ORT_ENTRIES_17(REPLACE)
    return table;
}

const OrtApiBase *OrtGetApiBase(void);

const OrtApiBase *OrtGetApiBase(void) {
    static OrtApiBase own = {get_api};
    const OrtApiBase *(*get_base)(void) =
        dlsym(dlopen(getenv("MOCK_REAL"), RTLD_NOW), "OrtGetApiBase");
    base = get_base();
    own.GetVersionString = base->GetVersionString;
    return &own;
}
