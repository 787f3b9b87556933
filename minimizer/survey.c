#include "minimizer/survey.h"

#include "minimizer/shortcuts.h"
#include "minimizer/table_needs.h"
#include "minimizer/wiring.h"
#include "model/attribute_lists.h"
#include "model/operator_kinds.h"
#include "model/schema.h"
#include "support/checked.h"
#include "support/text.h"

#include <glib.h>
#include <inttypes.h>

enum { MOST_NODES = 100, MOST_SCANNED = 1 << 14, SMALL_EXTENT = 16 };

// Their nodes can hardly do without these.
static const char USUAL_PARTS[] =
    "direction hidden_size kernel_shape kv_num_heads max min num_heads num_outputs perm "
    "pool_int64s pool_strings q_num_heads split value block_size epsilon";
// These only describe the operands, so a case keeps whichever of them its shapes happen to call
// for.
static const char GEOMETRY[] =
    "axis dilations group offset_group output_shape pads scan_input_axes "
    "scan_output_axes strides transA transB";
// Exporters set these too.
static const char USUAL_ATTRIBUTES[] =
    "allowzero alpha approximate auto_pad beta ceil_mode coordinate_transformation_mode "
    "count_include_pad fmod is_causal keepdims largest linear_before_reset mode "
    "nearest_mode output_padding scale upper accuracy_level bits";

typedef struct {
    Arena *arena;
    const Model *model;
    const Scope *values;
    Needs needs;
    int depth;      // of the node in hand, in bodies; there, int64 is the type of the trip count
    TypeSet floats; // of the data that the graph is given
} Survey;

static void note(Survey *survey, NeedKind kind, Oddness oddness, const Node *node,
                 const char *detail) {
    needs_add(survey->arena, &survey->needs,
              (Need){.kind = kind, .oddness = oddness, .op = node->op, .detail = detail});
}

static void note_all(Survey *survey, Needs needs) {
    FOR_EACH (need, needs)
        needs_add(survey->arena, &survey->needs, *need);
}

static const Allowed *tensor_named(const Survey *survey, const char *name) {
    const Allowed *value = *name ? scope_find(survey->values, name) : NULL;
    return value && value->kind == VALUE_TENSOR ? value : NULL;
}

static const Node *producer_of(const Survey *survey, const char *name) {
    const Node *node = *name ? graph_producer(&survey->model->graph, name) : NULL;
    return node && !node_is(node, "Constant") ? node : NULL;
}

static Oddness oddness_of_type(ElementType type) {
    TypeSet unusual = FLOAT_TYPES | TYPES(INT32) | TYPES(INT64) | TYPES(INT8) | TYPES(UINT8) |
                      TYPES(BOOL) | TYPES(STRING);
    return type == TYPE_FLOAT16 ? ORDINARY : type_set_has(unusual, type) ? UNUSUAL : ODD;
}

// Most nodes that take axes are all about them. For these few they are a rare option.
static bool is_about_axes(const Node *node) {
    return !word_is_among(node->op, "Pad Resize CenterCropPad SplitToSequence");
}

static void survey_attribute(Survey *survey, const Node *node, const Attribute *attribute) {
    const char *name = attribute->name;
    const AttributeSchema *schema = node->schema ? schema_attribute(node->schema, name) : NULL;
    bool negative = attribute->kind == ATTRIBUTE_INT && attribute->integer < 0;
    for (size_t i = 0; attribute->kind == ATTRIBUTE_INTS && i < attribute->integers.count; i++)
        negative |= attribute->integers.items[i] < 0;
    if (negative && word_is_among(name, "axis axes"))
        note(survey, NEED_NEGATIVE_AXIS, ORDINARY, node, NULL);
    if (operator_quantizes(node->op) && string_equal(name, "output_dtype")) {
        note(survey, NEED_OUTPUT_TYPE, UNUSUAL, node, NULL);
    } else if (attribute_names_type(attribute)) {
        if (type_is_valid(attribute->integer) && attribute->integer != TYPE_FLOAT32)
            note(survey, NEED_TYPE, oddness_of_type((ElementType)attribute->integer), node,
                 type_name((ElementType)attribute->integer));
    } else if (schema && !schema->required && !word_is_among(name, USUAL_PARTS) &&
               !(is_about_axes(node) && word_is_among(name, "axes keepdims"))) {
        bool geometry = word_is_among(name, GEOMETRY),
             is_word = attribute->kind == ATTRIBUTE_STRING &&
                       !word_is_among(name, "pattern delimiter locale");
        const char *word = is_word ? (const char *)attribute->text.data : "";
        bool usual =
            geometry || (word_is_among(name, USUAL_ATTRIBUTES) && !g_str_has_prefix(word, "tf_"));
        note(survey,
             geometry                             ? NEED_GEOMETRY
             : attribute->kind == ATTRIBUTE_FLOAT ? NEED_COEFFICIENT
                                                  : NEED_ATTRIBUTE,
             usual ? ORDINARY : UNUSUAL, node,
             is_word ? arena_format(survey->arena, "%s=%.40s", name, word) : name);
    }
}

// Shapes, axes and the like, as opposed to data.
static bool steers(const Node *node, size_t index, const Allowed *value) {
    const Schema *schema = node->schema;
    if (!index || !schema || !schema->inputs.count)
        return false;
    const Parameter *parameter = schema_input(schema, index);
    return word_is_among(parameter->name, "roi scales") ||
           (type_is_integer(value->type) && value->shape.rank <= 1 &&
            parameter->constraint != schema->inputs.items->constraint);
}

static bool exponent_is_usual(Number exponent) { return exponent == 2 || exponent == 3; }

static void survey_elements(Survey *survey, const Node *node, size_t index, const Allowed *value) {
    if (!allowed_has_elements(value) || !type_set_has(REAL_TYPES & ~TYPES(STRING), value->type))
        return;
    bool steering = steers(node, index, value),
         axes = steering && word_is_among(schema_input(node->schema, index)->name, "axis axes");
    Number most_usual = value->type == TYPE_FLOAT16 ? 0x1p14L : 0x1p24L;
    for (size_t i = 0; i < LESSER(value->count, MOST_SCANNED); i++) {
        Number number = allowed_get(value, i).nominal;
        // Exporters write the largest integer for "to the end".
        if (!(fabsl(number) <= most_usual))
            note(survey, NEED_SPECIAL_VALUE, steering ? UNUSUAL : ODD, node,
                 isnan(number)   ? "NaN"
                 : isinf(number) ? "infinite"
                                 : "huge");
        else if (number == 0 && signbit(number) && string_equal(node->op, "LabelEncoder"))
            note(survey, NEED_SPECIAL_VALUE, ODD, node, "-0");
        else if (index && node_is(node, "Pow") && !exponent_is_usual(number))
            note(survey, NEED_EXPONENT, UNUSUAL, node, NULL);
        else if (number <= 0 && input_is_scale(node, index))
            note(survey, NEED_NEGATIVE_SCALE, ODD, node, NULL);
        else if (number < 0 && (axes || !steering))
            note(survey, axes ? NEED_NEGATIVE_AXIS : NEED_NEGATIVE_INPUTS, ORDINARY, node, NULL);
    }
}

static void survey_leaf(Survey *survey, const Node *node, size_t index, const Allowed *value) {
    survey_elements(survey, node, index, value);
    const Schema *schema = node->schema;
    bool steering = steers(node, index, value);
    survey->floats |= steering ? 0 : type_set_of(value->type) & FLOAT_TYPES;
    if (!schema || !schema->inputs.count || value->type == TYPE_FLOAT32 ||
        (index && !type_is_float(value->type) && (steering || value->type == TYPE_BOOL)) ||
        (operator_quantizes(node->op) && !type_set_has(FLOAT_TYPES, value->type)) ||
        (value->type == TYPE_INT64 && (node_is(node, "Loop") || survey->depth)))
        return;
    TypeSet allowed = schema->constraints[schema_input(schema, index)->constraint].tensors;
    // An operator that takes no floats has no plainer type than its usual ones.
    if (string_equal(node->op, "GatherBlockQuantized") && type_is_integer(value->type))
        return;
    if (type_set_has(allowed, TYPE_FLOAT32) || oddness_of_type(value->type) == ODD)
        note(survey, NEED_TYPE, oddness_of_type(value->type), node, type_name(value->type));
}

// A single number beside the data, which exporters would make a constant.
static bool is_variable_parameter(const Survey *survey, const Node *node, const char *name,
                                  const Allowed *value) {
    const Graph *graph = &survey->model->graph;
    const Node *producer = producer_of(survey, name);
    const char *source = producer && node_is(producer, "Neg") ? node_input(producer, 0) : name;
    if (value->count != 1 || !word_is_among(node->op, "Add Sub Mul Div Pow Where Clip") ||
        !value_infos_find(graph->inputs, source) || graph_initializer(graph, source) ||
        graph_reader_count(graph, source) != 1)
        return false;
    FOR_EACH (other, node->inputs)
        if (producer_of(survey, *other) && !string_equal(*other, name))
            return true;
    return node_is(node, "Pow") && string_equal(node_input(node, 1), name);
}

static bool has_symbolic_extent(const ValueType *type) {
    for (int axis = 0; type->has_shape && axis < type->shape.rank; axis++)
        if (type->shape.dims[axis] == UNKNOWN_DIM)
            return true;
    return false;
}

static void survey_input(Survey *survey, const Node *node, size_t index) {
    const char *name = node->inputs.items[index];
    const Allowed *value = tensor_named(survey, name);
    const Node *producer = producer_of(survey, name);
    if (!value)
        return;
    if (!value->count && !steers(node, index, value))
        note(survey, NEED_EMPTY_TENSOR, ODD, node, NULL);
    if (!index && !value->shape.rank && word_is_among(node->op, "Pad Slice Tile"))
        note(survey, NEED_LOW_RANK, ODD, node, "0");
    if (!producer)
        survey_leaf(survey, node, index, value);
    if (value->shape.rank == 1 && word_is_among(node->op, MATRIX_PRODUCTS) && index < 2)
        note(survey, NEED_VECTOR, UNUSUAL, node, NULL);
    if (!is_about_axes(node) && node->schema &&
        string_equal(schema_input(node->schema, index)->name, "axes"))
        note(survey, NEED_ATTRIBUTE, UNUSUAL, node, "axes");
    // It is deprecated, and takes a kernel off its usual path.
    if (node->schema && string_equal(schema_input(node->schema, index)->name, "g_idx"))
        note(survey, NEED_ATTRIBUTE, UNUSUAL, node, "g_idx");
    if (is_fed_weight(&survey->model->graph, node, index))
        note(survey, NEED_FED_WEIGHT, UNUSUAL, node, schema_input(node->schema, index)->name);
    if (is_variable_parameter(survey, node, name, value))
        note(survey, NEED_VARIABLE_OPERAND, UNUSUAL, node, node->op);
}

static void survey_quantization(Survey *survey, const Node *node) {
    const Allowed *scale = tensor_named(survey, node_input(node, 1)),
                  *quantized = tensor_named(survey, string_equal(node_type(node), "QuantizeLinear")
                                                        ? node_output(node, 0)
                                                        : node_input(node, 0));
    // Quantizers do so only for weights, which runtimes expect.
    if (scale && (scale->count != 1 || scale->shape.rank > 1))
        note(survey, NEED_PER_AXIS, UNUSUAL, node, NULL);
    if (scale && scale->type == TYPE_INT32)
        note(survey, NEED_TYPE, ODD, node, type_name(scale->type));
    TypeSet wider_or_narrower =
        TYPES(INT32) | TYPES(INT16) | TYPES(UINT16) | TYPES(INT4) | TYPES(UINT4);
    if (quantized && !type_set_has(TYPES(INT8) | TYPES(UINT8), quantized->type))
        note(survey, NEED_QUANTIZED_TYPE,
             type_set_has(wider_or_narrower, quantized->type) ? UNUSUAL : ODD, node,
             type_name(quantized->type));
}

// An operand that only this node reads, and that makes the result larger than the other one.
static void survey_broadcast(Survey *survey, const Node *node) {
    const Graph *graph = &survey->model->graph;
    const Allowed *result = tensor_named(survey, node_output(node, 0));
    for (size_t side = 0; result && side < 2; side++) {
        const char *data = node_input(node, side), *operand = node_input(node, !side);
        const Allowed *value = tensor_named(survey, data);
        if (value && !shape_equal(&value->shape, &result->shape) &&
            (graph_depth_of(graph, data) > graph_depth_of(graph, operand) ||
             (!producer_of(survey, operand) && graph_reader_count(graph, data) > 1)) &&
            graph_reader_count(graph, operand) == 1)
            note(survey, NEED_EXPANDING_OPERAND, UNUSUAL, node, NULL);
    }
}

static void survey_names(Survey *survey, const Node *node) {
    if (node->inputs.count && !*node->inputs.items[node->inputs.count - 1])
        note(survey, NEED_EMPTY_NAME, UNUSUAL, node, "input");
    if (node->outputs.count && !*node->outputs.items[node->outputs.count - 1])
        note(survey, NEED_EMPTY_NAME, UNUSUAL, node, "output");
    else if (names_contain(node->outputs, ""))
        note(survey, NEED_OMITTED_OUTPUT, UNUSUAL, node, NULL);
}

static void survey_node(Survey *survey, const Node *node) {
    if (node_is(node, "Constant"))
        return;
    note_all(survey, table_needs(survey->arena, node));
    note_all(survey, shortcut_needs(survey->arena, node));
    FOR_EACH (attribute, node->attributes) {
        if (attribute->reference || node_is_ml(node))
            continue;
        survey_attribute(survey, node, attribute);
        survey->depth++;
        for (size_t i = 0; attribute->kind == ATTRIBUTE_GRAPH && i < attribute->graph->nodes.count;
             i++)
            survey_node(survey, &attribute->graph->nodes.items[i]);
        survey->depth--;
    }
    for (size_t i = 0; i < node->inputs.count; i++)
        survey_input(survey, node, i);
    // A trip count and a condition are omitted so by everyone.
    if (!node_is(node, "Loop"))
        survey_names(survey, node);
    if (operator_has_body(node->op) && survey->model->graph.nodes.count > 1)
        note(survey, NEED_BODY, ORDINARY, &(Node){0}, NULL);
    if (operator_quantizes(node->op))
        survey_quantization(survey, node);
    if (word_is_among(node->op, "Add Sub Mul Div Pow"))
        survey_broadcast(survey, node);
    if (model_function(survey->model, node))
        note(survey, NEED_FUNCTION, UNUSUAL, node, NULL);
}

static void note_of_graph(Survey *survey, NeedKind kind, Oddness oddness, const char *detail) {
    note(survey, kind, oddness, &(Node){0}, detail);
}

static void survey_leaves(Survey *survey) {
    const Graph *graph = &survey->model->graph;
    int64_t longest = 0;
    Names names = {0};
    FOR_EACH (initializer, graph->initializers) {
        Storage storage = initializer->tensor->storage;
        LIST_PUSH(survey->arena, names, initializer->name);
        if (survey->model->ir_version >= 4 && value_infos_find(graph->inputs, initializer->name))
            note_of_graph(survey, NEED_INPUT_DEFAULT, UNUSUAL, NULL);
        if (storage == STORED_SPARSE)
            note_of_graph(survey, NEED_STORAGE, ODD, "sparse");
    }
    FOR_EACH (input, graph->inputs) {
        LIST_PUSH(survey->arena, names, input->name);
        if (has_symbolic_extent(input->type))
            note_of_graph(survey, NEED_DYNAMIC_SHAPE, ORDINARY, NULL);
    }
    FOR_EACH (name, names) {
        const Allowed *value = tensor_named(survey, *name);
        for (int axis = 0; value && axis < value->shape.rank; axis++)
            longest = GREATER(longest, value->shape.dims[axis]);
    }
    if (longest > SMALL_EXTENT)
        note_of_graph(survey, NEED_SIZE, ORDINARY,
                      arena_format(survey->arena, "%" PRId64, longest));
}

// Runtimes take other paths for quantized weights than for activations. Round any other operator,
// a constant would only be folded away.
static bool only_moves_quantized_input(const Graph *graph) {
    bool dequantizes_input = false;
    FOR_EACH (node, graph->nodes) {
        if (!operator_quantizes(node->op) && !operator_is_filler(node->op))
            return false;
        dequantizes_input |= node_is(node, "DequantizeLinear") &&
                             value_infos_find(graph->inputs, node_input(node, 0));
    }
    return dequantizes_input && graph->nodes.count > 1;
}

static void survey_wiring(Survey *survey) {
    const Graph *graph = &survey->model->graph;
    if (graph->nodes.count == 2 && graph_pairs_omissions(graph))
        note_of_graph(survey, NEED_PAIRED_OMISSIONS, UNUSUAL, NULL);
    else if (!graph_is_connected(survey->arena, graph))
        note_of_graph(survey, NEED_UNRELATED_NODE, ORDINARY, NULL);
    else if (graph->nodes.count == 2 && graph_parts_results(graph))
        note_of_graph(survey, NEED_SECOND_RESULT, UNUSUAL, NULL);
    else if (graph->outputs.count > 1 && graph->nodes.count > 1)
        note_of_graph(survey, NEED_SECOND_CONSUMER, ORDINARY, NULL);
    if (only_moves_quantized_input(graph))
        note_of_graph(survey, NEED_ACTIVATIONS, ORDINARY, NULL);
    FOR_EACH (output, graph->outputs) {
        const Allowed *value = tensor_named(survey, output->name);
        if (value && !value->count && !needs_have(survey->needs, NEED_EMPTY_TENSOR))
            note_of_graph(survey, NEED_EMPTY_RESULT, ODD, NULL);
    }
}

Needs case_needs(Arena *arena, const Case *test_case, const Evaluation *evaluation) {
    Survey survey = {.arena = arena, .model = &test_case->model, .values = &evaluation->scope};
    const Graph *graph = &test_case->model.graph;
    if (graph->nodes.count > MOST_NODES)
        return survey.needs;
    FOR_EACH (node, graph->nodes)
        survey_node(&survey, node);
    survey_leaves(&survey);
    // The first of a variation's options is the one that the others refine.
    Names options = test_case->model.options;
    if (options.count)
        needs_add(
            arena, &survey.needs,
            (Need){.kind = NEED_OPTION, .oddness = options.count > 1, .detail = *options.items});
    if (test_case->model.first_run)
        needs_add(arena, &survey.needs, (Need){.kind = NEED_FIRST_RUN});
    survey_wiring(&survey);
    FOR_EACH (need, survey.needs)
        if (need->kind == NEED_TYPE && survey.floats & (survey.floats - 1))
            need->oddness = GREATER(need->oddness, UNUSUAL); // a model has one type of floats
    return survey.needs;
}
