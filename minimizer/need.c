#include "minimizer/need.h"

#include <string.h>

// A phrase is `before`, the detail, and `after`.
static const struct {
    const char *name, *before, *after;
} KINDS[NEED_KIND_COUNT] = {
    [NEED_MANY_MODELS] = {"many-models", "the process has run many other models"},
    [NEED_EARLIER_MODELS] = {"earlier-models", "the process then runs another model"},
    [NEED_INFERRED_SHAPE] = {"inferred-shape", "the shape inferred for ", " is wrong"},
    [NEED_OPTION] = {"option", "the session has "},
    [NEED_FIRST_RUN] = {"first-run", "the session has run on other inputs before"},
    [NEED_UNRELATED_NODE] = {"unrelated-node", "the graph has an unrelated node"},
    [NEED_PAIRED_OMISSIONS] = {"paired-omissions", "one node omits an output and another an input"},
    [NEED_SECOND_RESULT] = {"second-result", "both results of a node are used"},
    [NEED_INPUT_DEFAULT] = {"input-default", "an initializer is also an input"},
    [NEED_RETURNS_INPUT] = {"returns-input", "a subgraph returns its own input"},
    [NEED_RETURNS_TWICE] = {"returns-twice", "a subgraph returns one value twice"},
    [NEED_LEFT_OUT] = {"left-out", "", " is left out"},
    [NEED_BODY] = {"subgraph", "the graph has a subgraph"},
    [NEED_STORAGE] = {"storage", "a tensor is stored in ", " form"},
    [NEED_QUANTIZED_TYPE] = {"quantized-type", "the quantized type is "},
    [NEED_PER_AXIS] = {"per-axis", "quantization is per axis or per block"},
    [NEED_OUTPUT_TYPE] = {"output-dtype", "output_dtype is set"},
    [NEED_EMPTY_NAME] = {"empty-name", "the last ", " is omitted by an empty name"},
    [NEED_EMPTY_TENSOR] = {"empty-tensor", "a tensor is empty"},
    [NEED_NEGATIVE_SCALE] = {"negative-scale", "a scale is negative or zero"},
    [NEED_TYPE] = {"type", "a type is "},
    [NEED_SPECIAL_VALUE] = {"special-value", "a value is "},
    [NEED_SECOND_CONSUMER] = {"second-consumer", "a value has a second consumer"},
    [NEED_FUNCTION] = {"function", "it is inside a local function"},
    [NEED_ATTRIBUTE] = {"attribute", "", " is set"},
    [NEED_COEFFICIENT] = {"coefficient", "", " is set"},
    [NEED_VECTOR] = {"vector-operand", "a factor has rank 1"},
    [NEED_EXPANDING_OPERAND] = {"expanding-operand",
                                "an operand broadcasts the data to a larger shape"},
    [NEED_VARIABLE_OPERAND] = {"variable-operand", "a scalar operand of ", " is no constant"},
    [NEED_EXPONENT] = {"exponent", "an exponent is neither 2 nor 3"},
    [NEED_LOW_RANK] = {"low-rank", "the data has rank "},
    [NEED_ACTIVATIONS] = {"activations", "the quantized data is no constant"},
    [NEED_FED_WEIGHT] = {"fed-weight", "", " is no constant"},
    [NEED_OMITTED_OUTPUT] = {"omitted-output", "an output is omitted"},
    [NEED_EMPTY_RESULT] = {"empty-result", "the result should be empty"},
    [NEED_GEOMETRY] = {"geometry", "", " is set"},
    [NEED_NEGATIVE_AXIS] = {"negative-axis", "an axis is negative"},
    [NEED_DYNAMIC_SHAPE] = {"dynamic-shape", "an extent is symbolic"},
    [NEED_SIZE] = {"size", "an extent reaches "},
    [NEED_NEGATIVE_INPUTS] = {"negative-inputs", "the inputs are negative"},
    [NEED_OLD_OPSET] = {"old-opset", "the opset is below "},
};

static bool comes_before(const Need *a, const Need *b) {
    return a->kind != b->kind         ? a->kind < b->kind
           : a->oddness != b->oddness ? a->oddness > b->oddness
                                      : strcmp(a->detail, b->detail) < 0;
}

void needs_add(Arena *arena, Needs *needs, Need need) {
    need.op = need.op ? need.op : "";
    need.detail = need.detail ? need.detail : "";
    FOR_EACH (other, *needs)
        if (other->kind == need.kind && string_equal(other->detail, need.detail))
            return;
    size_t place = needs->count;
    LIST_PUSH(arena, *needs, need);
    for (; place && comes_before(&need, &needs->items[place - 1]); place--)
        needs->items[place] = needs->items[place - 1];
    needs->items[place] = need;
}

bool needs_have(Needs needs, NeedKind kind) {
    FOR_EACH (need, needs)
        if (need->kind == kind)
            return true;
    return false;
}

Needs needs_of_sequence(Arena *arena, bool many) {
    Needs needs = {0};
    needs_add(arena, &needs, (Need){many ? NEED_MANY_MODELS : NEED_EARLIER_MODELS, UNUSUAL});
    return needs;
}

const char *need_kind_name(NeedKind kind) { return KINDS[kind].name; }

Names needs_names(Arena *arena, Needs needs) {
    Names names = {0};
    FOR_EACH (need, needs)
        LIST_PUSH(arena, names,
                  arena_format(arena, "%s%s%s", KINDS[need->kind].name, *need->detail ? ":" : "",
                               need->detail));
    return names;
}

const char *need_phrase(Arena *arena, const Need *need) {
    const char *after = KINDS[need->kind].after, *value = strchr(need->detail, '=');
    if (value)
        return arena_format(arena, "%.*s is %s", (int)(value - need->detail), need->detail,
                            value + 1);
    return arena_format(arena, "%s%s%s", KINDS[need->kind].before, need->detail,
                        after ? after : "");
}
