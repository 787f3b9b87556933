// Learns which kernels a backend lacks, by loading a node alone. It also runs the node, once the
// backend has shown that it may decline a model only then.
#pragma once

#include "generator/generator.h"
#include "guidance/gaps.h"

typedef struct {
    const Target *target;
    NameMap answers;
    bool remembers;
    Gaps *gaps;
} KernelProbe;

// Narrows an aim to what the target says that it supports, and to the kernels that it has. If it
// `remembers`, the first node of an operator and types answers for all. That is quicker, but makes
// a case depend on those that the same job made before it.
void kernel_probe_attach(Arena *arena, const Target *target, bool remembers, Gaps *gaps, Aim *aim);
