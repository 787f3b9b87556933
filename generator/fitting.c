#include "generator/fitting.h"

#include "model/onnx_file.h"
#include "oracle/plain.h"
#include "support/clock.h"
#include "support/process.h"
#include "support/text.h"

enum { MOST_TRIES = 400, MOST_SECONDS = 20, LARGEST_EXTENT = 1 << 16, MOST_ELEMENTS = 1 << 24 };

bool inputs_misfit(const Evaluation *evaluation) {
    return evaluation->status == NODE_INVALID || evaluation->excuse == &RULE_INDEX_RANGE;
}

typedef LIST(int64_t) Lengths;

typedef struct {
    bool fits;
    size_t progress; // the nodes before the first that fails
    Lengths lengths; // those of that node's operands, the constant ones first
} Attempt;

typedef struct {
    Arena *arena, *scratch;
    const Profile *profile;
    int tries;
    double deadline;
} Search;

static void add_length(Arena *arena, Lengths *lengths, int64_t length) {
    FOR_EACH (known, *lengths)
        if (*known == length)
            return;
    if (length > 0 && length <= LARGEST_EXTENT)
        LIST_PUSH(arena, *lengths, length);
}

static bool has_failed(const Evaluation *evaluation, const Node *node) {
    const Allowed *result = evaluation_value(evaluation, node_output(node, 0));
    return *node_output(node, 0) &&
           (result->kind == VALUE_OTHER || allowed_open_rule(result) == &RULE_INDEX_RANGE);
}

static void note_operands(Arena *arena, const Evaluation *evaluation, const Node *node,
                          Lengths *lengths) {
    for (size_t k = node->inputs.count; k-- > 0;) {
        const Allowed *operand = evaluation_value(evaluation, node->inputs.items[k]);
        for (int axis = 0; axis < operand->shape.rank; axis++)
            add_length(arena, lengths,
                       operand->shape.dims[axis] > 1 ? operand->shape.dims[axis] : 0);
        bool is_shape = operand->type == TYPE_INT64 && operand->count <= MAX_RANK &&
                        allowed_has_elements(operand);
        for (size_t i = 0; is_shape && i < operand->count; i++)
            add_length(arena, lengths, (int64_t)LESSER(allowed_get(operand, i).nominal, INT32_MAX));
    }
}

static bool is_modest(Arena *arena, const InputOrder *order) {
    Extents extents =
        extents_choose(arena, order->model, order->given, order->shapes, order->variation);
    ValueInfos required = graph_required_inputs(arena, &order->model->graph);
    NameMap given = feeds_index(arena, order->given);
    FOR_EACH (input, required) {
        Shape shape = extents_shape(arena, extents, order->shapes, input);
        size_t count = 0;
        if (!name_map_get(&given, input->name) &&
            (!shape_checked_count(&shape, &count) || count > MOST_ELEMENTS))
            return false;
    }
    return true;
}

static Attempt attempt(Search *search, const InputOrder *order) {
    Attempt result = {0};
    Feeds feeds;
    Error ignored;
    arena_reset(search->scratch);
    if (search->tries++ >= MOST_TRIES || wall_seconds() > search->deadline || interrupted() ||
        !is_modest(search->scratch, order) ||
        !generate_inputs(search->scratch, order, &feeds, &ignored))
        return result;
    Profile hurried = *search->profile;
    hurried.budget.seconds = LESSER(hurried.budget.seconds, search->deadline - wall_seconds());
    const Evaluation *evaluation =
        evaluate_any(search->scratch, &hurried, order->model, feeds, false);
    result.fits = !inputs_misfit(evaluation) && !evaluation->exhausted;
    Nodes nodes = order->model->graph.nodes;
    while (result.progress < nodes.count && !has_failed(evaluation, &nodes.items[result.progress]))
        result.progress++;
    if (result.progress < nodes.count)
        note_operands(search->arena, evaluation, &nodes.items[result.progress], &result.lengths);
    return result;
}

// What the failing node holds, before the strides that may lie between; sums, as of a cache and
// what is added to it; and the usual sizes of images and of a single step.
static Lengths candidates(Arena *arena, const Attempt *best, Extents extents) {
    static const int64_t STRIDES[] = {1, 2, 4, 8, 16, 32},
                         USUAL[] = {224, 32, 64, 256, 1024, 16000, 3, 1};
    Lengths lengths = {0};
    for (size_t i = 0; i < COUNT_OF(STRIDES); i++) {
        FOR_EACH (length, best->lengths)
            add_length(arena, &lengths, *length * STRIDES[i]);
        for (size_t k = 0; !i && k < extents.count * extents.count; k++)
            add_length(arena, &lengths,
                       extents.items[k / extents.count].value +
                           extents.items[k % extents.count].value);
    }
    for (size_t i = 0; i < COUNT_OF(USUAL); i++)
        add_length(arena, &lengths, USUAL[i]);
    return lengths;
}

// A group is one extent by its index, or after those: all that are not the first of an input, and
// all that are spatial.
static bool is_in_group(Extents extents, const Extent *extent, size_t group) {
    return extent->free && (group < extents.count ? extent == &extents.items[group]
                                                  : extent->axis > (int)(group - extents.count));
}

static bool improve(Search *search, const InputOrder *original, InputOrder *order, Attempt *best) {
    Arena *arena = search->arena;
    Extents free =
        extents_choose(arena, order->model, order->given, original->shapes, order->variation);
    Lengths lengths = candidates(
        arena, best,
        extents_choose(arena, order->model, order->given, order->shapes, order->variation));
    for (size_t turn = 0; turn <= lengths.count * (free.count + 2); turn++) {
        InputOrder changed = *order;
        LIST_DETACH(arena, changed.shapes);
        changed.tame |= !turn;
        // Later extents come first, since the batch seldom matters.
        size_t group =
            turn ? (2 * free.count + 1 - (turn - 1) % (free.count + 2)) % (free.count + 2) : 0;
        FOR_EACH (extent, free)
            if (turn && is_in_group(free, extent, group))
                LIST_PUSH(arena, changed.shapes,
                          (ShapeChoice){extent->name,
                                        SHAPE(lengths.items[(turn - 1) / (free.count + 2)])});
        if (turn && changed.shapes.count == order->shapes.count)
            continue;
        Attempt next = attempt(search, &changed);
        if (next.fits || next.progress > best->progress) {
            *order = changed;
            *best = next;
            return true;
        }
    }
    return false;
}

bool fit_inputs(Arena *arena, const Profile *profile, InputOrder *order) {
    Search search = {.arena = arena,
                     .scratch = arena_create(MAX_CASE_BYTES),
                     .profile = profile,
                     .deadline = wall_seconds() + MOST_SECONDS};
    InputOrder fitted = *order;
    Attempt best = attempt(&search, order);
    while (!best.fits && improve(&search, order, &fitted, &best)) {
    }
    arena_destroy(search.scratch);
    *order = best.fits ? fitted : *order;
    return best.fits;
}

const char *describe_needed_shapes(Arena *arena, const InputOrder *order) {
    Extents extents =
        extents_choose(arena, order->model, order->given, order->shapes, order->variation);
    Names flags = {0};
    FOR_EACH (extent, extents) {
        const ValueType *type = value_infos_find(order->model->graph.inputs, extent->input)->type;
        bool has_symbol = type->symbols && type->symbols[extent->axis];
        const char *choice = has_symbol ? arena_format(arena, "%s=N", extent->name)
                                        : arena_format(arena, "%s=DIMS", extent->input);
        if (extent->free)
            names_add_once(arena, &flags,
                           arena_format(arena, "--shape %s",
                                        text_printable(arena, text_for_shell(arena, choice))));
    }
    return flags.count ? names_join(arena, flags, " ") : NULL;
}
