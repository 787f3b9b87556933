// The PTX instructions that CUDA C++ has no word for. The emulator has its own of each, in
// emulator/instructions.h. Compute 75 makes up those that it lacks from smaller ones.
#pragma once

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#define ARCHITECTURE 75
#else
#define ARCHITECTURE 80
#endif

DEVICE float from_float16(uint16_t code) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(code));
    return value;
}

DEVICE uint16_t to_float16(float value) {
    uint16_t code;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(code) : "f"(value));
    return code;
}

DEVICE uint16_t to_bfloat16(float value) {
#if ARCHITECTURE >= 80
    uint16_t code;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(code) : "f"(value));
    return code;
#else
    uint32_t bits = __float_as_uint(value);
    return isnan(value) ? 0x7fff : (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
#endif
}

DEVICE char *shared_memory(void) {
    extern __shared__ __align__(128) char dynamic_shared[];
    return dynamic_shared;
}

DEVICE uint32_t shared_address(const char *place) {
    return (uint32_t)__cvta_generic_to_shared(place);
}

// Starts to copy a chunk to shared memory. If it is not `wanted`, it writes zeros and reads
// nothing.
DEVICE void copy_chunk(char *target, const char *source, bool wanted) {
#if ARCHITECTURE >= 80
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;"
                 :
                 : "r"(shared_address(target)), "l"(__cvta_generic_to_global(source)),
                   "r"(wanted ? CHUNK_BYTES : 0)
                 : "memory");
#else
    *(uint4 *)target = wanted ? __ldg((const uint4 *)source) : make_uint4(0, 0, 0, 0);
#endif
}

// Closes a group of this thread's copies.
DEVICE void commit_copies(void) {
#if ARCHITECTURE >= 80
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for all groups but the last few.
#if ARCHITECTURE >= 80
#define await_copies(left) asm volatile("cp.async.wait_group %0;" ::"n"(left) : "memory")
#else
#define await_copies(left) ((void)0)
#endif

// Four matrices of 8 rows by one chunk. Each lane names a row, and gets a word of each matrix.
DEVICE void load_matrices(uint32_t words[4], const char *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(shared_address(row))
                 : "memory");
}

#define FOUR_SUMS(kind, field) \
    kind(sums[0].field), kind(sums[1].field), kind(sums[2].field), kind(sums[3].field)
#define WHOLE_MMA(shape_and_types, kind, field)                                     \
    asm volatile("mma.sync.aligned." shape_and_types                                \
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
                 : FOUR_SUMS(kind, field)                                           \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

// A warp adds the product of 16 rows and 8 columns, each two chunks deep, to its sums.
DEVICE void multiply_fragments(Factors factors, Bits32 sums[4], const uint32_t a[4],
                               const uint32_t b[2]) {
#if ARCHITECTURE >= 80
    if (factors == FACTORS_FLOAT16)
        WHOLE_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f", real);
    else if (factors == FACTORS_BFLOAT16)
        WHOLE_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", real);
    else
        WHOLE_MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r", whole);
#else
    UNROLLED
    for (int chunk = 0; chunk < 2; chunk++) {
        if (factors == FACTORS_FLOAT16)
            asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
                         " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                         : FOUR_SUMS("+f", real)
                         : "r"(a[2 * chunk]), "r"(a[2 * chunk + 1]), "r"(b[chunk]));
        UNROLLED
        for (int half = 0; half < 2 && factors == FACTORS_INT8; half++)
            asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32"
                         " {%0, %1}, {%2}, {%3}, {%0, %1};"
                         : "+r"(sums[2 * half].whole), "+r"(sums[2 * half + 1].whole)
                         : "r"(a[2 * chunk + half]), "r"(b[chunk]));
    }
#endif
}
