// Rules that keep data in 8 bits between a DequantizeLinear and a QuantizeLinear.
#include "backends/cpu/operators/math/elementwise.h"
#include "backends/cpu/optimizer/rules.h"

#include <math.h>

enum { MAX_LAYOUT_NODES = 8 };

// The constant parameters of a QuantizeLinear or a DequantizeLinear.
typedef struct {
    ElementType type, real_type;
    Fact *scale, *zero; // the zero point may be NULL
} Coding;

static bool coding_of(const Site *site, Coding *coding) {
    if (!site)
        return false;
    bool quantizes = site_is(site, "QuantizeLinear");
    ElementType from = site_input(site, 0)->tensor.type, to = site_output(site)->tensor.type;
    *coding = (Coding){quantizes ? to : from, quantizes ? from : to, site_input(site, 1),
                       site_input(site, 2)};
    return fact_is_constant(coding->scale) && coding->scale->tensor.type == coding->real_type &&
           (!coding->zero || fact_is_constant(coding->zero)) &&
           !node_int(&site->node, "block_size") && !node_int(&site->node, "precision");
}

static bool is_byte(ElementType type) { return type == TYPE_UINT8 || type == TYPE_INT8; }
static double zero_of(const Coding *coding) { return coding->zero ? fact_number(coding->zero) : 0; }

// Whether quantizing undoes dequantizing. With 11 bits or more, and no overflow or underflow, the
// two roundings together stay under half a step.
static bool round_trips(const Coding *first, const Coding *last) {
    const TypeFacts *real = type_facts(first->real_type);
    double scale = fact_number(first->scale);
    return is_byte(first->type) && first->type == last->type && zero_of(first) == zero_of(last) &&
           scale == fact_number(last->scale) && real->precision >= 11 &&
           fabs(scale) >= ldexp(1, real->least_exponent) && fabs(scale) <= real->largest / 256;
}

// A MaxPool only picks elements, and a positive scale keeps their order.
static bool is_layout(const Site *site, const Coding *coding) {
    if (site_is(site, "MaxPool"))
        return site->outputs.count == 1 && fact_number(coding->scale) > 0;
    return site_is(site, "Reshape") || site_is(site, "Flatten") || site_is(site, "Squeeze") ||
           site_is(site, "Unsqueeze") || site_is(site, "Transpose");
}

bool cpu_quantize_layout(Rewriter *rewriter, Site *site) {
    Coding first, last;
    if (!site_is(site, "QuantizeLinear") || !coding_of(site, &last))
        return false;
    const Site *path[MAX_LAYOUT_NODES], *source = fact_made_by(site_input(site, 0), NULL);
    size_t count = 0;
    for (; count < MAX_LAYOUT_NODES && is_layout(source, &last);
         source = fact_made_by(site_input(source, 0), NULL))
        path[count++] = source;
    if (!site_is(source, "DequantizeLinear") || !coding_of(source, &first) ||
        !round_trips(&first, &last))
        return false;
    Fact *bytes = site_input(source, 0);
    while (count--) {
        Facts inputs = FACTS(bytes, site_input(path[count], 1));
        inputs.count = path[count]->inputs.count;
        Node node = path[count]->node;
        // Its older versions have no bytes.
        node.schema = node_is(&node, "MaxPool") ? rewriter_node(node.op).schema : node.schema;
        bytes = rewriter_insert(rewriter, site, node, inputs);
    }
    return rewriter_forward(rewriter, site, bytes);
}

// Whether the scales are one, or one for each place along the axis, and so moderate that no float
// between the two conversions could have overflowed or underflowed.
static bool suits_integers(const Site *site, int axis, Coding *coding) {
    if (!coding_of(site, coding) || coding->real_type != TYPE_FLOAT32)
        return false;
    const Tensor *scales = &coding->scale->tensor;
    for (size_t i = 0; i < scales->count; i++)
        if (!(cpu_real(scales, i) > 1e-15 && cpu_real(scales, i) < 1e10))
            return false;
    int64_t given = node_int(&site->node, "axis"), rank = site_output(site)->tensor.shape.rank;
    if (coding->zero && !shape_equal(&coding->zero->tensor.shape, &scales->shape))
        return false;
    return scales->count == 1 || (axis >= 0 && site->node.schema->version >= 13 &&
                                  (given == axis || given == axis - rank));
}

static Fact *zero_point(Rewriter *rewriter, const Coding *coding) {
    if (coding->zero)
        return coding->zero;
    Tensor zeros = coding->scale->tensor;
    zeros.type = coding->type;
    zeros.data = arena_allocate(rewriter->arena, zeros.count, 1);
    return rewriter_constant(rewriter, &zeros);
}

// The int32 behind a bias, if it is in the units of the products and adding it cannot overflow.
static Fact *integer_bias(const Fact *bias, const Coding *x, const Coding *weights) {
    const Site *source = fact_made_by(bias, "DequantizeLinear");
    Coding coding;
    if (!suits_integers(source, 0, &coding) || coding.type != TYPE_INT32 ||
        !fact_is_constant(site_input(source, 0)))
        return NULL;
    const Tensor *values = &site_input(source, 0)->tensor, *scales = &coding.scale->tensor;
    const Tensor *factors = &weights->scale->tensor;
    for (size_t i = 0; i < values->count; i++) {
        float unit = (float)(fact_number(x->scale) * cpu_real(factors, i % factors->count));
        if (cpu_real(scales, i % scales->count) != unit || fabs(cpu_real(values, i)) > 0x1p30 ||
            (coding.zero && cpu_real(&coding.zero->tensor, i % scales->count) != 0))
            return NULL;
    }
    return site_input(source, 0);
}

// An elementwise operator on two byte tensors goes through float32 a block at a time.
static bool fuse_pair(Rewriter *rewriter, Site *site, const Site *core) {
    VectorOp op = cpu_vector_op_of(&core->node);
    if (!cpu_vector_op_is_binary(op))
        return false;
    const Site *sites[] = {fact_made_by(site_input(core, 0), "DequantizeLinear"),
                           fact_made_by(site_input(core, 1), "DequantizeLinear"), site};
    Coding codings[COUNT_OF(sites)];
    for (size_t i = 0; i < COUNT_OF(sites); i++)
        if (!suits_integers(sites[i], -1, &codings[i]) || !is_byte(codings[i].type) ||
            !shape_equal(&site_output(sites[i])->tensor.shape, &site_output(site)->tensor.shape))
            return false;
    Facts inputs = FACTS(site_input(sites[0], 0), site_input(sites[1], 0));
    LIST_DETACH(rewriter->arena, inputs);
    for (size_t i = 0; i < COUNT_OF(sites); i++) {
        LIST_PUSH(rewriter->arena, inputs, codings[i].scale);
        LIST_PUSH(rewriter->arena, inputs, zero_point(rewriter, &codings[i]));
    }
    Node node = {"QuantizedPair", CPU_DOMAIN};
    const char *name = site_is(core, "Sum") ? "Add" : core->node.op;
    node_set_attribute(rewriter->arena, &node,
                       (Attribute){"op", ATTRIBUTE_STRING, .text = bytes_of_string(name)});
    rewriter_replace(rewriter, site, node, inputs);
    return true;
}

bool cpu_use_integer_kernel(Rewriter *rewriter, Site *site) {
    enum { MAX_DEPTH = (1 << 30) / (255 * 255) };
    const Site *core =
        site_is(site, "QuantizeLinear") ? fact_made_only_for(site_input(site, 0), NULL) : NULL;
    bool convolves = site_is(core, "Conv");
    if (!convolves && !site_is(core, "MatMul"))
        return core && fuse_pair(rewriter, site, core);
    const Site *left = fact_made_by(site_input(core, 0), "DequantizeLinear");
    const Site *right = fact_made_by(site_input(core, 1), "DequantizeLinear");
    const Shape *shape = &site_input(core, 1)->tensor.shape;
    size_t depth = convolves ? shape_span(shape, 1, shape->rank)
                             : (size_t)shape->dims[GREATER(shape->rank - 2, 0)];
    int column_axis = shape->rank > 1 ? shape->rank - 1 : -1;
    Coding x, weights, y;
    if (depth > MAX_DEPTH || !suits_integers(left, -1, &x) || !suits_integers(site, -1, &y) ||
        !suits_integers(right, convolves ? 0 : column_axis, &weights) || !is_byte(x.type) ||
        !is_byte(weights.type) || !is_byte(y.type))
        return false;
    Node node = rewriter_node(convolves ? "QLinearConv" : "QLinearMatMul");
    node.attributes = core->node.attributes;
    Fact *bias = site_input(core, 2), *whole = bias ? integer_bias(bias, &x, &weights) : NULL;
    if (whole)
        bias = whole;
    else if (bias)
        node = rewriter_fused(rewriter, node);
    Facts inputs = FACTS(site_input(left, 0), x.scale, zero_point(rewriter, &x),
                         site_input(right, 0), weights.scale, zero_point(rewriter, &weights),
                         y.scale, zero_point(rewriter, &y), bias);
    inputs.count -= !bias;
    rewriter_replace(rewriter, site, node, inputs);
    return true;
}
