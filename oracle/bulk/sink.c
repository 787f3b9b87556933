#include "oracle/bulk/sink.h"

#include "oracle/judge.h"
#include "oracle/rounding.h"

#include <glib.h>
#include <string.h>
#include <xxhash.h>

// An error that a radius explains is still too large to count as checked beyond this share of the
// tensor's largest value.
#define TELLING_ERROR 0.02

// The backend's result for an output, if this is the node that is being screened.
static const Value *screened(const Call *call, size_t index) {
    const Plain *plain = call->evaluation->plain;
    if (!plain->screening || call->evaluation->depth > 1 || !call_wants_output(call, index))
        return NULL;
    return name_map_get(plain->screening->values, node_output(call->node, index));
}

Sink call_sink(Call *call, size_t index, ElementType type, const Shape *shape) {
    const Value *actual = screened(call, index);
    Sink sink = {call};
    if (actual && actual->tensor && actual->tensor->type == type &&
        shape_equal(&actual->tensor->shape, shape))
        sink.actual = actual->tensor;
    else if (actual)
        call->evaluation->plain->screening->suspect = true;
    sink.result = call_concrete(call, type, shape, sink.actual);
    sink.tensor = (Tensor *)sink.result->concrete;
    call_set_output(call, index, sink.result);
    return sink;
}

// Adds the last rounding, where it changes the value.
VECTORIZED static void add_rounding(ElementType type, size_t count, const double *values,
                                    const double *rounded, const double *radii,
                                    double *restrict reach) {
    static const double ZEROS[BLOCK];
    const TypeFacts *facts = type_facts(type);
    bool real = type_is_float(type), exact = type == TYPE_FLOAT64;
    double unit = real ? ldexp(1, (facts->bits >= 32) - facts->precision) : 0;
    double least = real ? ldexp(1, facts->least_exponent + 1 - facts->precision) : 0;
    radii = radii ? radii : ZEROS;
    for (size_t i = 0; i < count; i++) {
        // A double cannot show that a float64 result was rounded, but short ones were not.
        double held = exact ? (float)values[i] : rounded[i], size = fabs(values[i]);
        double radius = radii[i] + (held != values[i] ? unit * size + least : 0);
        reach[i] = size <= DBL_MAX && radius <= DBL_MAX ? radius : 0;
    }
}

VECTORIZED static bool has_nan(size_t count, const double *values) {
    int64_t found = 0;
    for (size_t i = 0; i < count; i++)
        found |= isnan(values[i]);
    return found;
}

VECTORIZED static void screen_block(const Sink *sink, size_t start, size_t count,
                                    const double *values, const double *rounded,
                                    const double *reach) {
    Screening *screening = sink->call->evaluation->plain->screening;
    double actual[BLOCK], telling = 1;
    double flushed = type_is_float(sink->tensor->type) ? 4 * FLT_MIN : 0;
    flushed = sink->tensor->type == TYPE_FLOAT64 ? DBL_MIN : flushed;
    numbers_load(sink->actual, start, count, actual);
    for (size_t i = 0; i < count; i += 16)
        if (isfinite(values[i]))
            screening->largest = GREATER(screening->largest, fabs(values[i]));
    if (type_is_float(sink->tensor->type))
        telling = TELLING_ERROR * screening->largest + flushed;
    int64_t strays = 0, loose = 0;
    for (size_t i = 0; i < count; i++) {
        double error = fabs(actual[i] - values[i]);
        int64_t same = (actual[i] == rounded[i]) | (isnan(actual[i]) & isnan(values[i]));
        strays |= !same & !(error <= reach[i] + flushed);
        loose |= !same & (error > telling + TELLING_ERROR * fabs(values[i]));
    }
    screening->suspect |= strays || loose;
}

VECTORIZED static void disturb_block(const Sink *sink, size_t count, const double *values,
                                     const double *reach, double *restrict disturbed) {
    Plain *plain = sink->call->evaluation->plain;
    ElementType type = sink->tensor->type;
    const double *draws = plain_draws(plain);
    double loudness = type_is_float(type) ? plain->manner.loudness : 1;
    double most = plain->manner.saturates ? (double)type_facts(type)->largest : INFINITY;
    for (size_t i = 0; i < count; i++) {
        double value = reach[i] > 0 ? values[i] + loudness * draws[i] * reach[i] : values[i];
        disturbed[i] = fabs(value) > most && fabs(value) <= DBL_MAX ? copysign(most, value) : value;
    }
    numbers_round(type, count, disturbed, disturbed);
}

void sink_put(const Sink *sink, size_t start, size_t count, const double *values,
              const double *radii) {
    ElementType type = sink->tensor->type;
    bool disturbs = sink->call->evaluation->plain->manner.loudness > 0;
    double rounded[BLOCK], reach[BLOCK];
    call_poll(sink->call);
    for (size_t done = 0; done < count; done += BLOCK) {
        size_t length = LESSER(count - done, BLOCK);
        // What an operator makes of NaN is often open, and bulk kernels do not tell where.
        if (has_nan(length, values + done))
            sink->result->opened = &RULE_NAN_ORDER;
        numbers_round(type, length, values + done, rounded);
        if (disturbs || sink->actual)
            add_rounding(type, length, values + done, rounded, radii ? radii + done : NULL, reach);
        if (sink->actual) {
            screen_block(sink, start + done, length, values + done, rounded, reach);
            continue;
        }
        if (disturbs)
            disturb_block(sink, length, values + done, reach, rounded);
        numbers_store(sink->tensor, start + done, length, rounded);
    }
}

// A runtime may keep a narrow float wider. No twin can, so it goes to the next value that it holds.
static Number held_end(ElementType type, Number end) {
    Number held = round_to_type(type, end);
    if (isinf(held) && isfinite(end))
        return copysignl(type_facts(type)->largest, end);
    return held == 0 && end != 0 ? copysignl(spacing_at(type, 0), end) : held;
}

static Number a_step_from(ElementType type, Number value, Number direction) {
    Number step = copysignl(spacing_at(type, value), direction);
    return fabsl(value + step) <= type_facts(type)->largest ? value + step : value - step;
}

// A member of the set or, for a loud twin, a value that much further from the nominal one. That is
// at least a step of a narrow float, or nothing would show what keeping it wider does.
static Number member_of(Plain *plain, ElementType type, Cell cell) {
    if (plain->manner.departure == DEPARTS_TO_NAN)
        return cell.nan && type_facts(type)->has_nan ? NAN : cell.nominal;
    if (cell.open || plain->manner.loudness == 0 || cell_is_exact(cell) || !cell_has_numbers(cell))
        return cell.nominal;
    if (plain->manner.saturates && isinf(cell.nominal) && isfinite(cell.low) != isfinite(cell.high))
        return held_end(type, isfinite(cell.low) ? cell.low : cell.high);
    // A quotient by a subnormal has no finite end, since the divisor may also be flushed.
    if (plain->manner.saturates && isinf(cell.nominal) && cell.low < cell.high && !cell.ends_only)
        return copysignl(type_facts(type)->largest, cell.nominal);
    if (plain->manner.departure == DEPARTS_TO_FINITE)
        return cell.nominal;
    double draw = *plain_draws(plain);
    Number end = draw < 0 ? cell.low : cell.high;
    if (cell.nan && plain_toss(plain))
        return type_facts(type)->has_nan ? NAN : cell.nominal;
    // What follows from an integer, such as a label, need not lie between what follows from its
    // ends.
    if (!type_is_float(type))
        return cell.high - cell.low > 1 && !cell.ends_only && plain_toss(plain) && plain_toss(plain)
                   ? cell.low + 1 + floorl(fabs(draw) * (cell.high - cell.low - 1))
                   : end;
    if (cell.ends_only || !isfinite(end) || !isfinite(cell.nominal))
        return held_end(type, end);
    // Where the text has two readings, a runtime is at an end, and that may be close to a pole.
    if (cell.rule && cell.rule->basis == BASIS_SILENT && plain_toss(plain) && plain_toss(plain))
        return held_end(type, end);
    // Terms that cancel give exactly zero, which no draw would hit.
    if (cell_spans(cell, 0) && !plain->manner.uniform && plain_toss(plain) && plain_toss(plain))
        return 0;
    Number moved = cell.nominal + plain->manner.loudness * fabs(draw) * (end - cell.nominal),
           held = held_end(type, moved);
    if (held != cell.nominal || moved == held || plain->manner.loudness <= 1 ||
        type_facts(type)->bits >= 32)
        return held;
    return a_step_from(type, held, moved - held);
}

// The range of a normal value reaches ten deviations, and a uniform one of this share has one.
#define NORMAL_SHARE 0.17

static Number drawn(const Sink *sink, Cell cell, size_t index) {
    const Node *node = sink->call->node;
    const char *name = node_output(node, 0);
    uint64_t bits = XXH3_64bits_withSeed(name, strlen(name), index);
    if (!cell_is_finite(cell) || node_is(node, "Multinomial"))
        return cell.nominal;
    if (cell.ends_only)
        return bits & 1 ? cell.low : cell.high;
    Number share = g_str_has_prefix(node->op, "RandomNormal") ? NORMAL_SHARE : 1;
    return round_to_type(sink->tensor->type,
                         (cell.low + cell.high) / 2 +
                             share * (cell.high - cell.low) * ((int64_t)bits * 0x1p-64L));
}

static void screen_cells(const Sink *sink, size_t start, const Allowed *part) {
    Screening *screening = sink->call->evaluation->plain->screening;
    for (size_t i = 0; type_is_float(part->type) && i < part->count; i++) {
        Number size = fabsl(allowed_get(part, i).nominal);
        screening->largest =
            isfinite(size) ? GREATER(screening->largest, (double)size) : screening->largest;
    }
    Number telling = type_is_float(part->type) ? TELLING_ERROR * screening->largest : 1;
    for (size_t i = 0; i < part->count && !screening->suspect; i++) {
        Cell cell = allowed_get(part, i);
        screening->suspect = !cell_allows(cell, sink->actual, start + i, part->zero_sign_counts) ||
                             (!cell.open && !cell.is_text &&
                              fabsl(tensor_get(sink->actual, start + i) - cell.nominal) > telling);
    }
}

void sink_put_cells(const Sink *sink, size_t start, const Allowed *part) {
    Plain *plain = sink->call->evaluation->plain;
    bool draws = node_draws(sink->call->node);
    if (sink->actual) {
        screen_cells(sink, start, part);
        return;
    }
    for (size_t i = 0; i < part->count; i++) {
        Cell cell = allowed_get(part, i);
        if (cell.open) {
            sink->result->opened = cell.rule;
            call_note_rule(sink->call, cell.rule);
        }
        plain->near_overflow |=
            !part->math->integer && cell.nominal * cell.nominal > part->math->largest;
        sink->result->rounded |= !cell.is_text && !cell_is_exact(cell);
        if (plain->manner.loudness > 0 && type_facts(part->type)->has_negative_zero &&
            cell_is(cell, 0) && !cell.signed_zero)
            cell.nominal = plain_toss(plain) ? -0.0L : 0;
        if (part->type == TYPE_STRING) {
            tensor_texts(sink->tensor)[start + i] = cell.is_text ? *cell.text : bytes_of_string("");
            continue;
        }
        Number member = draws ? drawn(sink, cell, start + i) : member_of(plain, part->type, cell);
        plain->overflowed |= !isinf(member) != !isinf(cell.nominal) && !isnan(member);
        tensor_set(sink->tensor, start + i, member);
    }
}

static const Allowed *settled_container(Call *call, const Allowed *value) {
    Allowed *settled = CLONE(call->arena, value);
    LIST_DETACH(call->arena, settled->items);
    FOR_EACH (item, settled->items) {
        *item = call_settled(call, call->output_count, *item);
        settled->opened = settled->opened ? settled->opened : (*item)->opened;
    }
    return settled;
}

const Allowed *call_settled(Call *call, size_t index, const Allowed *value) {
    if (value->cells) {
        Sink sink = call_sink(call, index, value->type, &value->shape);
        sink.result->doubt = value->doubt;
        sink_put_cells(&sink, 0, value);
        for (size_t i = 0; i < call->input_count; i++)
            sink.result->reads_rounded |=
                call->inputs[i] && (call->inputs[i]->rounded || call->inputs[i]->reads_rounded);
        return sink.result;
    }
    value = value->items.count ? settled_container(call, value) : value;
    const Value *actual = screened(call, index);
    // A sink has screened what it took. The rest was only moved, so it must be the same.
    if (actual &&
        (!actual->tensor || !value->concrete || actual->tensor->data != value->concrete->data)) {
        Value own = allowed_nominal(call->arena, value);
        call->evaluation->plain->screening->suspect |= !value_equal(&own, actual);
    }
    return value;
}

const Allowed *call_as_read(Call *call, const Allowed *value) {
    Plain *plain = call->evaluation->plain;
    if (!value || !value->rounded || !value->concrete || plain->manner.loudness <= 1 ||
        plain->manner.least_bulk != SIZE_MAX || !type_is_float(value->type) ||
        type_facts(value->type)->bits >= 32 || plain_toss(plain))
        return value;
    Allowed *seen = call_concrete(call, value->type, &value->shape, NULL);
    for (size_t i = 0; i < value->count; i++) {
        Number held = tensor_get(value->concrete, i);
        tensor_set((Tensor *)seen->concrete, i,
                   isfinite(held) && held != 0 ? a_step_from(value->type, held, *plain_draws(plain))
                                               : held);
    }
    seen->rounded = true;
    seen->opened = value->opened;
    seen->doubt = value->doubt;
    return seen;
}
