// Makes one node of MatMul(Softmax(MatMul(q, k) * scale + bias), v), as exporters write attention.
// It reads the heads where they lie before their Transposes.
#include "backends/cpu/optimizer/rules.h"

#include <math.h>

typedef struct {
    Fact *bias;
    double scale;
    bool divides;
    const Site *product;
} Scores;

static bool has_same_batch(const Fact *fact, const Shape *result) {
    const Tensor *tensor = fact ? &fact->tensor : NULL;
    return tensor && tensor->count && tensor->shape.rank == 4 &&
           tensor->shape.dims[0] == result->dims[0] && tensor->shape.dims[1] == result->dims[1];
}

static bool find_product(const Fact *scaled, const Shape *shape, Scores *scores) {
    const Site *site = fact_made_only_for(scaled, NULL);
    scores->scale = 1;
    scores->divides = site_is(site, "Div");
    if (scores->divides || site_is(site, "Mul")) {
        scores->scale = fact_number(site_input(site, 1));
        site = fact_made_only_for(site_input(site, 0), NULL);
    }
    scores->product = site;
    return site_is(site, "MatMul") && !isnan(scores->scale) &&
           shape_equal(&site_output(site)->tensor.shape, shape);
}

static bool find_scores(const Fact *fact, Scores *scores) {
    const Shape *shape = &fact->tensor.shape;
    const Site *sum = fact_made_only_for(fact, "Add");
    for (size_t place = 0; sum && place < 2; place++) {
        scores->bias = site_input(sum, 1 - place);
        const Shape *own = &scores->bias->tensor.shape;
        if (own->rank && own->dims[own->rank - 1] == shape->dims[3] &&
            find_product(site_input(sum, place), shape, scores))
            return true;
    }
    return !sum && find_product(fact, shape, scores);
}

// The tensor whose last axis is the axis `row` of the operand. NULL if there is none.
static Fact *with_unbroken_rows(Fact *operand, int row, int64_t *axes) {
    Order order;
    Fact *source = cpu_before_transpose(operand, &order);
    if (source && order.axes[row] == 3)
        operand = source;
    else
        order = (Order){4, {0, 1, 2, 3}};
    for (int axis = 0; axis < 4; axis++)
        if (axis != row)
            *axes++ = order.axes[axis];
    return order.axes[row] == 3 ? operand : NULL;
}

static bool is_over_last_axis(const Site *softmax) {
    return softmax &&
           (node_int(&softmax->node, "axis") == -1 || node_int(&softmax->node, "axis") == 3);
}

bool cpu_fuse_attention(Rewriter *rewriter, Site *site) {
    if (!site_is(site, "MatMul") || site_output(site)->tensor.type != TYPE_FLOAT32)
        return false;
    const Shape *result = &site_output(site)->tensor.shape;
    const Site *softmax = fact_made_only_for(site_input(site, 0), "Softmax");
    Scores scores = {0};
    if (!is_over_last_axis(softmax) || result->rank != 4 ||
        !has_same_batch(site_input(site, 0), result) ||
        !find_scores(site_input(softmax, 0), &scores))
        return false;
    Fact *inputs[] = {site_input(scores.product, 0), site_input(scores.product, 1),
                      site_input(site, 1), scores.bias};
    int64_t axes[] = {[9] = 0, 1, 2};
    for (size_t i = 0; i < 3; i++)
        if (!has_same_batch(inputs[i], result) ||
            !(inputs[i] = with_unbroken_rows(inputs[i], i == 1 ? 2 : 3, axes + 3 * i)))
            return false;
    Node node = {"SpelledAttention", CPU_DOMAIN};
    int64_t *kept = memcpy(NEW_ARRAY(rewriter->arena, int64_t, COUNT_OF(axes)), axes, sizeof axes);
    node_set_attribute(rewriter->arena, &node,
                       (Attribute){"axes", ATTRIBUTE_INTS, .integers = {kept, COUNT_OF(axes)}});
    node_set_attribute(rewriter->arena, &node,
                       (Attribute){"scale", ATTRIBUTE_FLOAT, .real = (float)scores.scale});
    rewriter_set_int(rewriter, &node, "divides", scores.divides);
    Fact *by_token = rewriter_insert(rewriter, site, node, (Facts){inputs, scores.bias ? 4 : 3});
    rewriter_replace(rewriter, site, cpu_transpose_node(rewriter, &(Order){4, {0, 2, 1, 3}}),
                     FACTS(by_token));
    return true;
}
