// The entries of onnxruntime's C API that we call. Its wheels carry no header, so they are declared
// here; tests/e2e/test_onnxruntime.py checks the slots against a real header when one is given.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ORT_API_VERSION = 16, ORT_NOT_IMPLEMENTED = 9, ORT_PARALLEL = 1, ORT_DEVICE_CPU = 0 };
enum { ORT_LOG_INFO = 1, ORT_LOG_FATAL = 4 };
enum { ORT_KIND_TENSOR = 1, ORT_KIND_SEQUENCE = 2, ORT_KIND_MAP = 3, ORT_KIND_OPTIONAL = 6 };

typedef struct OrtStatus OrtStatus;
typedef struct OrtEnv OrtEnv;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtCudaOptions OrtCudaOptions;
typedef struct OrtValue OrtValue;
typedef struct OrtAllocator OrtAllocator;
typedef struct OrtTypeInfo OrtTypeInfo;
typedef struct OrtTensorInfo OrtTensorInfo;
typedef struct OrtPairs OrtPairs;
typedef struct OrtHardware OrtHardware;
typedef struct OrtEpDevice OrtEpDevice;
typedef struct OrtAssignedGraph OrtAssignedGraph;
typedef struct OrtAssignedNode OrtAssignedNode;

typedef void OrtLogger(void *context, int severity, const char *category, const char *id,
                       const char *location, const char *message);

typedef struct {
    void *const *(*GetApi)(uint32_t version);
    const char *(*GetVersionString)(void);
} OrtApiBase;

// clang-format off
#define ORT_ENTRIES(ENTRY) \
    ENTRY(1, int, GetErrorCode, const OrtStatus *) \
    ENTRY(2, const char *, GetErrorMessage, const OrtStatus *) \
    ENTRY(4, OrtStatus *, CreateEnvWithCustomLogger, OrtLogger *, void *, int, const char *, OrtEnv **) \
    ENTRY(7, OrtStatus *, CreateSession, const OrtEnv *, const char *, const OrtSessionOptions *, OrtSession **) \
    ENTRY(8, OrtStatus *, CreateSessionFromArray, const OrtEnv *, const void *, size_t, const OrtSessionOptions *, OrtSession **) \
    ENTRY(9, OrtStatus *, Run, OrtSession *, const void *, const char *const *, OrtValue *const *, size_t, const char *const *, size_t, OrtValue **) \
    ENTRY(10, OrtStatus *, CreateSessionOptions, OrtSessionOptions **) \
    ENTRY(11, OrtStatus *, SetOptimizedModelFilePath, OrtSessionOptions *, const char *) \
    ENTRY(13, OrtStatus *, SetSessionExecutionMode, OrtSessionOptions *, int) \
    ENTRY(17, OrtStatus *, DisableMemPattern, OrtSessionOptions *) \
    ENTRY(19, OrtStatus *, DisableCpuMemArena, OrtSessionOptions *) \
    ENTRY(22, OrtStatus *, SetSessionLogSeverityLevel, OrtSessionOptions *, int) \
    ENTRY(23, OrtStatus *, SetSessionGraphOptimizationLevel, OrtSessionOptions *, int) \
    ENTRY(24, OrtStatus *, SetIntraOpNumThreads, OrtSessionOptions *, int) \
    ENTRY(25, OrtStatus *, SetInterOpNumThreads, OrtSessionOptions *, int) \
    ENTRY(29, OrtStatus *, RegisterCustomOpsLibrary, OrtSessionOptions *, const char *, void **) \
    ENTRY(31, OrtStatus *, SessionGetOutputCount, const OrtSession *, size_t *) \
    ENTRY(34, OrtStatus *, SessionGetOutputTypeInfo, const OrtSession *, size_t, OrtTypeInfo **) \
    ENTRY(37, OrtStatus *, SessionGetOutputName, const OrtSession *, size_t, OrtAllocator *, char **) \
    ENTRY(48, OrtStatus *, CreateTensorAsOrtValue, OrtAllocator *, const int64_t *, size_t, int, OrtValue **) \
    ENTRY(51, OrtStatus *, GetTensorMutableData, OrtValue *, void **) \
    ENTRY(56, OrtStatus *, GetOnnxTypeFromTypeInfo, const OrtTypeInfo *, int *) \
    ENTRY(60, OrtStatus *, GetTensorElementType, const OrtTensorInfo *, int *) \
    ENTRY(61, OrtStatus *, GetDimensionsCount, const OrtTensorInfo *, size_t *) \
    ENTRY(62, OrtStatus *, GetDimensions, const OrtTensorInfo *, int64_t *, size_t) \
    ENTRY(65, OrtStatus *, GetTensorTypeAndShape, const OrtValue *, OrtTensorInfo **) \
    ENTRY(67, OrtStatus *, GetValueType, const OrtValue *, int *) \
    ENTRY(76, OrtStatus *, AllocatorFree, OrtAllocator *, void *) \
    ENTRY(78, OrtStatus *, GetAllocatorWithDefaultOptions, OrtAllocator **) \
    ENTRY(80, OrtStatus *, GetValue, const OrtValue *, int, OrtAllocator *, OrtValue **) \
    ENTRY(81, OrtStatus *, GetValueCount, const OrtValue *, size_t *) \
    ENTRY(82, OrtStatus *, CreateValue, OrtValue *const *, size_t, int, OrtValue **) \
    ENTRY(93, void, ReleaseStatus, OrtStatus *) \
    ENTRY(95, void, ReleaseSession, OrtSession *) \
    ENTRY(96, void, ReleaseValue, OrtValue *) \
    ENTRY(98, void, ReleaseTypeInfo, OrtTypeInfo *) \
    ENTRY(99, void, ReleaseTensorTypeAndShapeInfo, OrtTensorInfo *) \
    ENTRY(100, void, ReleaseSessionOptions, OrtSessionOptions *) \
    ENTRY(127, OrtStatus *, GetStringTensorElementLength, const OrtValue *, size_t, size_t *) \
    ENTRY(128, OrtStatus *, GetStringTensorElement, const OrtValue *, size_t, size_t, void *) \
    ENTRY(130, OrtStatus *, AddSessionConfigEntry, OrtSessionOptions *, const char *, const char *) \
    ENTRY(192, OrtStatus *, HasValue, const OrtValue *, int *) \
    ENTRY(204, OrtStatus *, SessionOptionsAppendExecutionProvider_CUDA_V2, OrtSessionOptions *, const OrtCudaOptions *) \
    ENTRY(205, OrtStatus *, CreateCUDAProviderOptions, OrtCudaOptions **) \
    ENTRY(206, OrtStatus *, UpdateCUDAProviderOptions, OrtCudaOptions *, const char *const *, const char *const *, size_t) \
    ENTRY(208, void, ReleaseCUDAProviderOptions, OrtCudaOptions *) \
    ENTRY(252, OrtStatus *, GetResizedStringTensorElementBuffer, OrtValue *, size_t, size_t, char **)

// These are NULL in a release before 1.17, and before 1.24.
#define ORT_ENTRIES_17(ENTRY) \
    ENTRY(273, OrtStatus *, SetDeterministicCompute, OrtSessionOptions *, bool)
#define ORT_ENTRIES_24(ENTRY) \
    ENTRY(297, const char *, GetKeyValue, const OrtPairs *, const char *) \
    ENTRY(301, OrtStatus *, RegisterExecutionProviderLibrary, OrtEnv *, const char *, const char *) \
    ENTRY(303, OrtStatus *, GetEpDevices, const OrtEnv *, const OrtEpDevice *const **, size_t *) \
    ENTRY(304, OrtStatus *, SessionOptionsAppendExecutionProvider_V2, OrtSessionOptions *, OrtEnv *, const OrtEpDevice *const *, size_t, const char *const *, const char *const *, size_t) \
    ENTRY(307, int, HardwareDevice_Type, const OrtHardware *) \
    ENTRY(312, const char *, EpDevice_EpName, const OrtEpDevice *) \
    ENTRY(314, const OrtPairs *, EpDevice_EpMetadata, const OrtEpDevice *) \
    ENTRY(316, const OrtHardware *, EpDevice_Device, const OrtEpDevice *) \
    ENTRY(407, OrtStatus *, Session_GetEpGraphAssignmentInfo, const OrtSession *, const OrtAssignedGraph *const **, size_t *) \
    ENTRY(408, OrtStatus *, EpAssignedSubgraph_GetEpName, const OrtAssignedGraph *, const char **) \
    ENTRY(409, OrtStatus *, EpAssignedSubgraph_GetNodes, const OrtAssignedGraph *, const OrtAssignedNode *const **, size_t *) \
    ENTRY(412, OrtStatus *, EpAssignedNode_GetOperatorType, const OrtAssignedNode *, const char **)
// clang-format on

typedef struct {
#define ORT_MEMBER(slot, Result, name, ...) Result (*name)(__VA_ARGS__);
    ORT_ENTRIES(ORT_MEMBER)
    ORT_ENTRIES_17(ORT_MEMBER)
    ORT_ENTRIES_24(ORT_MEMBER)
} OrtApi;
