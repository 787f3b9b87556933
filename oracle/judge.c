#include "oracle/judge.h"

#include "model/describe.h"
#include "oracle/rounding.h"

bool cell_allows(Cell cell, const Tensor *actual, size_t index, bool zero_sign_counts) {
    if (actual->type == TYPE_STRING)
        return cell.open || bytes_equal(*cell.text, tensor_texts(actual)[index]);
    Number value = tensor_get(actual, index);
    if (isnan(value))
        return cell.nan;
    if (cell.ends_only)
        return value == cell.low || value == cell.high;
    if (value == 0 && zero_sign_counts && cell.signed_zero && cell_is_exact(cell) &&
        type_facts(actual->type)->has_negative_zero)
        return cell.low == 0 && !signbit(value) == !signbit(cell.nominal);
    return cell_spans(cell, value);
}

static void count_wrong(Mismatch *mismatch, size_t index) {
    mismatch->symptom = SYMPTOM_WRONG_VALUE;
    if (mismatch->wrong_count < SHOWN_ELEMENTS)
        mismatch->wrong[mismatch->wrong_count] = index;
    mismatch->wrong_count++;
}

Mismatch judge_value(const Allowed *allowed, const Value *actual) {
    Mismatch mismatch = {.allowed = allowed, .actual = actual};
    if (allowed->kind == VALUE_OTHER)
        return mismatch;
    if (allowed->kind != actual->kind || (actual->tensor && allowed->type != actual->tensor->type))
        mismatch.symptom = SYMPTOM_WRONG_TYPE;
    if (mismatch.symptom || allowed->doubt)
        return mismatch;
    if (allowed->items.count != actual->items.count ||
        (actual->tensor && !shape_equal(&allowed->shape, &actual->tensor->shape))) {
        mismatch.symptom = SYMPTOM_WRONG_SHAPE;
        return mismatch;
    }
    for (size_t i = 0; i < allowed->items.count && !mismatch.symptom; i++)
        mismatch = judge_value(allowed->items.items[i], &actual->items.items[i]);
    for (size_t i = 0; actual->tensor && i < allowed->count; i++) {
        Cell cell = allowed->if_finite && isfinite(tensor_get(actual->tensor, i))
                        ? allowed->if_finite[i]
                        : allowed_get(allowed, i);
        if (!cell_allows(cell, actual->tensor, i, allowed->zero_sign_counts))
            count_wrong(&mismatch, i);
    }
    return mismatch;
}

static bool elements_agree(const Tensor *expected, const Tensor *actual, size_t index,
                           Allowance tolerance) {
    if (expected->type == TYPE_STRING)
        return bytes_equal(tensor_texts(expected)[index], tensor_texts(actual)[index]);
    Number wanted = tensor_get(expected, index), got = tensor_get(actual, index);
    if (wanted == got || (isnan(wanted) && isnan(got)))
        return true;
    if (!type_is_float(expected->type) || !isfinite(wanted))
        return false;
    // bfloat16 is coarser than the usual tolerance, so it gets two steps, as in the ONNX runner.
    bool coarse = expected->type == TYPE_BFLOAT16 && tolerance.relative > 0;
    return fabsl(got - wanted) <=
           tolerance.absolute +
               fabsl(wanted) * (coarse ? fmax(tolerance.relative, 0x1p-6) : tolerance.relative);
}

static bool is_selected(const Rule *open_rule, Selection selection) {
    if (selection == OPEN_ELEMENTS)
        return open_rule && !open_rule->random;
    return selection == ALL_ELEMENTS || !open_rule;
}

static const Rule *open_rule_at(const Allowed *allowed, const Tensor *tensor, size_t index) {
    if (!allowed || allowed->doubt)
        return allowed ? allowed->doubt : NULL;
    if (allowed->opened)
        return allowed->opened;
    bool open = allowed->cells && allowed->count == tensor->count && allowed->cells[index].open;
    return open ? allowed->cells[index].rule : NULL;
}

Mismatch compare_values(const Value *expected, const Value *actual, Allowance tolerance,
                        const Allowed *allowed, Selection selection) {
    Mismatch mismatch = {.allowed = allowed, .actual = actual, .expected = expected};
    const Tensor *wanted = expected->tensor, *got = actual->tensor;
    if (expected->kind != actual->kind || (wanted && wanted->type != got->type)) {
        mismatch.symptom = SYMPTOM_WRONG_TYPE;
        return mismatch;
    }
    const Rule *doubt = allowed ? allowed->doubt : NULL;
    if (doubt && !is_selected(doubt, selection))
        return mismatch;
    if (expected->items.count != actual->items.count ||
        (wanted && !shape_equal(&wanted->shape, &got->shape))) {
        mismatch.symptom = is_selected(doubt, selection) ? SYMPTOM_WRONG_SHAPE : SYMPTOM_NONE;
        return mismatch;
    }
    for (size_t i = 0; i < expected->items.count && !mismatch.symptom; i++) {
        const Allowed *item =
            allowed && !doubt && i < allowed->items.count ? allowed->items.items[i] : allowed;
        mismatch = compare_values(&expected->items.items[i], &actual->items.items[i], tolerance,
                                  item, selection);
    }
    if (wanted && (type_set_has(COMPLEX_TYPES, wanted->type) || tensor_equal(wanted, got)))
        return mismatch;
    for (size_t i = 0; wanted && i < wanted->count; i++)
        if (!elements_agree(wanted, got, i, tolerance) &&
            is_selected(open_rule_at(allowed, wanted, i), selection))
            count_wrong(&mismatch, i);
    return mismatch;
}

Symptom values_differ_in_form(const Value *a, const Value *b) {
    if (a->kind != b->kind || (a->tensor && a->tensor->type != b->tensor->type))
        return SYMPTOM_WRONG_TYPE;
    if (a->items.count != b->items.count ||
        (a->tensor && !shape_equal(&a->tensor->shape, &b->tensor->shape)))
        return SYMPTOM_WRONG_SHAPE;
    Symptom symptom = SYMPTOM_NONE;
    for (size_t i = 0; i < a->items.count && !symptom; i++)
        symptom = values_differ_in_form(&a->items.items[i], &b->items.items[i]);
    return symptom;
}

const Rule *mismatch_rule(const Mismatch *mismatch) {
    const Allowed *allowed = mismatch->allowed;
    if (allowed->doubt)
        return allowed->doubt;
    if (mismatch->symptom != SYMPTOM_WRONG_VALUE || mismatch->wrong[0] >= allowed->count)
        return &RULE_DEFINITION;
    Cell cell = allowed_get(allowed, mismatch->wrong[0]);
    return cell.rule ? cell.rule : cell.low < cell.high ? &RULE_ROUNDING : &RULE_DEFINITION;
}

// The least value of the type that is not below `low`.
static Number first_in_range(ElementType type, Number low) {
    if (!type_is_float(type))
        return GREATER(low, type_facts(type)->lowest);
    Number rounded = round_to_float(type, low);
    if (rounded >= low)
        return rounded;
    return isinf(rounded) ? type_facts(type)->lowest
                          : round_to_float(type, rounded + spacing_at(type, low));
}

const char *describe_cell(Arena *arena, ElementType type, Cell cell) {
    if (cell.open && (cell.is_text || (cell.low == -INFINITY && cell.high == INFINITY)))
        return "anything";
    if (cell.is_text)
        return describe_text(arena, *cell.text);
    if (!cell_has_numbers(cell))
        return "nan";
    Number low = first_in_range(type, cell.low);
    Number high = type_is_float(type) ? -first_in_range(type, -cell.high) : cell.high;
    const char *nan = cell.nan ? " or nan" : "";
    if (low >= high)
        return arena_format(arena, "%s%s",
                            describe_number(arena, type, cell_is_exact(cell) ? cell.nominal : low),
                            nan);
    return arena_format(arena, "%s %s %s%s", describe_number(arena, type, low),
                        cell.ends_only ? "or" : "to", describe_number(arena, type, high), nan);
}
