// The `cpu` backend: an optimizing ONNX runtime that shares no arithmetic with the oracle. It runs
// in a worker as CPU_ENGINE, or in the caller's process through these functions.
#pragma once

#include "backends/engine.h"

// Zero or NULL gives the default.
typedef struct {
    const char *isa; // the best that the machine has
    int threads;     // 1
    size_t memory;   // bytes for the tensors of a run; 4 GiB
    double work;     // steps in a run, each about one element or product; 1e12
} CpuOptions;

typedef struct Cpu Cpu;

MUST_CHECK Cpu *cpu_create(CpuOptions options, Error *error);
void cpu_destroy(Cpu *cpu);

void cpu_capabilities(Arena *arena, Capabilities *capabilities);

// Fills a zeroed reply, in the arena. A model beyond the options' limits is STATUS_UNSUPPORTED.
void cpu_serve(Cpu *cpu, Arena *arena, const Request *request, Reply *reply);
