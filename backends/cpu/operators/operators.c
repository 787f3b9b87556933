#include "backends/cpu/operators/operators.h"

#include <pthread.h>

#define FAMILY(name) extern const CpuOperator CPU_##name##_OPERATORS[];
#include "backends/cpu/cpu_families.h"
#undef FAMILY

static const CpuOperator *const FAMILIES[] = {
#define FAMILY(name) CPU_##name##_OPERATORS,
#include "backends/cpu/cpu_families.h"
};

static const CpuOperator *rows_by_schema[MAX_OPERATORS];

static void index_rows(void) {
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        for (const CpuOperator *row = FAMILIES[i]; row->op; row++) {
            const Schema *schema = schema_find(row->op, NEWEST_OPSET);
            if (schema)
                rows_by_schema[schema->op_index] = row;
        }
    }
}

static const CpuOperator *row_of_schema(const Schema *schema) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_rows);
    return rows_by_schema[schema->op_index];
}

const CpuOperator *cpu_operator_of(const Node *node) {
    if (node->schema)
        return row_of_schema(node->schema);
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        for (const CpuOperator *row = FAMILIES[i]; row->op; row++)
            if (string_equal(row->op, node->op))
                return row;
    return NULL;
}

Names cpu_operator_names(Arena *arena) {
    Names all = schema_operator_names(arena), names = {0};
    FOR_EACH (name, all)
        if (row_of_schema(schema_find(*name, NEWEST_OPSET)))
            LIST_PUSH(arena, names, *name);
    return names;
}
