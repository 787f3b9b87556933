// Learns which kernels a backend lacks, by loading each kind of node alone, once. The answers do
// not depend on the order of the questions, so they leave generation repeatable.
#pragma once

#include "generator/generator.h"
#include "trial/target.h"

typedef struct {
    const Target *target;
    NameMap answers;
} KernelProbe;

// Narrows an aim to what the target says that it supports, and to the kernels that it has.
void kernel_probe_attach(Arena *arena, const Target *target, Aim *aim);
