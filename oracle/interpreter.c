#include "oracle/interpreter.h"

#include "model/novelty.h"
#include "oracle/bulk/bulk.h"
#include "oracle/domains/definition.h"
#include "oracle/folded_scale.h"
#include "oracle/rounder.h"
#include "oracle/scalar_inputs.h"

#include <pthread.h>

enum { DEEPEST_CALL = 64 };

// The build lists the families; see oracle/meson.build.
#define FAMILY(name) extern const Operator name##_OPERATORS[];
#include "oracle/families.h"
#undef FAMILY

static const Operator *operators[MAX_OPERATORS];

static void index_operators(void) {
#define FAMILY(name) name##_OPERATORS,
    static const Operator *const FAMILIES[] = {
#include "oracle/families.h"
    };
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        for (const Operator *row = FAMILIES[i]; row->op; row++)
            operators[schema_find(row->op, NEWEST_OPSET)->op_index] = row;
}

static const Operator *operator_for(const Schema *schema) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static const Operator BY_DEFINITION = {.kernel = run_definition};
    if (definition_of(schema))
        return &BY_DEFINITION;
    pthread_once(&once, index_operators);
    return schema ? operators[schema->op_index] : NULL;
}

static const Allowed UNKNOWN = {VALUE_OTHER};

static TypeSet admitted_types(const TypeConstraint *constraint, const Allowed *value) {
    if (value->key_type)
        return value->kind != VALUE_MAP         ? 0
               : value->key_type == TYPE_STRING ? constraint->string_maps
                                                : constraint->int64_maps;
    if (value->kind != VALUE_OPTIONAL)
        return value->kind == VALUE_TENSOR ? constraint->tensors : constraint->sequences;
    return constraint->optional_tensors | constraint->optional_sequences;
}

static void bind_types(Call *call) {
    const Schema *schema = call->node->schema;
    for (size_t i = 0; i < call->input_count; i++) {
        const Allowed *input = call->inputs[i];
        const Parameter *parameter = schema_input(schema, i);
        REQUIRE(call, input || parameter->arity == ARITY_OPTIONAL, "input '%s' is missing",
                parameter->name);
        if (!input)
            continue;
        REQUIRE(call,
                type_set_has(admitted_types(&schema->constraints[parameter->constraint], input),
                             input->type),
                "input '%s' cannot be %s%s", parameter->name,
                input->kind == VALUE_TENSOR ? "" : "a container of ", type_name(input->type));
        ElementType *bound = &call->types[parameter->constraint];
        REQUIRE(call, !*bound || *bound == input->type || !parameter->homogeneous,
                "input '%s' is %s, where %s is needed", parameter->name, type_name(input->type),
                type_name(*bound));
        *bound = input->type;
    }
}

// Notes the first annotation of a graph that its values in the scope belie.
static void check_annotations(Call *call, const Graph *graph, const Scope *scope) {
    FOR_EACH (annotation, graph->annotations) {
        const Allowed *value = scope_find(scope, annotation->name);
        if (!call->evaluation->stale && value && declaration_is_false(annotation->type, value))
            call->evaluation->stale = annotation;
    }
}

const Allowed **call_graph(Call *call, const Graph *graph, const Allowed *const *inputs,
                           size_t input_count) {
    REQUIRE(call, input_count == graph->inputs.count, "its subgraph takes %zu inputs, not %zu",
            graph->inputs.count, input_count);
    Scope scope = {{.arena = call->arena}, call->scope, call->scope->function, call->scope->caller};
    for (size_t i = 0; i < input_count; i++)
        name_map_set(&scope.values, graph->inputs.items[i].name, inputs[i]);
    evaluate_graph(call->evaluation, &scope, graph);
    check_annotations(call, graph, &scope);
    const Allowed **outputs = SCRATCH(call, const Allowed *, graph->outputs.count);
    for (size_t i = 0; i < graph->outputs.count; i++) {
        outputs[i] = scope_find(&scope, graph->outputs.items[i].name);
        if (!outputs[i] || outputs[i]->kind == VALUE_OTHER)
            call_beyond(call, "an output of its subgraph is unknown");
        if (outputs[i]->doubt)
            call_doubt(call, outputs[i]->doubt);
    }
    return outputs;
}

static void call_function(Call *call, const Function *function) {
    Scope scope = {{.arena = call->arena}, .function = function, .caller = call->node};
    const Graph *body = &function->body;
    REQUIRE(call,
            call->input_count <= body->inputs.count && call->output_count <= body->outputs.count,
            "too many inputs or outputs");
    for (size_t i = 0; i < call->input_count; i++)
        name_map_set(&scope.values, body->inputs.items[i].name, call->inputs[i]);
    evaluate_graph(call->evaluation, &scope, body);
    check_annotations(call, body, &scope);
    call->hands_on = true;
    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i] = scope_find(&scope, body->outputs.items[i].name);
}

static void read_rounded(Call *call) {
    const Plain *plain = call->evaluation->plain;
    if (plain && plain->manner.rounder)
        round_operands(plain->manner.rounder, call);
}

static void dispatch(Call *call) {
    const Node *node = call->node;
    const Model *model = call->evaluation->model;
    const Function *function = model ? model_function(model, node) : NULL;
    if (call->evaluation->depth > DEEPEST_CALL)
        call_beyond(call, "functions and subgraphs nest more than %d deep", DEEPEST_CALL);
    call_spend(call, 1);
    if (function) {
        read_rounded(call);
        call_function(call, function);
        return;
    }
    call->row = operator_for(node->schema);
    if (!call->row)
        call_beyond(call, "the oracle does not have this operator");
    // Before opset 7 many operators broadcast by attributes, which the kernels do not read.
    if (!node->schema->owner &&
        node->schema != schema_find(node->op, GREATER(node->schema->version, OLDEST_OPSET)))
        call_beyond(call, "version %d is older than opset %d", node->schema->version, OLDEST_OPSET);
    Error error;
    REQUIRE(call, schema_check_node(node, &error), "%s", error.message);
    call->version = node->schema->version;
    if (!call->evaluation->owner)
        call->evaluation->owner = node->schema->owner;
    bind_types(call);
    call_check_scalar_inputs(call);
    const Plain *plain = call->evaluation->plain;
    for (size_t i = 0; plain && i < call->input_count; i++)
        call->inputs[i] = call_as_read(call, call->inputs[i]);
    read_rounded(call);
    if (!plain || !call->row->op || !call_bulk(call))
        call->row->kernel(call);
    if (!plain && call->output_count && call->outputs[0])
        call->outputs[0] = allow_folded_scale(call, call->outputs[0]);
}

static void settle_outputs(Call *call) {
    Plain *plain = call->evaluation->plain;
    const Rule *opened = plain->opened;
    for (size_t i = 0; i < call->input_count && !opened; i++)
        opened = call->inputs[i] ? call->inputs[i]->opened : NULL;
    for (size_t i = 0; i < call->output_count; i++) {
        if (!call->outputs[i] || !call_wants_output(call, i))
            continue;
        call->outputs[i] = call_settled(call, i, call->outputs[i]);
        if (opened) {
            Allowed *marked = CLONE(call->arena, call->outputs[i]);
            marked->opened = opened;
            call->outputs[i] = marked;
        }
        plain->opened = plain->opened ? plain->opened : call->outputs[i]->opened;
    }
}

static NodeStatus run_call(Call *call) {
    // A kernel that cannot go on jumps back to here. It owns nothing outside the arena.
    if (_setjmp(call->escape))
        return call->status;
    Plain *plain = call->evaluation->plain;
    const Rule *opened_before = plain ? plain->opened : NULL;
    if (plain)
        plain->opened = NULL;
    dispatch(call);
    if (plain) {
        settle_outputs(call);
        if (plain->manner.rounder)
            watch_results(plain->manner.rounder, call);
        plain->opened = opened_before ? opened_before : plain->opened;
    }
    return NODE_DONE;
}

// Gives the attributes that refer to a function's caller their values.
static const Node *resolve_references(Arena *arena, const Scope *scope, const Node *node) {
    if (!scope->function)
        return node;
    Node *resolved = CLONE(arena, node);
    resolved->attributes = (Attributes){0};
    FOR_EACH (attribute, node->attributes) {
        const Attribute *source = attribute;
        if (attribute->reference) {
            source = attributes_find(scope->caller->attributes, attribute->reference);
            source =
                source ? source : attributes_find(scope->function->defaults, attribute->reference);
        }
        if (source) {
            Attribute renamed = *source;
            renamed.name = attribute->name;
            LIST_PUSH(arena, resolved->attributes, renamed);
        }
    }
    return resolved;
}

static void note_open_rules(Call *call, const Allowed *output) {
    for (size_t i = 0; output && output->cells && i < output->count; i++)
        if (output->cells[i].open)
            call_note_rule(call, output->cells[i].rule);
}

// The evaluation's `excuse` and `unsteady` are those of this node alone.
static const Allowed *finish_output(Call *call, const Allowed *output) {
    const Evaluation *evaluation = call->evaluation;
    bool unsteady = call->hands_on ? output->unsteady : evaluation->unsteady || evaluation->excuse;
    if ((!call->doubt || output->doubt) && output->excuse == evaluation->excuse &&
        output->unsteady == unsteady)
        return output;
    Allowed *marked = CLONE(call->arena, output);
    marked->doubt = output->doubt ? output->doubt : call->doubt;
    marked->excuse = evaluation->excuse;
    marked->unsteady = unsteady;
    return marked;
}

static void note_visit(const Call *call, const Node *node, size_t first_inside) {
    Visits *visits = call->evaluation->visits;
    bool excused = call->evaluation->excuse;
    for (size_t i = first_inside; excused && i < visits->count; i++)
        excused = !visits->items[i].excused;
    LIST_PUSH(call->arena, *visits, (Visit){node, excused, call->outputs});
}

NodeStatus evaluate_node(Evaluation *evaluation, Scope *scope, const Node *node) {
    Arena *arena = evaluation->arena;
    Call call = {evaluation,
                 arena,
                 scope,
                 resolve_references(arena, scope, node),
                 .input_count = node->inputs.count,
                 .output_count = node->outputs.count,
                 .inputs = NEW_ARRAY(arena, const Allowed *, node->inputs.count),
                 .outputs = NEW_ARRAY(arena, const Allowed *, node->outputs.count)};
    NodeStatus status = NODE_DONE;
    const Rule *earlier_excuse = evaluation->excuse;
    bool was_unsteady = evaluation->unsteady;
    evaluation->excuse = NULL;
    evaluation->unsteady = false;
    for (size_t i = 0; i < call.input_count; i++) {
        const Allowed *input = call.inputs[i] = scope_find(scope, node->inputs.items[i]);
        evaluation->unsteady |= input && input->unsteady;
        if (input && input->kind == VALUE_OTHER)
            status = NODE_BEYOND;
        else if (input && input->doubt)
            call_doubt(&call, input->doubt);
    }
    int depth = evaluation->depth++;
    size_t visited = evaluation->visits ? evaluation->visits->count : 0;
    if (status == NODE_DONE)
        status = run_call(&call);
    else
        call_record_failure(&call, status, "the oracle does not have the type of an input");
    evaluation->depth = depth;
    for (size_t i = 0; status == NODE_DONE && i < call.output_count; i++)
        note_open_rules(&call, *node->outputs.items[i] ? call.outputs[i] : NULL);
    for (size_t i = 0; i < call.output_count; i++) {
        if (!*node->outputs.items[i])
            continue;
        if (status == NODE_DONE && !call.outputs[i]) {
            status = NODE_INVALID;
            call_record_failure(&call, status, "with these attributes it has fewer outputs");
        }
        const Allowed *output =
            status == NODE_DONE ? finish_output(&call, call.outputs[i]) : &UNKNOWN;
        name_map_set(&scope->values, node->outputs.items[i], output);
    }
    if (evaluation->visits && status == NODE_DONE)
        note_visit(&call, node, visited);
    evaluation->excuse = earlier_excuse ? earlier_excuse : evaluation->excuse;
    evaluation->unsteady |= was_unsteady;
    return status;
}

void evaluate_graph(Evaluation *evaluation, Scope *scope, const Graph *graph) {
    FOR_EACH (initializer, graph->initializers)
        if (!name_map_get(&scope->values, initializer->name))
            name_map_set(&scope->values, initializer->name,
                         allowed_from_value(evaluation->arena, evaluation->profile,
                                            &(Value){.tensor = initializer->tensor}, NULL));
    FOR_EACH (node, graph->nodes)
        evaluate_node(evaluation, scope, node);
}

// Nothing is known of a model that is too new, not even what it hands straight on.
static void know_nothing(Evaluation *evaluation, const char *novelty) {
    const Graph *graph = &evaluation->model->graph;
    evaluation->status = NODE_BEYOND;
    error_set(&evaluation->problem, "%s", novelty);
    FOR_EACH (input, graph->inputs)
        name_map_set(&evaluation->scope.values, input->name, &UNKNOWN);
    FOR_EACH (initializer, graph->initializers)
        name_map_set(&evaluation->scope.values, initializer->name, &UNKNOWN);
}

void evaluation_feed(Evaluation *evaluation, Feeds feeds) {
    const char *novelty = model_novelty(evaluation->arena, evaluation->model);
    if (novelty) {
        know_nothing(evaluation, novelty);
        return;
    }
    NameMap inputs = value_infos_index(evaluation->arena, evaluation->model->graph.inputs);
    FOR_EACH (feed, feeds) {
        const ValueInfo *input = name_map_get(&inputs, feed->name);
        name_map_set(&evaluation->scope.values, feed->name,
                     allowed_from_value(evaluation->arena, evaluation->profile, &feed->value,
                                        input ? input->type : NULL));
    }
}

void evaluation_run(Evaluation *evaluation, Feeds feeds) {
    const Graph *graph = &evaluation->model->graph;
    evaluation_feed(evaluation, feeds);
    evaluate_graph(evaluation, &evaluation->scope, graph);
    FOR_EACH (output, graph->outputs)
        LIST_PUSH(evaluation->arena, evaluation->outputs,
                  evaluation_value(evaluation, output->name));
}

Evaluation *evaluate(Arena *arena, const Profile *profile, const Model *model, Feeds feeds) {
    Evaluation *evaluation = evaluation_create(arena, profile, model);
    evaluation_run(evaluation, feeds);
    return evaluation;
}

const Allowed *evaluation_value(const Evaluation *evaluation, const char *name) {
    const Allowed *value = scope_find(&evaluation->scope, name);
    return value ? value : &UNKNOWN;
}
