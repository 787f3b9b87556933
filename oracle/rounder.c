#include "oracle/rounder.h"

#include "model/feeds.h"
#include "oracle/bulk/numbers.h"
#include "support/text.h"

#include <glib.h>
#include <string.h>
#include <xxhash.h>

static const Rule RULE_NO_SCALE = {"no-scale", BASIS_SILENT,
                                   "no scale suits a tensor whose range is not finite and normal"};

// A loud twin crosses the steps that a tool's rounding may just cross, and counts for less.
#define LOUDNESS 3.0
#define LOUD_WEIGHT 0.35

#define QUANTIZED_TYPES (TYPES(FLOAT32) | TYPES(FLOAT16))

// Their results lie in the range of their first operand, so they may keep its scale.
static const char KEEPING_SCALE[] =
    "AveragePool Clip Flatten Gather GatherElements MaxPool Pad Relu "
    "Reshape Resize Slice Split Squeeze TopK Transpose Unsqueeze";

// The step of their third operand, a bias, is the product of those of the first two.
static const char WITH_BIAS[] =
    "BatchNormalization Conv ConvTranspose Gemm InstanceNormalization LayerNormalization";

typedef enum {
    NEAREST,   // on a grid through zero, so equal values stay equal and small ones vanish
    SOME_ONLY, // a tool may leave any tensor wide, for some of its readers or for all
    LOUD,
    SCATTERED, // by as much, in either direction
    WAY_COUNT
} Way;

// What the survey knows of a tensor that may be quantized.
typedef struct {
    double low, high, least_step;
    bool unfit; // an element is not finite, or is open
    ElementType type;
} Range;

struct Rounder {
    Arena *arena;
    const Narrowing *narrowing;
    NameMap operands; // by operator: the indices of those that are quantized, or "" for all
    NameMap ranges;
    NameMap computed; // the values that are no weights
    int twin;
    bool applies, lacks_scale;
    uint64_t shapes;
};

Rounder *rounder_create(Arena *arena, const Narrowing *narrowing, const Model *model) {
    Rounder rounder = {.arena = arena,
                       .narrowing = narrowing,
                       .operands.arena = arena,
                       .ranges.arena = arena,
                       .computed.arena = arena};
    FOR_EACH (text, narrowing->operators) {
        size_t length = strcspn(*text, " ");
        name_map_set(&rounder.operands, arena_copy(arena, *text, length),
                     *text + length + strspn(*text + length, " "));
    }
    ValueInfos inputs = graph_required_inputs(arena, &model->graph);
    FOR_EACH (input, inputs)
        name_map_add(&rounder.computed, input->name);
    return CLONE(arena, &rounder);
}

static Way way_of(const Rounder *rounder) { return (Way)((rounder->twin - 1) % WAY_COUNT); }
static bool quantizes(const Rounder *rounder) { return rounder->narrowing->type == TYPE_INT8; }

double rounder_begin(Rounder *rounder, int twin) {
    rounder->twin = twin;
    rounder->shapes = 0;
    return twin && way_of(rounder) == LOUD ? LOUD_WEIGHT : 1;
}

// From -1 to 1.
static double draw(const void *key, size_t size, uint64_t seed) {
    return (double)(int64_t)XXH3_64bits_withSeed(key, size, seed) * 0x1p-63;
}

static uint64_t seed_for(const Rounder *rounder, const char *name) {
    return XXH3_64bits_withSeed(name, strlen(name), (uint64_t)rounder->twin);
}

// A weight has 127 steps on each side of zero. Any other tensor has 255 over its range.
static double step_of(const Rounder *rounder, const char *name, const Range *range) {
    return fmax(range->least_step, name_map_get(&rounder->computed, name)
                                       ? (range->high - range->low) / 255
                                       : fmax(range->high, -range->low) / 127);
}

static bool has_scale(const Range *range, double step) {
    return !range->unfit &&
           (step == 0 || step >= ldexp(1, type_facts(range->type)->least_exponent));
}

static Range *survey_value(Rounder *rounder, const char *name, const Allowed *value) {
    if (!value || !value->concrete || !type_set_has(QUANTIZED_TYPES, value->type))
        return NULL;
    Range *range = name_map_get(&rounder->ranges, name);
    if (!range)
        name_map_set(&rounder->ranges, name, range = NEW(rounder->arena, Range));
    range->type = value->type;
    range->unfit |= value->opened || value->doubt;
    double numbers[BLOCK];
    for (size_t start = 0; start < value->count; start += BLOCK) {
        size_t count = LESSER(value->count - start, BLOCK);
        numbers_load(value->concrete, start, count, numbers);
        for (size_t i = 0; i < count; i++) {
            range->unfit |= !isfinite(numbers[i]);
            range->low = LESSER(range->low, numbers[i]);
            range->high = GREATER(range->high, numbers[i]);
        }
    }
    range->unfit |= range->high - range->low > type_facts(value->type)->largest;
    rounder->applies = true;
    rounder->lacks_scale |= !has_scale(range, step_of(rounder, name, range));
    return range;
}

// Quantizers go into subgraphs. Functions, and the parts of an operator, are closed to them.
static bool is_in_graph(const Call *call) {
    const Scope *scope = call->scope;
    while (scope->outer)
        scope = scope->outer;
    return scope == &call->evaluation->scope;
}

static void survey_node(Rounder *rounder, const Call *call) {
    const Node *node = call->node;
    const char *operands = name_map_get(&rounder->operands, node_type(node));
    for (size_t i = 0; i < call->output_count && !node_is(node, "Constant"); i++)
        name_map_add(&rounder->computed, node_output(node, i));
    for (size_t i = 0; operands && i < call->input_count; i++)
        if (!*operands || word_is_among(arena_format(call->arena, "%zu", i), operands))
            survey_value(rounder, node_input(node, i), call->inputs[i]);
    for (size_t i = 0; operands && rounder->narrowing->calibrates && i < call->output_count; i++) {
        const Range *source = name_map_get(&rounder->ranges, node_input(node, 0));
        Range *range = call_wants_output(call, i)
                           ? survey_value(rounder, node_output(node, i), call->outputs[i])
                           : NULL;
        if (range && source && word_is_among(node->op, KEEPING_SCALE))
            range->least_step = step_of(rounder, node_input(node, 0), source);
        // Integer kernels of Softmax have a fixed range, from 0 to 1.
        if (range && node_is(node, "Softmax"))
            range->least_step = 1.0 / 255;
    }
}

void watch_results(Rounder *rounder, const Call *call) {
    for (size_t i = 0; i < call->output_count; i++) {
        const Allowed *result = call->outputs[i];
        if (!result || !call_wants_output(call, i))
            continue;
        rounder->shapes =
            XXH3_64bits_withSeed(result->shape.dims, sizeof(int64_t) * (size_t)result->shape.rank,
                                 rounder->shapes + result->items.count);
        rounder->applies |= !quantizes(rounder) && result->type == TYPE_FLOAT32;
    }
    if (!rounder->twin && is_in_graph(call))
        survey_node(rounder, call);
}

static void quantize_block(const Rounder *rounder, uint64_t seed, double step, size_t count,
                           double *numbers) {
    Way way = way_of(rounder);
    double reach = way == LOUD ? LOUDNESS * step / 2 : step / 2;
    step *= rounder->twin > 1 ? 1 + draw("step", 4, seed) / 4 : 1;
    for (size_t i = 0; i < count; i++)
        numbers[i] = way < LOUD ? step * rint(numbers[i] / step)
                     : numbers[i] == 0
                         ? 0
                         : numbers[i] + reach * draw(&numbers[i], sizeof(double), seed);
}

// What the type holds stays as it is. A constant that it cannot hold may be clamped to its range.
static void narrow_block(const Rounder *rounder, bool clamps, size_t count, double *numbers) {
    ElementType type = rounder->narrowing->type;
    const TypeFacts *facts = type_facts(type);
    double unit = ldexp(1, -facts->precision), normal = ldexp(1, facts->least_exponent);
    double loudness = way_of(rounder) == LOUD ? LOUDNESS : way_of(rounder) == SCATTERED;
    double held[BLOCK];
    numbers_round(type, count, numbers, held);
    for (size_t i = 0; i < count; i++) {
        double size = fabs(numbers[i]);
        if (held[i] == numbers[i] || isnan(size))
            continue;
        if (loudness > 0)
            size = fabs(size + loudness * unit * fmax(size, normal) *
                                   draw(&size, sizeof size, (uint64_t)rounder->twin));
        size = clamps ? CLAMP(size, 2 * unit * normal, (double)facts->largest) : size;
        numbers[i] = copysign(size, numbers[i]);
    }
    numbers_round(type, count, numbers, numbers);
}

static bool is_rounded(const Rounder *rounder, const char *name, const char *reader,
                       const Allowed *value) {
    return rounder->twin && value && value->concrete &&
           (quantizes(rounder)
                ? type_set_has(QUANTIZED_TYPES, value->type) && name_map_get(&rounder->ranges, name)
                : value->type == TYPE_FLOAT32) &&
           (way_of(rounder) != SOME_ONLY ||
            draw(reader, strlen(reader), seed_for(rounder, name)) < 0);
}

static const Allowed *round_into(const Rounder *rounder, const char *name, const Allowed *value,
                                 Allowed *copy, const Tensor *tensor) {
    const Range *range = name_map_get(&rounder->ranges, name);
    double step = range ? step_of(rounder, name, range) : 0, numbers[BLOCK];
    uint64_t seed = seed_for(rounder, name);
    bool clamps = rounder->twin > 1 ? seed & 1 : !name_map_get(&rounder->computed, name);
    *copy = *value;
    if (range && !has_scale(range, step))
        copy->opened = &RULE_NO_SCALE;
    if (range && (step == 0 || !has_scale(range, step)))
        return copy;
    copy->concrete = tensor;
    for (size_t start = 0; start < value->count; start += BLOCK) {
        size_t count = LESSER(value->count - start, BLOCK);
        numbers_load(value->concrete, start, count, numbers);
        if (range)
            quantize_block(rounder, seed, step, count, numbers);
        else
            narrow_block(rounder, clamps, count, numbers);
        numbers_round(value->type, count, numbers, numbers);
        numbers_store((Tensor *)tensor, start, count, numbers);
    }
    return copy;
}

// Calibration on nothing but zeros leaves a scale free, and with it the step of a bias.
static bool has_bias_without_scale(const Rounder *rounder, const Call *call) {
    const char *name = node_input(call->node, 0);
    const Range *range = name_map_get(&rounder->ranges, name);
    return rounder->narrowing->calibrates && range && range->low == range->high &&
           call_input(call, 2) && word_is_among(call->node->op, WITH_BIAS) && is_in_graph(call);
}

void round_operands(Rounder *rounder, Call *call) {
    if (rounder->twin && has_bias_without_scale(rounder, call)) {
        Allowed *bias = CLONE(call->arena, call->inputs[2]);
        bias->opened = &RULE_NO_SCALE;
        call->inputs[2] = bias;
    }
    for (size_t i = 0; i < call->input_count; i++) {
        const Allowed *value = call->inputs[i];
        const char *name = node_input(call->node, i);
        rounder->applies |= !quantizes(rounder) && value && value->type == TYPE_FLOAT32;
        if (!is_rounded(rounder, name, node_output(call->node, 0), value) ||
            (quantizes(rounder) && !is_in_graph(call)))
            continue;
        Allowed *copy = call_concrete(call, value->type, &value->shape, NULL);
        call->inputs[i] = round_into(rounder, name, value, copy, copy->concrete);
    }
}

const Allowed *round_output(Rounder *rounder, Arena *arena, const char *name,
                            const Allowed *value) {
    rounder->applies |= !quantizes(rounder) && value->type == TYPE_FLOAT32;
    if (!is_rounded(rounder, name, "", value))
        return value;
    return round_into(rounder, name, value, NEW(arena, Allowed),
                      tensor_create(arena, value->type, &value->shape));
}

bool rounder_applies(const Rounder *rounder) { return rounder->applies; }
bool rounder_lacks_scale(const Rounder *rounder) { return rounder->lacks_scale; }
uint64_t rounder_shapes(const Rounder *rounder) { return rounder->shapes; }
