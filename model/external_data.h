// Tensor data that a model keeps in files beside it.
#pragma once

#include "model/proto.h"

// Reads `size` bytes. The file must lie inside `folder`, once links are followed.
MUST_CHECK bool external_data_read(Arena *arena, const Onnx__TensorProto *proto, const char *folder,
                                   size_t size, void **data, Error *error);
