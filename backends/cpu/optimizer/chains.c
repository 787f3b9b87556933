// Rules that make an elementwise float32 node one more link in the chain of the node before it.
// The nodes that they make keep the schema of the operator that they extend, for its defaults.
#include "backends/cpu/operators/math/chain.h"
#include "backends/cpu/operators/math/elementwise.h"
#include "backends/cpu/optimizer/rules.h"

// Whether the site can be a link whose running value is the input at `place`.
static bool can_link(const Site *site, size_t place) {
    if (!site || !site->understood || place >= site->inputs.count)
        return false;
    const Tensor *output = &site_output(site)->tensor;
    if (output->type != TYPE_FLOAT32 || !output->count ||
        cpu_vector_op_of(&site->node) == VECTOR_NONE)
        return false;
    const Fact *other = site_input(site, 1 - place);
    return shape_equal(&site_input(site, place)->tensor.shape, &output->shape) &&
           (!other || cpu_link_fits(&other->tensor.shape, &output->shape, &(Link){0}));
}

static bool has_room(const Site *site) {
    return node_strings(&site->node, "links").count < MAX_LINKS;
}

// How many inputs come before the operands of its links, or 0 if it cannot have any.
static size_t inputs_of_product(const Site *site) {
    static const char *const PRODUCTS[] = {"MatMul", "Conv", "MatMulInteger", "MatMulNBits"};
    const Schema *schema = site->node.schema;
    for (size_t i = 0; schema && i < COUNT_OF(PRODUCTS); i++)
        if (string_equal(schema->op, PRODUCTS[i]))
            return schema->most_inputs;
    return 0;
}

static void add_link(Arena *arena, const Site *site, size_t place, Node *node, Facts *inputs) {
    Texts old_links = node_strings(node, "links");
    Integers old_swapped = node_ints(node, "swapped");
    size_t count = old_links.count + 1;
    Bytes *links = NEW_ARRAY(arena, Bytes, count);
    int64_t *swapped = NEW_ARRAY(arena, int64_t, count);
    for (size_t i = 0; i < old_links.count; i++) {
        links[i] = old_links.items[i];
        swapped[i] = old_swapped.items[i];
    }
    links[count - 1] = bytes_of_string(site_is(site, "Sum") ? "Add" : site->node.op);
    swapped[count - 1] = (int64_t)place;
    LIST_DETACH(arena, node->attributes);
    node_set_attribute(arena, node,
                       (Attribute){"links", ATTRIBUTE_STRINGS, .texts = {links, count}});
    node_set_attribute(arena, node,
                       (Attribute){"swapped", ATTRIBUTE_INTS, .integers = {swapped, count}});
    LIST_DETACH(arena, *inputs);
    if (site->inputs.count == 2)
        LIST_PUSH(arena, *inputs, site_input(site, 1 - place));
}

static bool extend(Rewriter *rewriter, Site *site, size_t place, Node node, Facts inputs) {
    node.domain = CPU_DOMAIN;
    add_link(rewriter->arena, site, place, &node, &inputs);
    rewriter_replace(rewriter, site, node, inputs);
    return true;
}

static Facts all_inputs(Rewriter *rewriter, const Site *core) {
    Facts inputs = core->inputs;
    LIST_DETACH(rewriter->arena, inputs);
    while (inputs.count < inputs_of_product(core))
        LIST_PUSH(rewriter->arena, inputs, NULL);
    return inputs;
}

bool cpu_fuse_epilogue(Rewriter *rewriter, Site *site) {
    if (site_is(site, "Cast") && site_output(site)->tensor.type == TYPE_FLOAT32) {
        const Site *core = fact_made_only_for(site_input(site, 0), "MatMulInteger");
        if (core)
            rewriter_replace(rewriter, site, rewriter_fused(rewriter, core->node),
                             all_inputs(rewriter, core));
        return core != NULL;
    }
    for (size_t place = 0; place < 2; place++) {
        const Site *core =
            can_link(site, place) ? fact_made_only_for(site_input(site, place), NULL) : NULL;
        if (core && inputs_of_product(core) && has_room(core))
            return extend(rewriter, site, place, rewriter_fused(rewriter, core->node),
                          all_inputs(rewriter, core));
    }
    return false;
}

bool cpu_fuse_chain(Rewriter *rewriter, Site *site) {
    for (size_t place = 0; place < 2; place++) {
        const Site *earlier =
            can_link(site, place) ? fact_made_only_for(site_input(site, place), NULL) : NULL;
        if (earlier && string_equal(earlier->node.op, "Chain") && has_room(earlier))
            return extend(rewriter, site, place, earlier->node, earlier->inputs);
        size_t start = !can_link(earlier, 0);
        if (!earlier || !can_link(earlier, start))
            continue;
        Node node = {"Chain"};
        Facts inputs = FACTS(site_input(earlier, start));
        add_link(rewriter->arena, earlier, start, &node, &inputs);
        return extend(rewriter, site, place, node, inputs);
    }
    return false;
}
