#include "backends/python/adapters.h"

extern const EmbeddedFile OPENCV_FILES[], TRACT_FILES[], MNN_FILES[], TINYGRAD_FILES[], TVM_FILES[],
    IREE_FILES[];

#define FILES(array) .source = &(array)[0], .knowledge = &(array)[1]

const Adapter ADAPTERS[] = {
    {.name = "opencv", .packages = "onnx opencv-python-headless", FILES(OPENCV_FILES)},
    {.name = "tract", .packages = "onnx tract", FILES(TRACT_FILES)},
    {.name = "mnn", .packages = "onnx MNN", FILES(MNN_FILES)},
    {.name = "tinygrad", .packages = "onnx tinygrad pillow", FILES(TINYGRAD_FILES)},
    {.name = "tvm", .packages = "onnx apache-tvm", FILES(TVM_FILES)},
    {.name = "iree", .packages = "onnx iree-base-compiler iree-base-runtime", FILES(IREE_FILES)},
    {0},
};

const Adapter *adapter_named(const char *name) {
    for (const Adapter *adapter = ADAPTERS; adapter->name; adapter++)
        if (string_equal(adapter->name, name))
            return adapter;
    return NULL;
}
