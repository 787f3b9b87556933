// Operators on sequences and optionals.
#include "oracle/operators/control/subgraphs.h"

static const Rule POSITION_IN_LIST = {
    "position-in-list", BASIS_SILENT,
    "a position must be a scalar, yet an official test gives a list of one", .permits_error = true};
static const Rule EMPTY_PART = {"split-to-sequence-empty-part", BASIS_SILENT,
                                "one sentence allows a part of length 0, and another forbids it",
                                .permits_error = true};
static const Rule NO_PARTS = {"split-to-sequence-no-parts", BASIS_SILENT,
                              "an empty axis may be split into no part or into one",
                              .permits_error = true};
static const Rule NAMELESS_INPUT = {
    "input-named-as-empty", BASIS_SILENT,
    "the official type inference takes an empty name for an input that is present",
    .permits_error = true};

static Allowed *output_sequence(Call *call, size_t index, ElementType type) {
    Allowed *sequence = call_container(call, VALUE_SEQUENCE, type);
    call_return(call, index, sequence);
    return sequence;
}

static void append_items(Call *call, Allowed *sequence, const Allowed *source, size_t from,
                         size_t to) {
    call_spend(call, to - from);
    for (size_t i = from; i < to; i++)
        LIST_PUSH(call->arena, sequence->items, source->items.items[i]);
}

// The place that a position names among `places`, or the last one if it is omitted or names none.
static size_t place_of(Call *call, const Allowed *position, size_t places) {
    Number count = (Number)call->inputs[0]->items.count, last = (Number)places - 1, place = last;
    if (position) {
        place = call_scalar(call, position);
        place += place < 0 ? count : 0;
        if (position->shape.rank)
            call_excuse(call, &POSITION_IN_LIST);
    }
    if (place >= 0 && place <= last)
        return (size_t)place;
    call_doubt(call, &RULE_INDEX_RANGE);
    return places ? places - 1 : 0;
}

static void run_sequence_empty(Call *call) {
    bool typed = node_attribute(call->node, "dtype");
    output_sequence(call, 0, typed ? call_type_attribute(call, "dtype", 0) : TYPE_FLOAT32);
}

static void run_sequence_construct(Call *call) {
    Allowed *sequence = output_sequence(call, 0, call->inputs[0]->type);
    for (size_t i = 0; i < call->input_count; i++)
        LIST_PUSH(call->arena, sequence->items, call->inputs[i]);
}

static void run_sequence_length(Call *call) {
    Cell length = cell_exact((Number)call->inputs[0]->items.count);
    call_set_output(call, 0, call_tensor_of(call, TYPE_INT64, &SCALAR, length));
}

static void run_sequence_at(Call *call) {
    const Allowed *sequence = call->inputs[0];
    size_t place = place_of(call, call->inputs[1], sequence->items.count);
    call_set_output(call, 0,
                    sequence->items.count ? sequence->items.items[place]
                                          : call_tensor(call, sequence->type, &SHAPE(0)));
}

static void run_sequence_insert(Call *call) {
    const Allowed *source = call->inputs[0], *tensor = call->inputs[1];
    REQUIRE(call, tensor->type == source->type, "a sequence of %s cannot hold %s",
            type_name(source->type), type_name(tensor->type));
    size_t place = place_of(call, call_input(call, 2), source->items.count + 1);
    Allowed *sequence = output_sequence(call, 0, source->type);
    append_items(call, sequence, source, 0, place);
    LIST_PUSH(call->arena, sequence->items, tensor);
    append_items(call, sequence, source, place, source->items.count);
}

static void run_sequence_erase(Call *call) {
    const Allowed *source = call->inputs[0];
    size_t count = source->items.count, place = place_of(call, call_input(call, 1), count);
    Allowed *sequence = output_sequence(call, 0, source->type);
    append_items(call, sequence, source, 0, place);
    append_items(call, sequence, source, LESSER(place + 1, count), count);
}

static void run_sequence_map(Call *call) {
    const Graph *body = call_subgraph(call, "body", 0);
    size_t length = call->inputs[0]->items.count;
    for (size_t i = 0; i < call->input_count; i++)
        REQUIRE(call,
                call->inputs[i]->kind == VALUE_TENSOR || call->inputs[i]->items.count == length,
                "the sequences differ in length");
    Allowed **results = SCRATCH(call, Allowed *, call->output_count);
    for (size_t i = 0; !length && i < call->output_count; i++)
        output_sequence(call, i, call_declared_type(call, &body->outputs.items[i]));
    const Allowed **arguments = SCRATCH(call, const Allowed *, call->input_count);
    Repetition repetition = repetition_begin(call);
    for (size_t sample = 0; sample < length; sample++) {
        repetition_next(call, &repetition);
        for (size_t i = 0; i < call->input_count; i++) {
            const Allowed *input = call->inputs[i];
            arguments[i] = input->kind == VALUE_TENSOR ? input : input->items.items[sample];
        }
        const Allowed **outputs = call_body(call, body, arguments, call->input_count);
        for (size_t i = 0; i < call->output_count; i++) {
            if (sample == 0)
                results[i] = output_sequence(call, i, outputs[i]->type);
            REQUIRE(call, outputs[i]->kind == VALUE_TENSOR && outputs[i]->type == results[i]->type,
                    "an output of its body is not always a tensor of one type");
            LIST_PUSH(call->arena, results[i]->items, outputs[i]);
        }
    }
}

static void split_by_lengths(Call *call, Allowed *sequence, int axis, Integers lengths) {
    const Allowed *x = call->inputs[0];
    int64_t start = 0, total = x->shape.dims[axis];
    FOR_EACH (length, lengths) {
        REQUIRE(call, *length >= 0 && *length <= total - start, "a part does not fit in the axis");
        if (*length == 0)
            call_excuse(call, &EMPTY_PART);
        LIST_PUSH(call->arena, sequence->items, call_part(call, x, axis, start, *length));
        start += *length;
    }
    REQUIRE(call, start == total, "the parts do not fill the axis");
}

static void split_evenly(Call *call, Allowed *sequence, int axis, int64_t length, bool keep_axis) {
    const Allowed *x = call->inputs[0];
    REQUIRE(call, length > 0, "the length of a part is not positive");
    Repetition repetition = repetition_begin(call);
    for (int64_t start = 0, total = x->shape.dims[axis]; start < total; start += length) {
        repetition_next(call, &repetition);
        length = LESSER(length, total - start);
        LIST_PUSH(call->arena, sequence->items,
                  keep_axis ? call_part(call, x, axis, start, length)
                            : call_entry(call, x, axis, start));
    }
}

static void run_split_to_sequence(Call *call) {
    const Allowed *x = call->inputs[0], *split = call_input(call, 1);
    int axis = call_axis(call, node_int(call->node, "axis"), x->shape.rank);
    REQUIRE(call, !split || split->shape.rank <= 1, "split is neither a scalar nor a list");
    Allowed *sequence = output_sequence(call, 0, x->type);
    bool keep_axis = node_int(call->node, "keepdims");
    if (!split && call->input_count > 1 && !keep_axis)
        call_excuse(call, &NAMELESS_INPUT);
    if (!split)
        split_evenly(call, sequence, axis, 1, keep_axis);
    else if (split->shape.rank == 0)
        split_evenly(call, sequence, axis, call_integers(call, split).items[0], true);
    else
        split_by_lengths(call, sequence, axis, call_integers(call, split));
    if (!sequence->items.count)
        call_doubt(call, &NO_PARTS);
}

static void run_concat_from_sequence(Call *call) {
    const Allowed *sequence = call->inputs[0];
    AllowedList tensors = {sequence->items.items, sequence->items.count};
    int64_t axis = node_int(call->node, "axis"), new_axis = node_int(call->node, "new_axis");
    REQUIRE(call, tensors.count, "an empty sequence has no rank");
    REQUIRE(call, new_axis == 0 || new_axis == 1, "new_axis is neither 0 nor 1");
    Attribute along = {"axis", ATTRIBUTE_INT, .integer = axis};
    call_set_output(call, 0,
                    new_axis ? call_stacked(call, tensors, axis)
                             : call_operator(call, "Concat", tensors, (Attributes){&along, 1}));
}

static void run_optional(Call *call) {
    if (call_input(call, 0)) {
        call_set_output(call, 0, call_optional_of(call, call->inputs[0]));
        return;
    }
    if (call->input_count)
        call_excuse(call, &NAMELESS_INPUT);
    const Attribute *attribute = node_attribute(call->node, "type");
    const ValueType *type = attribute ? attribute->type : NULL;
    if (type && type->kind == VALUE_SEQUENCE)
        type = type->item;
    REQUIRE(call, type && type->kind == VALUE_TENSOR && type->element,
            "it has neither an input nor the type of a tensor or a sequence of tensors");
    call_set_output(call, 0, call_container(call, VALUE_OPTIONAL, type->element));
}

static void run_optional_has_element(Call *call) {
    const Allowed *x = call_input(call, 0);
    bool present = x && (x->kind != VALUE_OPTIONAL || x->items.count);
    call_set_output(call, 0, call_tensor_of(call, TYPE_BOOL, &SCALAR, cell_exact(present)));
}

static void run_optional_get_element(Call *call) {
    const Allowed *x = call->inputs[0];
    // An empty optional does not tell a tensor from a sequence, so no nominal value can stand in.
    REQUIRE(call, x->kind != VALUE_OPTIONAL || x->items.count, "the optional is empty");
    call_set_output(call, 0, x->kind == VALUE_OPTIONAL ? x->items.items[0] : x);
}

const Operator CONTAINERS_OPERATORS[] = {
    {"SequenceEmpty", run_sequence_empty},
    {"SequenceConstruct", run_sequence_construct},
    {"SequenceLength", run_sequence_length},
    {"SequenceAt", run_sequence_at},
    {"SequenceInsert", run_sequence_insert},
    {"SequenceErase", run_sequence_erase},
    {"SequenceMap", run_sequence_map},
    {"SplitToSequence", run_split_to_sequence},
    {"ConcatFromSequence", run_concat_from_sequence},
    {"Optional", run_optional},
    {"OptionalHasElement", run_optional_has_element},
    {"OptionalGetElement", run_optional_get_element},
    {0},
};
