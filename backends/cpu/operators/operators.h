// The kernel of each operator. A family is a file NAME.c with a table CPU_NAME_OPERATORS, whose
// last row is empty.
#pragma once

#include "backends/cpu/job.h"

// NULL if there is none. A fused node goes to the kernel of the operator whose schema it has.
const CpuOperator *cpu_operator_of(const Node *node);
Names cpu_operator_names(Arena *arena);
