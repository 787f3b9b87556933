// Scan, which runs its body along an axis, and in version 8 for each member of a batch in turn.
#include "oracle/operators/control/subgraphs.h"
#include "oracle/operators/tensor/moving.h"

#include <inttypes.h>

static const Rule SCAN_PADDING = {"scan-padding", BASIS_UNDEFINED,
                                  "a scan output is undefined past the length of its sequence"};

// Inputs and outputs both start with the states.
typedef struct {
    Call *call;
    const Graph *body;
    size_t state_count, input_count, output_count; // the last two leave the states out
    const int *axes;                               // of each scan input
    const int64_t *backward;                       // for each scan input
    Repetition repetition;
} Scan;

// An attribute with one entry for each scan input or output. Omitted, it is all zeros.
static const int64_t *per_tensor(Call *call, const char *name, size_t count) {
    if (!node_attribute(call->node, name))
        return SCRATCH(call, int64_t, count);
    Integers listed = node_ints(call->node, name);
    REQUIRE(call, listed.count == count, "'%s' has %zu entries, not %zu", name, listed.count,
            count);
    call_note_negatives(call, listed);
    return listed.items;
}

static const int64_t *directions(Call *call, const char *name, size_t count) {
    const int64_t *flags = per_tensor(call, name, count);
    for (size_t i = 0; i < count; i++)
        REQUIRE(call, flags[i] == 0 || flags[i] == 1, "'%s' is not all 0 and 1", name);
    return flags;
}

static Scan scan_begin(Call *call, size_t operand_count, const char *directions_name) {
    int64_t scanned = node_int(call->node, "num_scan_inputs");
    REQUIRE(call, scanned >= 1 && (uint64_t)scanned <= operand_count,
            "it has no %" PRId64 " inputs to scan", scanned);
    Scan scan = {.call = call,
                 .body = call_subgraph(call, "body", 0),
                 .state_count = operand_count - (size_t)scanned,
                 .input_count = (size_t)scanned,
                 .backward = directions(call, directions_name, (size_t)scanned),
                 .repetition = repetition_begin(call)};
    REQUIRE(call,
            scan.body->inputs.count == operand_count && call->output_count >= scan.state_count,
            "its body does not take and give %zu states", scan.state_count);
    scan.output_count = call->output_count - scan.state_count;
    return scan;
}

// Runs the body `length` times. The states among the operands are replaced by the final ones, and
// each scan output is given as its value in each iteration.
static AllowedList *scan_run(Scan *scan, const Allowed **operands, int64_t length) {
    Call *call = scan->call;
    size_t states = scan->state_count;
    AllowedList *rounds = SCRATCH(call, AllowedList, scan->output_count);
    const Allowed **arguments = SCRATCH(call, const Allowed *, states + scan->input_count);
    for (size_t i = 0; !length && i < states + scan->input_count; i++)
        call_check_declared_type(call, &scan->body->inputs.items[i], operands[i]->type);
    for (int64_t step = 0; step < length; step++) {
        repetition_next(call, &scan->repetition);
        for (size_t i = 0; i < states; i++)
            arguments[i] = operands[i];
        for (size_t i = 0; i < scan->input_count; i++)
            arguments[states + i] = call_entry(call, operands[states + i], scan->axes[i],
                                               scan->backward[i] ? length - 1 - step : step);
        const Allowed **outputs =
            call_body(call, scan->body, arguments, states + scan->input_count);
        for (size_t i = 0; i < states; i++) {
            REQUIRE(call,
                    outputs[i]->kind == VALUE_TENSOR && outputs[i]->type == operands[i]->type &&
                        shape_equal(&outputs[i]->shape, &operands[i]->shape),
                    "a state changes its type or shape");
            operands[i] = outputs[i];
        }
        for (size_t i = 0; i < scan->output_count; i++)
            LIST_PUSH(call->arena, rounds[i], outputs[states + i]);
    }
    return rounds;
}

static void reverse(AllowedList list) {
    for (size_t i = 0; i < list.count / 2; i++) {
        const Allowed *front = list.items[i];
        list.items[i] = list.items[list.count - 1 - i];
        list.items[list.count - 1 - i] = front;
    }
}

static void run_along_axes(Call *call) {
    Scan scan = scan_begin(call, call->input_count, "scan_input_directions");
    const int64_t *input_axes = per_tensor(call, "scan_input_axes", scan.input_count);
    const int64_t *output_axes = per_tensor(call, "scan_output_axes", scan.output_count);
    const int64_t *prepends = directions(call, "scan_output_directions", scan.output_count);
    int *axes = SCRATCH(call, int, scan.input_count);
    int64_t length = 0;
    for (size_t i = 0; i < scan.input_count; i++) {
        const Shape *shape = &call->inputs[scan.state_count + i]->shape;
        axes[i] = call_axis(call, input_axes[i], shape->rank);
        REQUIRE(call, i == 0 || shape->dims[axes[i]] == length, "the scan inputs differ in length");
        length = shape->dims[axes[i]];
    }
    scan.axes = axes;
    const Allowed **operands =
        arena_copy(call->arena, call->inputs, call->input_count * sizeof *call->inputs);
    AllowedList *rounds = scan_run(&scan, operands, length);
    for (size_t i = 0; i < scan.state_count; i++)
        call_return(call, i, operands[i]);
    for (size_t i = 0; i < scan.output_count; i++) {
        size_t output = scan.state_count + i;
        if (prepends[i])
            reverse(rounds[i]);
        call_return(
            call, output,
            call_scan_output(call, rounds[i], output_axes[i], &scan.body->outputs.items[output]));
    }
}

// The batch size and the greatest length, on which all operands must agree.
static Shape batch_extent(const Scan *scan, const Allowed *const *operands) {
    const Shape *first = &operands[scan->state_count]->shape;
    REQUIRE(scan->call, first->rank >= 2, "a scan input lacks a batch axis or a sequence axis");
    for (size_t i = 0; i < scan->state_count + scan->input_count; i++) {
        const Shape *shape = &operands[i]->shape;
        for (int axis = 0; axis < (i < scan->state_count ? 1 : 2); axis++)
            REQUIRE(scan->call, axis < shape->rank && shape->dims[axis] == first->dims[axis],
                    "the inputs differ in batch size or length");
    }
    return SHAPE(first->dims[0], first->dims[1]);
}

// One scan output for the whole batch. `rounds` has the values of each member in turn, and
// `lengths` is NULL if none is cut short.
static const Allowed *padded_output(Call *call, AllowedList rounds, const int64_t *lengths,
                                    const Shape *extent, const ValueInfo *declared) {
    const Allowed *packed = call_scan_output(call, rounds, 0, declared);
    Shape shape = *extent;
    for (int axis = 1; axis < packed->shape.rank; axis++)
        call_append_dim(call, &shape, packed->shape.dims[axis]);
    Allowed *padded = call_tensor(call, packed->type, &shape);
    size_t entry = shape_span(&shape, 2, shape.rank), member = shape_span(&shape, 1, shape.rank);
    for (size_t i = 0, next = 0; i < padded->count; i++) {
        bool reached = !lengths || (int64_t)(i % member / entry) < lengths[i / member];
        padded->cells[i] =
            reached ? packed->cells[next++] : cell_opened(&SCAN_PADDING, cell_blank(padded->type));
    }
    padded->doubt = packed->doubt;
    return padded;
}

static void run_in_batches(Call *call) {
    const Allowed *given_lengths = call->inputs[0], **batches = call->inputs + 1;
    size_t operand_count = call->input_count - 1;
    Scan scan = scan_begin(call, operand_count, "directions");
    scan.axes = SCRATCH(call, int, scan.input_count);
    Shape extent = batch_extent(&scan, batches);
    REQUIRE(call, !given_lengths || shape_equal(&given_lengths->shape, &SHAPE(extent.dims[0])),
            "sequence_lens is not one length for each member of the batch");
    const int64_t *lengths = given_lengths ? call_integers(call, given_lengths).items : NULL;
    AllowedList *gathered = SCRATCH(call, AllowedList, call->output_count);
    const Allowed **operands = SCRATCH(call, const Allowed *, operand_count);
    for (int64_t member = 0; member < extent.dims[0]; member++) {
        repetition_next(call, &scan.repetition);
        int64_t length = lengths ? lengths[member] : extent.dims[1];
        REQUIRE(call, length >= 0 && length <= extent.dims[1], "a length is out of range");
        if (length == 0 && scan.output_count)
            call_excuse(call, &RULE_NO_ITERATIONS);
        for (size_t i = 0; i < operand_count; i++)
            operands[i] = call_entry(call, batches[i], 0, member);
        const AllowedList *rounds = scan_run(&scan, operands, length);
        for (size_t i = 0; i < scan.state_count; i++)
            LIST_PUSH(call->arena, gathered[i], operands[i]);
        for (size_t i = 0; i < scan.output_count; i++)
            FOR_EACH (value, rounds[i])
                LIST_PUSH(call->arena, gathered[scan.state_count + i], *value);
    }
    for (size_t i = 0; i < scan.state_count; i++)
        call_return(call, i, extent.dims[0] ? call_stacked(call, gathered[i], 0) : batches[i]);
    for (size_t i = scan.state_count; i < call->output_count; i++)
        call_return(
            call, i,
            padded_output(call, gathered[i], lengths, &extent, &scan.body->outputs.items[i]));
}

static void run_scan(Call *call) {
    if (call->version < 9)
        run_in_batches(call);
    else
        run_along_axes(call);
}

const Operator SCAN_OPERATORS[] = {
    {"Scan", run_scan},
    {0},
};
