// The kernel of each operator. A family is a file NAME.c with a table CPU_NAME_OPERATORS, whose
// last row is empty.
#pragma once

#include "backends/cpu/job.h"

// Of the nodes that the optimizer makes. A model cannot name them.
#define CPU_DOMAIN "harness.cpu"

static inline bool cpu_node_is_own(const Node *node) {
    return node->domain && string_equal(node->domain, CPU_DOMAIN);
}

const CpuOperator *cpu_operator_of(const Node *node); // NULL if there is none
Names cpu_operator_names(Arena *arena);
