// Copies of large tensors in another order, on all threads.
#pragma once

#include "backends/cpu/job.h"

// As cpu_copy_strided, from the first element.
void cpu_permute(Threads *threads, Tensor *to, const Shape *shape, const Tensor *from,
                 Strides strides);

// From [count, rows, columns] to [count, columns, rows].
void cpu_transpose_planes(Threads *threads, Tensor *to, const Tensor *from, size_t count,
                          size_t rows, size_t columns);

// to[j * to_stride + i] = from[i * from_stride + j]
void cpu_transpose_words(Word *to, size_t to_stride, const Word *from, size_t from_stride,
                         size_t rows, size_t columns);
