// The functions of OpenVINO's C API that we call, declared here since the build has no header.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct OvCore OvCore;
typedef struct OvModel OvModel;
typedef struct OvCompiled OvCompiled;
typedef struct OvRequest OvRequest;
typedef struct OvTensor OvTensor;
typedef struct {
    const char *build, *description;
} OvVersion;
typedef struct {
    int64_t rank, *dims;
} OvShape;

// clang-format off
#define OV_ENTRIES(ENTRY) \
    ENTRY(const char *, get_last_err_msg, void) \
    ENTRY(void, free, const char *) \
    ENTRY(int, get_openvino_version, OvVersion *) \
    ENTRY(int, core_create, OvCore **) \
    ENTRY(int, core_get_property, const OvCore *, const char *, const char *, const char **) \
    ENTRY(int, core_read_model_from_memory_buffer, const OvCore *, const void *, size_t, const OvTensor *, OvModel **) \
    ENTRY(int, core_compile_model, const OvCore *, const OvModel *, const char *, size_t, OvCompiled **, ...) \
    ENTRY(int, compiled_model_create_infer_request, const OvCompiled *, OvRequest **) \
    ENTRY(int, infer_request_set_tensor, OvRequest *, const char *, const OvTensor *) \
    ENTRY(int, infer_request_infer, OvRequest *) \
    ENTRY(int, infer_request_get_output_tensor_by_index, const OvRequest *, size_t, OvTensor **) \
    ENTRY(int, tensor_create, int, OvShape, OvTensor **) \
    ENTRY(int, tensor_get_shape, const OvTensor *, OvShape *) \
    ENTRY(int, tensor_get_element_type, const OvTensor *, int *) \
    ENTRY(int, tensor_data, const OvTensor *, void **) \
    ENTRY(int, shape_free, OvShape *) \
    ENTRY(void, tensor_free, OvTensor *) \
    ENTRY(void, infer_request_free, OvRequest *) \
    ENTRY(void, compiled_model_free, OvCompiled *) \
    ENTRY(void, model_free, OvModel *)
// clang-format on

typedef struct {
#define OV_MEMBER(Result, name, ...) Result (*name)(__VA_ARGS__);
    OV_ENTRIES(OV_MEMBER)
} OvApi;
