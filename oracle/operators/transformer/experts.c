// MoE and QMoE. Each token goes through the k experts that its router scores highest, and their
// results are mixed by the softmax of those scores.
#include "oracle/operators/transformer/expert_weights.h"
#include "oracle/operators/transformer/parts.h"

#include <string.h>

static const Rule ROUTING_TIE = {"expert-routing-tie", BASIS_SILENT,
                                 "no rule chooses between experts whose scores may be equal"};
static const Rule UNUSUAL_WEIGHTS = {
    "expert-unusual-weights", BASIS_SILENT,
    "no rule says how weights are normalized if one is negative, or if all are zero"};
static const Rule GELU_FORM = {"expert-gelu-form", BASIS_SILENT,
                               "the text does not say whether gelu is exact or by tanh"};

enum { IN_X, IN_ROUTER };
enum { APART, INTERLEAVED, CONCATENATED }; // the values of swiglu_fusion

typedef struct {
    const char *activation;
    int64_t fusion;
    Layer first, second, third;
} Network;

typedef struct {
    size_t tokens, experts, k;
    size_t *chosen;    // for each token, k places in the router's scores
    const Rule **open; // for each token
} Routing;

static Network network_of(Call *call, int64_t experts, int64_t hidden) {
    Network network = {node_string(call->node, "activation_type"),
                       .first = call_layer(call, 1, experts, hidden),
                       .third = call_layer(call, 3, experts, hidden)};
    bool geglu = string_equal(network.activation, "geglu");
    bool gated = geglu || string_equal(network.activation, "swiglu");
    network.fusion = gated ? node_int(call->node, "swiglu_fusion") : APART;
    REQUIRE(call, network.fusion >= APART && network.fusion <= CONCATENATED,
            "swiglu_fusion is unknown");
    REQUIRE(call,
            network.fusion ? !network.third.weights : !geglu && (!gated || network.third.weights),
            "the gate needs either FC3 or a fused FC1");
    int64_t inner = network.fusion ? network.first.rows / 2 : network.first.rows;
    network.second = call_layer(call, 2, experts, inner);
    REQUIRE(call,
            (!network.fusion || network.first.rows % 2 == 0) && network.second.rows == hidden &&
                (!network.third.weights || network.third.rows == inner),
            "the layers do not fit together");
    return network;
}

static const Allowed *attribute_scalar(Call *call, const char *name, ElementType type, int sign) {
    const Allowed *exact =
        call_scalar_of(call, TYPE_FLOAT32, sign * (Number)node_float(call->node, name));
    return call_cast(call, exact, type);
}

static const Allowed *swiglu(Call *call, const Allowed *gate, const Allowed *linear) {
    ElementType type = gate->type;
    const Allowed *limit = node_attribute(call->node, "swiglu_limit")
                               ? attribute_scalar(call, "swiglu_limit", type, 1)
                               : NULL;
    bool limits_last = node_int(call->node, "swiglu_limit_after_activation");
    if (limit) {
        gate = limits_last ? gate : APPLY(call, "Min", gate, limit);
        linear =
            APPLY(call, "Clip", linear, attribute_scalar(call, "swiglu_limit", type, -1), limit);
    }
    const Allowed *steep =
        APPLY(call, "Mul", gate, attribute_scalar(call, "activation_alpha", type, 1));
    gate = APPLY(call, "Mul", gate, APPLY(call, "Sigmoid", steep));
    gate = limit && limits_last ? APPLY(call, "Min", gate, limit) : gate;
    return APPLY(call, "Mul", gate,
                 APPLY(call, "Add", linear, attribute_scalar(call, "activation_beta", type, 1)));
}

static const Allowed *activated(Call *call, const char *name, const Allowed *x) {
    if (string_equal(name, "identity"))
        return x;
    if (string_equal(name, "silu"))
        return APPLY(call, "Mul", x, APPLY(call, "Sigmoid", x));
    if (string_equal(name, "gelu") || string_equal(name, "geglu")) {
        const Allowed *by_tanh =
            APPLY_WITH(call, "Gelu", ATTRIBUTES(string_attribute("approximate", "tanh")), x);
        if (string_equal(name, "geglu"))
            return by_tanh;
        return call_two_readings(call, &GELU_FORM, by_tanh, APPLY(call, "Gelu", x));
    }
    bool squares = string_equal(name, "relu2");
    REQUIRE(call, squares || string_equal(name, "relu"), "activation_type '%s' is unknown", name);
    x = APPLY(call, "Relu", x);
    return squares ? APPLY(call, "Mul", x, x) : x;
}

static const Allowed *through_expert(Call *call, const Network *network, int64_t expert,
                                     const Allowed *x) {
    const Allowed *gate = call_through_layer(call, &network->first, expert, x), *linear = NULL;
    int64_t inner = network->second.depth, step = network->fusion == INTERLEAVED ? 2 : 1;
    if (network->fusion) {
        linear =
            call_sliced(call, gate, 1, network->fusion == INTERLEAVED ? 1 : inner, inner, step);
        gate = call_sliced(call, gate, 1, 0, inner, step);
    } else if (network->third.weights) {
        linear = call_through_layer(call, &network->third, expert, x);
    }
    bool is_swiglu = linear && string_equal(network->activation, "swiglu");
    x = is_swiglu ? swiglu(call, gate, linear) : activated(call, network->activation, gate);
    x = linear && !is_swiglu ? APPLY(call, "Mul", x, linear) : x;
    return call_through_layer(call, &network->second, expert, x);
}

// A runtime may rank the shares, which tie sooner than the scores do.
static void choose_experts(const Routing *routing, size_t token, const Allowed *shares,
                           bool *taken) {
    Number least_chosen = INFINITY;
    size_t start = token * routing->experts, end = start + routing->experts;
    for (size_t rank = 0; rank < routing->k; rank++) {
        size_t best = end;
        for (size_t i = start; i < end; i++)
            if (!taken[i] &&
                (best == end || allowed_get(shares, i).nominal > allowed_get(shares, best).nominal))
                best = i;
        taken[best] = true;
        routing->chosen[token * routing->k + rank] = best;
        least_chosen = LESSER(least_chosen, allowed_get(shares, best).low);
    }
    for (size_t i = start; i < end; i++) {
        Cell share = allowed_get(shares, i);
        if (share.nan || (!taken[i] && share.high >= least_chosen))
            routing->open[token] = &ROUTING_TIE;
    }
}

static Routing routing_of(Call *call, const Allowed *shares) {
    int64_t k = node_int(call->node, "k");
    REQUIRE(call, k >= 1 && k <= shares->shape.dims[1],
            "k is not between 1 and the number of experts");
    Routing routing = {(size_t)shares->shape.dims[0], (size_t)shares->shape.dims[1], (size_t)k};
    call_spend(call, (Number)shares->count * k);
    routing.chosen = SCRATCH(call, size_t, routing.tokens * routing.k);
    routing.open = SCRATCH(call, const Rule *, routing.tokens);
    bool *taken = SCRATCH(call, bool, shares->count);
    for (size_t token = 0; token < routing.tokens; token++)
        choose_experts(&routing, token, shares, taken);
    return routing;
}

// The result of each chosen expert, as [token, k, hidden].
static const Allowed *expert_results(Call *call, const Network *network, const Routing *routing,
                                     const Allowed *x) {
    size_t count = routing->tokens * routing->k, done = 0;
    size_t *rows = SCRATCH(call, size_t, count), *places = SCRATCH(call, size_t, count);
    AllowedList parts = {0};
    call_spend(call, (Number)count * routing->experts);
    for (size_t expert = 0; expert < routing->experts; expert++) {
        size_t first = done;
        for (size_t i = 0; i < count; i++) {
            if (routing->chosen[i] % routing->experts != expert)
                continue;
            rows[done] = i / routing->k;
            places[i] = done++;
        }
        if (done == first)
            continue;
        const Allowed *part = through_expert(call, network, (int64_t)expert,
                                             call_taken(call, x, 0, rows + first, done - first));
        LIST_PUSH(call->arena, parts, part);
    }
    const Allowed *all = call_operator(call, "Concat", parts, ATTRIBUTES(int_attribute("axis", 0)));
    return call_reshaped(call, call_taken(call, all, 0, places, count),
                         &SHAPE((int64_t)routing->tokens, (int64_t)routing->k, x->shape.dims[1]));
}

static const Allowed *mixing_weights(Call *call, const Routing *routing, const Allowed *shares) {
    const Allowed *given = call_named_input(call, "router_weights");
    REQUIRE(call, !given || shape_equal(&given->shape, &shares->shape),
            "router_weights and router_probs differ in shape");
    const Allowed *weights =
        call_gathered(call, given ? given : shares,
                      &SHAPE((int64_t)routing->tokens, 1, (int64_t)routing->k), routing->chosen);
    if (!node_int(call->node, "normalize_routing_weights"))
        return weights;
    const Allowed *totals = APPLY(call, "ReduceSum", weights, call_int64_list(call, INTEGERS(2)));
    for (size_t i = 0; given && i < weights->count; i++)
        if (allowed_get(weights, i).low < 0 || allowed_get(totals, i / routing->k).low == 0)
            routing->open[i / routing->k] = &UNUSUAL_WEIGHTS;
    return APPLY(call, "Div", weights, totals);
}

// An expert whose weight is zero need not run.
static const Allowed *perhaps_skipped(Call *call, const Allowed *results, const Allowed *weights) {
    Allowed *skipped = NULL;
    size_t hidden = (size_t)results->shape.dims[2];
    for (size_t i = 0; i < results->count; i++) {
        Cell cell = allowed_get(results, i);
        if (cell_is_finite(cell) || !cell_spans(allowed_get(weights, i / hidden), 0))
            continue;
        if (!skipped) {
            skipped = call_tensor(call, results->type, &results->shape);
            memcpy(skipped->cells, call_cells(call, results), results->count * sizeof(Cell));
        }
        skipped->cells[i] = cell_under(&RULE_ZERO_TIMES_SPECIAL, cell_union(cell, cell_exact(0)));
    }
    return skipped ? skipped : results;
}

static void run_experts(Call *call) {
    const Allowed *x = call->inputs[IN_X], *router = call->inputs[IN_ROUTER];
    int rank = x->shape.rank;
    REQUIRE(call, rank == 2 || rank == 3, "the input is of rank %d, not 2 or 3", rank);
    int64_t tokens = (int64_t)shape_span(&x->shape, 0, rank - 1), hidden = x->shape.dims[rank - 1];
    call_require_shape(call, IN_ROUTER, &SHAPE(tokens, router->shape.dims[1]));
    if (node_int(call->node, "use_sparse_mixer"))
        call_beyond(call, "the text does not define the sparse mixer");
    Network network = network_of(call, router->shape.dims[1], hidden);
    const Allowed *shares = APPLY(call, "Softmax", router);
    Routing routing = routing_of(call, shares);
    if (!tokens) {
        call_set_output(call, 0, x);
        return;
    }
    const Allowed *weights = mixing_weights(call, &routing, shares);
    const Allowed *results =
        expert_results(call, &network, &routing, call_reshaped(call, x, &SHAPE(tokens, hidden)));
    const Allowed *mixed = APPLY(call, "MatMul", weights, perhaps_skipped(call, results, weights));
    call_set_output(call, 0,
                    call_opened_runs(call, call_reshaped(call, mixed, &x->shape), (size_t)hidden,
                                     routing.open));
}

const Operator EXPERTS_OPERATORS[] = {
    {"MoE", run_experts},
    {"QMoE", run_experts},
    {0},
};
