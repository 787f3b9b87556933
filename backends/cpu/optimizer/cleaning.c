// Rules that remove work and change no bit of any result.
#include "backends/cpu/optimizer/rules.h"

#include <math.h>

bool cpu_fold_constants(Rewriter *rewriter, Site *site) {
    bool reads_elements = !site_is(site, "Shape") && !site_is(site, "Size");
    FOR_EACH (input, site->inputs)
        if (*input && reads_elements && !fact_is_constant(*input))
            return false;
    return site->understood && rewriter_fold(rewriter, site);
}

bool cpu_fold_all_but_dequantization(Rewriter *rewriter, Site *site) {
    return !site_is(site, "DequantizeLinear") && cpu_fold_constants(rewriter, site);
}

bool cpu_drop_dead_node(Rewriter *rewriter, Site *site) {
    if (!site_is_unread(site, 0))
        return false;
    rewriter_remove(rewriter, site);
    return true;
}

static void append_bytes(Buffer *key, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        buffer_format(key, "%02x", ((const uint8_t *)data)[i]);
}

// False for the kinds that are not worth comparing.
static bool append_attribute(Buffer *key, const Attribute *attribute) {
    buffer_format(key, " %s=", attribute->name);
    switch (attribute->kind) {
    case ATTRIBUTE_INT: buffer_format(key, "%ld", (long)attribute->integer); return true;
    case ATTRIBUTE_FLOAT: buffer_format(key, "%a", attribute->real); return true;
    case ATTRIBUTE_STRING:
        append_bytes(key, attribute->text.data, attribute->text.size);
        return true;
    case ATTRIBUTE_INTS:
        FOR_EACH (integer, attribute->integers)
            buffer_format(key, "%ld,", (long)*integer);
        return true;
    default: return false;
    }
}

bool cpu_share_common_node(Rewriter *rewriter, Site *site) {
    // A twin shares the first input, so most nodes need no key.
    const Fact *first = site_input(site, 0);
    if (!site->understood || site->outputs.count != 1 || !first || first->readers < 2)
        return false;
    Buffer key = {rewriter->arena};
    buffer_format(&key, "%p", (const void *)site->node.schema);
    FOR_EACH (input, site->inputs)
        buffer_format(&key, " %p", (void *)*input);
    FOR_EACH (attribute, site->node.attributes)
        if (!append_attribute(&key, attribute))
            return false;
    Site *twin = name_map_get(&rewriter->notes, buffer_text(&key));
    if (twin && !twin->removed && *site_output(twin)->name)
        return rewriter_forward(rewriter, site, site_output(twin));
    name_map_set(&rewriter->notes, buffer_text(&key), site);
    return false;
}

// Adding +0 is no no-op for floats, since it turns -0 into +0.
static bool is_neutral(const Site *site, size_t index) {
    double number = fact_number(site_input(site, index));
    bool real = type_is_float(site_output(site)->tensor.type);
    if (site_is(site, "Mul") || (site_is(site, "Div") && index == 1))
        return number == 1;
    if (site_is(site, "Add"))
        return number == 0 && (!real || signbit(number));
    return site_is(site, "Sub") && index == 1 && number == 0 && !signbit(number);
}

static bool is_cast(const Site *site) { return site_is(site, "Cast") || site_is(site, "CastLike"); }

// Those that no attribute of Cast bears on.
static bool is_plain(ElementType type) {
    return type_set_has(FLOAT_TYPES | SIGNED_TYPES | UNSIGNED_TYPES | TYPES(BOOL), type);
}

// Whether the output is that input, given that it has the same type and shape.
static bool passes_on(const Site *site, size_t index) {
    static const char *const KEEP_ORDER[] = {"Identity", "Dropout", "Reshape",
                                             "Flatten",  "Squeeze", "Unsqueeze",
                                             "Expand",   "Tile",    "Concat"};
    for (size_t i = 0; i < COUNT_OF(KEEP_ORDER); i++)
        if (site_is(site, KEEP_ORDER[i]))
            return index == 0;
    if (is_cast(site))
        return index == 0 && is_plain(site_output(site)->tensor.type);
    return site->inputs.count == 2 && is_neutral(site, 1 - index);
}

bool cpu_drop_no_op(Rewriter *rewriter, Site *site) {
    if (!site->understood || !site_is_unread(site, 1))
        return false;
    const Tensor *output = &site_output(site)->tensor;
    for (size_t i = 0; i < 2; i++) {
        Fact *input = site_input(site, i);
        if (input && input->tensor.type == output->type &&
            shape_equal(&input->tensor.shape, &output->shape) && passes_on(site, i))
            return rewriter_forward(rewriter, site, input);
    }
    return false;
}

static bool holds_all_of(ElementType wide, ElementType narrow) {
    const TypeFacts *to = type_facts(wide), *from = type_facts(narrow);
    if (to->lowest > from->lowest || to->largest < from->largest)
        return false;
    if (!type_is_float(narrow))
        return !type_is_float(wide) || from->largest <= ldexpl(1, to->precision);
    return type_is_float(wide) && to->precision >= from->precision &&
           to->least_exponent <= from->least_exponent;
}

bool cpu_shorten_casts(Rewriter *rewriter, Site *site) {
    const Site *first = is_cast(site) ? fact_made_by(site_input(site, 0), NULL) : NULL;
    if (!is_cast(first))
        return false;
    Fact *source = site_input(first, 0);
    ElementType from = source->tensor.type, through = site_output(first)->tensor.type;
    ElementType to = site_output(site)->tensor.type;
    if (!is_plain(from) || !is_plain(through) || !is_plain(to) || !holds_all_of(through, from))
        return false;
    // An integer that does not fit wraps, and the same value as a float does not.
    if (!type_is_float(from) && type_is_float(through) && type_is_integer(to) &&
        !holds_all_of(to, from))
        return false;
    if (to == from)
        return rewriter_forward(rewriter, site, source);
    Node cast = rewriter_node("Cast");
    rewriter_set_int(rewriter, &cast, "to", to);
    rewriter_replace(rewriter, site, cast, FACTS(source));
    return true;
}
