// Learns which kernels a backend lacks, by loading each kind of node alone, once. The answers do
// not depend on the order of the questions, so they leave generation repeatable.
#pragma once

#include "campaign/target.h"
#include "generator/generator.h"

typedef struct {
    const Target *target;
    NameMap answers;
} KernelProbe;

// Narrows an aim to what the target says that it supports, and to the kernels that it has.
void kernel_probe_attach(Arena *arena, const Target *target, Aim *aim);
