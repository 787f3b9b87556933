#include "oracle/operators/recurrent/gates.h"

#include "model/describe.h"
#include "oracle/functions.h"
#include "oracle/operators/control/values.h"
#include "oracle/operators/tensor/moving.h"

static const Rule NO_DEFAULT = {"recurrent-activation-default", BASIS_SILENT,
                                "Affine and ScaledTanh have no default alpha or beta",
                                .permits_error = true};
static const Rule SPARE_PARAMETERS = {
    "recurrent-spare-parameters", BASIS_SILENT,
    "a function that takes no alpha or beta may or may not use up a place in their lists"};
static const Rule AT_THRESHOLD = {
    "recurrent-threshold", BASIS_SILENT,
    "a recurrent layer's ThresholdedRelu keeps x equal to alpha, and the operator does not"};

enum { ALPHA, BETA, PARAMETER_COUNT };

static const char *const PARAMETER_NAMES[] = {"alpha", "beta"};
static const char *const LIST_NAMES[] = {"activation_alpha", "activation_beta"};

struct Activation {
    const char *name;
    Cell (*apply)(const Arithmetic *math, const GateFunction *function, Cell x);
    int parameter_count;
};

static Cell parameter(const Arithmetic *math, const GateFunction *function, int which) {
    return cell_constant(math, function->parameters[which]);
}

// The operator of the same name, run on one element.
static Cell by_operator(const Arithmetic *math, const GateFunction *function, Cell x) {
    Call *call = function->call;
    Attribute attributes[PARAMETER_COUNT];
    for (int i = 0; i < PARAMETER_COUNT; i++)
        attributes[i] =
            (Attribute){PARAMETER_NAMES[i], ATTRIBUTE_FLOAT, .real = function->parameters[i]};
    ArenaMark mark = arena_mark(call->arena);
    const Allowed *input = call_tensor_of(call, math->type, &SCALAR, x);
    const Allowed *output =
        call_operator(call, function->activation->name, (AllowedList){&input, 1},
                      (Attributes){attributes, (size_t)function->activation->parameter_count});
    Cell y = allowed_get(output, 0);
    arena_rewind(call->arena, mark);
    return y;
}

static Cell sigmoid(const Arithmetic *math, const GateFunction *function, Cell x) {
    return cell_function(math, FUNCTION_SIGMOID, x);
}

static Cell hyperbolic_tangent(const Arithmetic *math, const GateFunction *function, Cell x) {
    return cell_function(math, FUNCTION_TANH, x);
}

static Cell affine(const Arithmetic *math, const GateFunction *function, Cell x) {
    return cell_add(math, cell_multiply(math, parameter(math, function, ALPHA), x),
                    parameter(math, function, BETA));
}

static Cell scaled_tanh(const Arithmetic *math, const GateFunction *function, Cell x) {
    Cell inner = cell_multiply(math, parameter(math, function, BETA), x);
    return cell_multiply(math, parameter(math, function, ALPHA),
                         cell_function(math, FUNCTION_TANH, inner));
}

static Cell thresholded_relu(const Arithmetic *math, const GateFunction *function, Cell x) {
    Cell alpha = parameter(math, function, ALPHA);
    Cell y = cell_select(cell_less_or_equal(math, alpha, x), x, cell_exact(0));
    return x.low == alpha.high ? cell_either(&AT_THRESHOLD, y, cell_exact(0)) : y;
}

static const Activation ACTIVATIONS[] = {
    {"Relu", by_operator, 0},       {"Tanh", hyperbolic_tangent, 0},
    {"Sigmoid", sigmoid, 0},        {"Affine", affine, 2},
    {"LeakyRelu", by_operator, 1},  {"ThresholdedRelu", thresholded_relu, 1},
    {"ScaledTanh", scaled_tanh, 2}, {"HardSigmoid", by_operator, 2},
    {"Elu", by_operator, 1},        {"Softsign", by_operator, 0},
    {"Softplus", by_operator, 0},
};

static const Activation *activation_named(Call *call, Bytes name) {
    for (size_t i = 0; i < COUNT_OF(ACTIVATIONS); i++)
        if (bytes_equal(name, bytes_of_string(ACTIVATIONS[i].name)))
            return &ACTIVATIONS[i];
    call_invalid(call, "%s is not an activation function", describe_text(call->arena, name));
}

static float default_parameter(GateFunction *function, int which) {
    const Schema *schema = schema_find(function->activation->name, NEWEST_OPSET);
    if (schema)
        return schema_attribute(schema, PARAMETER_NAMES[which])->attribute.real;
    function->open = &NO_DEFAULT;
    return 1;
}

// Each function that takes the parameter uses the next value of the list. A list with values to
// spare may instead be meant to have one for every function.
static void deal_parameter(Call *call, GateFunction *functions, size_t count, int which) {
    Floats listed = node_floats(call->node, LIST_NAMES[which]);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (which < functions[i].activation->parameter_count)
            functions[i].parameters[which] = used < listed.count
                                                 ? listed.items[used++]
                                                 : default_parameter(&functions[i], which);
    for (size_t i = 0; used < listed.count && i < LESSER(count, listed.count); i++)
        if (which < functions[i].activation->parameter_count &&
            functions[i].parameters[which] != listed.items[i])
            functions[i].open = &SPARE_PARAMETERS;
}

const GateFunction *call_gate_functions(Call *call, const char *const *defaults, size_t count,
                                        size_t directions) {
    size_t total = count * directions;
    Texts names = node_strings(call->node, "activations");
    // The default of RNN lists two functions even for one direction.
    REQUIRE(call, !names.count || names.count == total || (total == 1 && names.count == 2),
            "it has %zu activation functions, not %zu", names.count, total);
    GateFunction *functions = SCRATCH(call, GateFunction, total);
    for (size_t i = 0; i < total; i++) {
        Bytes name = names.count ? names.items[i] : bytes_of_string(defaults[i % count]);
        functions[i] = (GateFunction){call, activation_named(call, name)};
    }
    for (int which = 0; which < PARAMETER_COUNT; which++)
        deal_parameter(call, functions, total, which);
    return functions;
}

Cell gate_apply(const Arithmetic *math, const GateFunction *function, Cell x) {
    Cell y = function->activation->apply(math, function, x);
    y.terms = 0; // no fusion reaches through an activation
    return function->open ? cell_open(function->open, y.nominal) : y;
}
