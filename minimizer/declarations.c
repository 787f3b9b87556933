#include "minimizer/declarations.h"

static const ValueType *loosely(Arena *arena, ElementType element, int rank) {
    Shape shape = {rank};
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = UNKNOWN_DIM;
    return type_of_tensor(arena, element, &shape);
}

static void correct(Arena *arena, ValueInfo *info, const Evaluation *evaluation,
                    const NameMap *observed) {
    const Allowed *value = evaluation_value(evaluation, info->name);
    const Value *seen = name_map_get(observed, info->name);
    if (value->kind != VALUE_OTHER) {
        if (!declaration_fits(info->type, value))
            info->type = allowed_type(arena, value);
    } else if (info->type && info->type->kind == VALUE_TENSOR && info->type->has_shape) {
        info->type = loosely(arena, info->type->element, info->type->shape.rank);
    } else if (seen && seen->kind == VALUE_TENSOR) {
        info->type = loosely(arena, seen->tensor->type, seen->tensor->shape.rank);
    }
}

void declarations_correct(Arena *arena, Graph *graph, const Evaluation *evaluation,
                          const NameMap *observed) {
    FOR_EACH (output, graph->outputs)
        correct(arena, output, evaluation, observed);
    FOR_EACH (annotation, graph->annotations)
        correct(arena, annotation, evaluation, observed);
}
