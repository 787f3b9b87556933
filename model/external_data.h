// Tensor data that a model keeps in files beside it.
#pragma once

#include "model/proto.h"

// Gives a tensor its `size` bytes. A large one is mapped if it is aligned, and remembers where it
// lies.
MUST_CHECK bool external_data_read(Arena *arena, const Onnx__TensorProto *proto,
                                   const DataPlace *place, size_t size, Tensor *tensor,
                                   Error *error);

// Where the data of the model at this path may lie.
DataPlace external_data_place(Arena *arena, const char *model_path);

// The file that still holds the tensor's elements, or NULL.
const TensorFile *tensor_file(const Tensor *tensor);

// Makes the message name the tensor's file, which lies below `folder`, in place of its elements.
void external_data_refer(Arena *arena, const TensorFile *file, const char *folder,
                         Onnx__TensorProto *proto);
