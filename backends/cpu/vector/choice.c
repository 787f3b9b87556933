// Picks the vector kernels for this machine.
#include "backends/cpu/vector/kernels.h"

const VectorKernels *cpu_vector_choice(size_t index) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512vnni") && index-- == 0)
        return &CPU_AVX512_KERNELS;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && index-- == 0)
        return &CPU_AVX2_KERNELS;
#endif
    return index == 0 ? &CPU_PORTABLE_KERNELS : NULL;
}

const VectorKernels *cpu_vector_kernels(const char *isa, Error *error) {
    const VectorKernels *kernels = NULL;
    for (size_t i = 0; (kernels = cpu_vector_choice(i)); i++)
        if (!isa || string_equal(isa, kernels->isa))
            return kernels;
    error_set(error, "this machine has no isa '%s'; its best is %s, and portable runs anywhere",
              isa, cpu_vector_choice(0)->isa);
    return NULL;
}

VectorOp cpu_vector_op_named(const char *name) {
#define QUOTED(op) #op,
    static const char *const NAMES[] = {BINARY_VECTOR_OPS(QUOTED) UNARY_VECTOR_OPS(QUOTED)};
    VectorOp op = 0;
    while (op < VECTOR_NONE && !string_equal(name, NAMES[op]))
        op++;
    return op;
}
