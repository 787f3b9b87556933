// Rules that turn a group of float32 nodes into one.
#include "backends/cpu/optimizer/rules.h"

#include <math.h>

static bool gives_floats(const Site *site, const char *op) {
    return site_is(site, op) && site_output(site)->tensor.type == TYPE_FLOAT32 &&
           site_output(site)->tensor.count;
}

static bool same_shape(const Fact *a, const Fact *b) {
    return shape_equal(&a->tensor.shape, &b->tensor.shape);
}

static bool scale_filters(const Site *normalization, const Site *conv, Tensor *weights,
                          Tensor *bias) {
    const Tensor *scale = &site_input(normalization, 1)->tensor;
    const Tensor *shift = &site_input(normalization, 2)->tensor;
    const Tensor *mean = &site_input(normalization, 3)->tensor;
    const Tensor *variance = &site_input(normalization, 4)->tensor;
    const float *old = site_input(conv, 1)->tensor.data;
    const Fact *old_bias = site_input(conv, 2);
    double epsilon = node_float(&normalization->node, "epsilon");
    size_t length = weights->count / bias->count;
    float *scaled = weights->data;
    bool sound = true;
    for (size_t filter = 0; filter < bias->count; filter++) {
        double factor = cpu_real(scale, filter) / sqrt(cpu_real(variance, filter) + epsilon);
        double offset =
            (old_bias ? cpu_real(&old_bias->tensor, filter) : 0) - cpu_real(mean, filter);
        cpu_set_real(bias, filter, offset * factor + cpu_real(shift, filter));
        sound &= isfinite(cpu_real(bias, filter)) && factor != 0;
        for (size_t i = filter * length; i < (filter + 1) * length; i++) {
            scaled[i] = (float)(old[i] * factor);
            sound &= old[i] == 0 || isnormal(scaled[i]);
        }
    }
    return sound;
}

bool cpu_fold_batch_normalization(Rewriter *rewriter, Site *site) {
    if (!gives_floats(site, "BatchNormalization") || node_int(&site->node, "training_mode") ||
        !site_is_unread(site, 1))
        return false;
    const Site *conv = fact_made_only_for(site_input(site, 0), "Conv");
    if (!conv || !fact_is_constant(site_input(conv, 1)) ||
        (site_input(conv, 2) && !fact_is_constant(site_input(conv, 2))))
        return false;
    for (size_t i = 1; i < site->inputs.count; i++)
        if (!fact_is_constant(site_input(site, i)))
            return false;
    const Shape *shape = &site_input(conv, 1)->tensor.shape;
    Tensor *weights = tensor_create(rewriter->arena, TYPE_FLOAT32, shape);
    Tensor *bias = tensor_create(rewriter->arena, TYPE_FLOAT32, &SHAPE(shape->dims[0]));
    if (!weights || !bias || !scale_filters(site, conv, weights, bias))
        return false;
    rewriter_replace(rewriter, site, conv->node,
                     FACTS(site_input(conv, 0), rewriter_constant(rewriter, weights),
                           rewriter_constant(rewriter, bias)));
    return true;
}

// The operand beside a constant that is `number`, in either place.
static Fact *beside(const Site *site, double number) {
    for (size_t i = 0; site && i < 2; i++)
        if (fact_number(site_input(site, i)) == number)
            return site_input(site, 1 - i);
    return NULL;
}

// The input of a mean over its last axes, of which `axis` is the first.
static Fact *averaged(const Fact *mean, int *axis) {
    const Site *site = fact_made_by(mean, "ReduceMean");
    if (!site)
        return NULL;
    const Shape *from = &site_input(site, 0)->tensor.shape, *to = &mean->tensor.shape;
    for (*axis = 0; *axis < to->rank && from->dims[*axis] == to->dims[*axis];)
        ++*axis;
    bool fits = from->rank == to->rank && *axis < to->rank && shape_span(to, *axis, to->rank) == 1;
    return fits ? site_input(site, 0) : NULL;
}

static bool is_square_of(const Fact *square, const Fact *base) {
    const Site *site = fact_made_by(square, NULL);
    return site && site_input(site, 0) == base && same_shape(square, base) &&
           ((site_is(site, "Mul") && site_input(site, 1) == base) ||
            (site_is(site, "Pow") && fact_number(site_input(site, 1)) == 2));
}

// (x - mean(x)) / sqrt(mean((x - mean(x))^2) + epsilon)
static bool fuse_standardization(Rewriter *rewriter, Site *site) {
    const Fact *deviation = site_input(site, 0);
    const Site *difference = fact_made_by(deviation, "Sub");
    const Site *root = fact_made_only_for(site_input(site, 1), "Sqrt");
    const Site *sum = root ? fact_made_only_for(site_input(root, 0), "Add") : NULL;
    if (!difference || !sum)
        return false;
    size_t place = isnan(fact_number(site_input(sum, 0)));
    double epsilon = fact_number(site_input(sum, place));
    Fact *x = site_input(difference, 0);
    int axis = 0, variance_axis = 0;
    if (isnan(epsilon) || averaged(site_input(difference, 1), &axis) != x ||
        !is_square_of(averaged(site_input(sum, 1 - place), &variance_axis), deviation) ||
        axis != variance_axis || !same_shape(site_output(site), x))
        return false;
    Shape row = {x->tensor.shape.rank - axis};
    memcpy(row.dims, x->tensor.shape.dims + axis, (size_t)row.rank * sizeof *row.dims);
    Tensor *ones = tensor_create(rewriter->arena, TYPE_FLOAT32, &row);
    if (!ones)
        return false;
    for (size_t i = 0; i < ones->count; i++)
        cpu_set_real(ones, i, 1);
    Node node = rewriter_node("LayerNormalization");
    rewriter_set_int(rewriter, &node, "axis", axis);
    node_set_attribute(rewriter->arena, &node,
                       (Attribute){"epsilon", ATTRIBUTE_FLOAT, .real = (float)epsilon});
    rewriter_replace(rewriter, site, node, FACTS(x, rewriter_constant(rewriter, ones)));
    return true;
}

static bool is_all_ones(const Fact *fact) {
    bool ones = fact_is_constant(fact);
    for (size_t i = 0; ones && i < fact->tensor.count; i++)
        ones = cpu_real(&fact->tensor, i) == 1;
    return ones;
}

// A Mul or an Add that follows becomes the scale or the bias, if that place is free.
static bool absorb_affine(Rewriter *rewriter, Site *site, size_t place) {
    const Site *norm = fact_made_only_for(site_input(site, place), "LayerNormalization");
    Fact *other = site_input(site, 1 - place);
    if (!norm || site_input(norm, 2) || !same_shape(other, site_input(norm, 1)))
        return false;
    if (site_is(site, "Add"))
        rewriter_replace(rewriter, site, norm->node,
                         FACTS(site_input(norm, 0), site_input(norm, 1), other));
    else if (is_all_ones(site_input(norm, 1)))
        rewriter_replace(rewriter, site, norm->node, FACTS(site_input(norm, 0), other));
    else
        return false;
    return true;
}

bool cpu_fuse_layer_normalization(Rewriter *rewriter, Site *site) {
    if (gives_floats(site, "Div"))
        return fuse_standardization(rewriter, site);
    return (gives_floats(site, "Mul") || gives_floats(site, "Add")) &&
           (absorb_affine(rewriter, site, 0) || absorb_affine(rewriter, site, 1));
}

// The x of 1 + erf(x / sqrt(2)).
static Fact *gated_by(const Fact *gate) {
    const Site *erf = fact_made_only_for(beside(fact_made_only_for(gate, "Add"), 1), "Erf");
    const Site *scaling = erf ? fact_made_only_for(site_input(erf, 0), NULL) : NULL;
    if (site_is(scaling, "Div") && fact_number(site_input(scaling, 1)) == (float)M_SQRT2)
        return site_input(scaling, 0);
    return site_is(scaling, "Mul") ? beside(scaling, (float)M_SQRT1_2) : NULL;
}

// x * 0.5 * (1 + erf(x / sqrt(2))), in any order and grouping.
bool cpu_fuse_gelu(Rewriter *rewriter, Site *site) {
    for (size_t place = 0; place < 2 && gives_floats(site, "Mul"); place++) {
        const Site *inner = fact_made_only_for(site_input(site, place), "Mul");
        if (!inner)
            continue;
        Fact *factors[] = {site_input(inner, 0), site_input(inner, 1), site_input(site, 1 - place)};
        for (size_t gate = 0; gate < 3; gate++) {
            Fact *x = gated_by(factors[gate]), *a = factors[(gate + 1) % 3];
            Fact *b = factors[(gate + 2) % 3];
            if (x && (a == x || b == x) && fact_number(a == x ? b : a) == 0.5 &&
                same_shape(site_output(site), x)) {
                rewriter_replace(rewriter, site, rewriter_node("Gelu"), FACTS(x));
                return true;
            }
        }
    }
    return false;
}
