// If and Loop. Where a condition may go either way, the results of both ways are allowed.
#include "model/onnx_file.h"
#include "oracle/arithmetic.h"
#include "oracle/operators/control/subgraphs.h"
#include "oracle/plain.h"

static const Rule *rule_of_choice(Cell choice) {
    return choice.open ? choice.rule : &RULE_ROUNDING;
}

static void run_if(Call *call) {
    Cell condition = call_only_cell(call, call->inputs[0], "the condition");
    const Graph *branches[] = {call_subgraph(call, "else_branch", 0),
                               call_subgraph(call, "then_branch", 0)};
    bool taken = condition.nominal != 0;
    const Allowed **results = call_body(call, branches[taken], NULL, 0), **others = NULL;
    if (cell_is_exact(condition)) {
        call_inspect_body(call, branches[!taken], NULL, 0);
        call->hands_on = !call->inputs[0]->unsteady;
    } else {
        others = call_body_tentatively(call, branches[!taken], NULL, 0);
        if (!others)
            call_doubt(call, rule_of_choice(condition));
    }
    for (size_t i = 0; i < call->output_count; i++)
        call_return(call, i,
                    others ? call_either(call, condition, results[i], others[i]) : results[i]);
}

// Places among the inputs, which are the same for the node and for its body.
enum { TRIPS, CONDITION, FIRST_CARRIED };

// Ranges widen as a loop goes on, so its condition may never become false for certain.
enum { MOST_EXTRA_TRIPS = 64 };

typedef struct {
    Call *call;
    const Graph *body;
    size_t carried_count, scan_count;
    Cell trips;
    bool heeds_condition;
    int64_t iteration;
    const Allowed **state; // the body's inputs for the next iteration
    AllowedList *scans;
    const Allowed **results; // the carried values at every exit so far, or NULL before the first
    Cell choice;             // a decision to go on that was not exact, if there was one
} Loop;

// Between iterations, models pass an optional for its element and an element for its optional.
static const Allowed *as_declared(Call *call, const Allowed *value, const ValueType *declared) {
    if (!declared || (declared->kind == VALUE_OPTIONAL) == (value->kind == VALUE_OPTIONAL))
        return value;
    if (declared->kind == VALUE_OPTIONAL)
        return call_optional_of(call, value);
    REQUIRE(call, value->items.count, "an empty optional is carried where a value is needed");
    return value->items.items[0];
}

static Cell loop_condition(const Loop *loop) {
    Cell condition = call_only_cell(loop->call, loop->state[CONDITION], "the condition");
    REQUIRE(loop->call, loop->state[CONDITION]->type == TYPE_BOOL, "the condition is not a bool");
    return condition;
}

static Cell loop_goes_on(const Loop *loop) {
    const Arithmetic *math = call_math(loop->call, TYPE_INT64);
    Cell in_time = cell_less(math, cell_exact((Number)loop->iteration), loop->trips);
    if (!loop->heeds_condition || cell_is(in_time, false))
        return in_time;
    Cell condition = loop_condition(loop);
    return cell_is(condition, false) ? condition : cell_min(math, in_time, condition);
}

// The iteration number is a scalar, unless the body declares a list of one.
static const Allowed *iteration_number(const Loop *loop) {
    const ValueType *declared = loop->body->inputs.items[TRIPS].type;
    bool listed = declared && declared->has_shape && declared->shape.rank == 1;
    return call_tensor_of(loop->call, TYPE_INT64, listed ? &SHAPE(1) : &SCALAR,
                          cell_exact((Number)loop->iteration));
}

// The body's inputs. A loop that heeds its condition enters the body only when that is true. One
// that does not may pass on either true or the value that it ignored.
static const Allowed **loop_arguments(const Loop *loop) {
    Call *call = loop->call;
    Cell condition = cell_exact(true);
    if (!loop->heeds_condition)
        condition = cell_union(loop_condition(loop), condition);
    const Allowed **arguments = SCRATCH(call, const Allowed *, loop->body->inputs.count);
    arguments[TRIPS] = iteration_number(loop);
    arguments[CONDITION] =
        call_tensor_of(call, TYPE_BOOL, &loop->state[CONDITION]->shape, condition);
    for (size_t i = FIRST_CARRIED; i < loop->body->inputs.count; i++)
        arguments[i] = as_declared(call, loop->state[i], loop->body->inputs.items[i].type);
    return arguments;
}

static void loop_advance(Loop *loop, const Allowed *const *outputs) {
    loop->state[CONDITION] = outputs[0];
    for (size_t i = 0; i < loop->carried_count; i++) {
        REQUIRE(loop->call, outputs[1 + i]->type == loop->state[FIRST_CARRIED + i]->type,
                "a carried value changes its type");
        loop->state[FIRST_CARRIED + i] = outputs[1 + i];
    }
    loop->iteration++;
}

// Notes that the loop may end here. The nominal exit gives the nominal results.
static void loop_add_exit(Loop *loop, Cell goes_on, bool nominal) {
    Call *call = loop->call;
    if (!cell_is_exact(goes_on) && !loop->choice.open)
        loop->choice = goes_on;
    const Allowed **earlier = loop->results;
    loop->results = SCRATCH(call, const Allowed *, loop->carried_count);
    for (size_t i = 0; i < loop->carried_count; i++) {
        const Allowed *value = as_declared(call, loop->state[FIRST_CARRIED + i],
                                           loop->body->outputs.items[1 + i].type);
        if (earlier)
            value = call_either(call, loop->choice, nominal ? value : earlier[i],
                                nominal ? earlier[i] : value);
        loop->results[i] = value;
    }
}

// Runs for as long as the nominal values say, and gives the decision that ended it.
static Cell loop_run_nominally(Loop *loop) {
    Call *call = loop->call;
    Repetition repetition = repetition_begin(call);
    for (;;) {
        Cell goes_on = loop_goes_on(loop);
        if (!cell_is(goes_on, true))
            loop_add_exit(loop, goes_on, goes_on.nominal == 0);
        if (goes_on.nominal == 0)
            return goes_on;
        repetition_next(call, &repetition);
        const Allowed **outputs =
            call_body(call, loop->body, loop_arguments(loop), loop->body->inputs.count);
        for (size_t i = 0; i < loop->scan_count; i++)
            LIST_PUSH(call->arena, loop->scans[i], outputs[1 + loop->carried_count + i]);
        loop_advance(loop, outputs);
    }
}

// Follows the iterations that a runtime may add. False if they come to no certain end.
static bool loop_run_further(Loop *loop, Cell goes_on) {
    Call *call = loop->call;
    for (int extra = 0; !cell_is(goes_on, false); extra++) {
        if (extra == MOST_EXTRA_TRIPS)
            return false;
        const Allowed **outputs =
            call_body_tentatively(call, loop->body, loop_arguments(loop), loop->body->inputs.count);
        if (!outputs)
            return false;
        loop_advance(loop, outputs);
        goes_on = loop_goes_on(loop);
        if (!cell_is(goes_on, true))
            loop_add_exit(loop, goes_on, false);
    }
    return true;
}

static Loop loop_begin(Call *call) {
    const Allowed *trips = call_input(call, TRIPS), *condition = call_input(call, CONDITION);
    if (!trips && !condition)
        call_past_limit(call, "with no trip count and no condition it never ends");
    Loop loop = {.call = call,
                 .body = call_subgraph(call, "body", 1),
                 .carried_count = call->input_count - FIRST_CARRIED,
                 .trips = trips ? call_only_cell(call, trips, "the trip count")
                                : cell_exact((Number)INT64_MAX),
                 .heeds_condition = condition,
                 .state = SCRATCH(call, const Allowed *, call->input_count)};
    REQUIRE(call,
            loop.body->inputs.count == call->input_count &&
                call->output_count >= loop.carried_count,
            "its body does not take and give %zu carried values", loop.carried_count);
    loop.scan_count = call->output_count - loop.carried_count;
    loop.scans = SCRATCH(call, AllowedList, loop.scan_count);
    for (size_t i = CONDITION; i < call->input_count; i++)
        loop.state[i] = call->inputs[i];
    if (!condition)
        loop.state[CONDITION] = call_tensor_of(call, TYPE_BOOL, &SCALAR, cell_exact(true));
    return loop;
}

// Whether the body's condition follows from nothing that changes from trip to trip.
static bool condition_is_fixed(const Loop *loop) {
    const Graph *body = loop->body;
    NameMap changing = {.arena = loop->call->arena};
    for (size_t i = 0; i < body->inputs.count; i++) {
        const char *name = body->inputs.items[i].name,
                   *next = i ? body->outputs.items[i - 1].name : "";
        FOR_EACH (node, body->nodes)
            if (node_is(node, "Identity") && string_equal(node_output(node, 0), next))
                next = node_input(node, 0);
        if (i != CONDITION && !string_equal(name, next))
            name_map_add(&changing, name);
    }
    FOR_EACH (node, body->nodes) {
        Names reads = node_reads(changing.arena, node);
        bool changes = !node->schema || node_draws(node) || node_is(node, "Dropout");
        FOR_EACH (attribute, node->attributes)
            changes |= attribute->kind == ATTRIBUTE_GRAPH;
        FOR_EACH (name, reads)
            changes |= name_map_get(&changing, *name) != NULL;
        for (size_t i = 0; changes && i < node->outputs.count; i++)
            name_map_add(&changing, node->outputs.items[i]);
    }
    return !name_map_get(&changing, body->outputs.items[0].name);
}

// Exporters give a while loop the greatest count, so that alone says nothing of its length.
static bool ends_only_by_count(const Loop *loop) {
    if (!loop->heeds_condition)
        return true;
    if (!cell_is(loop_condition(loop), true) || !condition_is_fixed(loop))
        return false;
    const Allowed *next =
        call_body(loop->call, loop->body, loop_arguments(loop), loop->body->inputs.count)[0];
    return cell_is(call_only_cell(loop->call, next, "the condition"), true);
}

static void run_loop(Call *call) {
    Loop loop = loop_begin(call);
    if (loop.trips.nominal > MAX_TRIPS && ends_only_by_count(&loop))
        call_past_limit(call, call_input(call, TRIPS)
                                  ? "it has more than the limit of 1,000,000,000 trips"
                                  : "its condition stays true, so it never ends");
    if (!loop_run_further(&loop, loop_run_nominally(&loop)))
        call_doubt(call, rule_of_choice(loop.choice));
    if (loop.iteration == 0)
        call_inspect_body(call, loop.body, loop_arguments(&loop), loop.body->inputs.count);
    for (size_t i = 0; i < loop.carried_count; i++)
        call_return(call, i, loop.results[i]);
    for (size_t i = 0; i < loop.scan_count; i++) {
        size_t output = loop.carried_count + i;
        const Allowed *scan =
            call_scan_output(call, loop.scans[i], 0, &loop.body->outputs.items[1 + output]);
        if (!cell_is_exact(loop.choice))
            scan = call_doubted(call, scan, rule_of_choice(loop.choice));
        call_return(call, output, scan);
    }
}

const Operator FLOW_OPERATORS[] = {
    {"If", run_if},
    {"Loop", run_loop},
    {0},
};
