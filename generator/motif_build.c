#include "generator/motif_build.h"

#include "generator/bends.h"
#include "oracle/rounding.h"

#include <string.h>

enum { MOST_ITEMS = 2 * MAX_RANK };

struct Scene {
    Builder *builder;
    Bends bends;
    NameMap slots, symbols;
};

typedef struct {
    Number items[MOST_ITEMS];
    size_t count;
} Numbers;

static const Term *resolve(Scene *scene, const Term *term) {
    while (term->kind == TERM_EITHER)
        term = &term->parts.items[choose_below(scene->builder->choices, term->parts.count)];
    return term;
}

static Slot *named_slot(Scene *scene, const Term *term) {
    Slot *slot = name_map_get(&scene->slots, term->name);
    if (!slot || !term->indexed)
        return slot;
    Slot *const *others = term->indexed == ITS_OPERAND ? slot->operands : slot->results;
    return others ? others[(size_t)term->number] : NULL;
}

static void append_number(Scene *scene, Numbers *numbers, Number number) {
    if (numbers->count == MOST_ITEMS)
        builder_give_up(scene->builder);
    numbers->items[numbers->count++] = number;
}

static void append_dims(Scene *scene, const Term *term, const Need *need, Numbers *numbers) {
    const Slot *slot = term->name ? named_slot(scene, term) : NULL;
    Shape shape = slot ? slot->value->shape : builder_needed_shape(scene->builder, need);
    int from = term->kind == TERM_CHANNELS, to = shape.rank;
    if (term->kind == TERM_EXTENT) {
        from = (int)term->number + (term->number < 0 ? shape.rank : 0);
        to = from + 1;
    }
    if (from < 0 || from > to || to > shape.rank)
        builder_give_up(scene->builder);
    for (int axis = from; axis < to; axis++)
        append_number(scene, numbers,
                      term->kind == TERM_CHANNELS && axis > 1 ? 1 : (Number)shape.dims[axis]);
}

static Number symbol_extent(Scene *scene, const char *name) {
    if (!name_map_get(&scene->symbols, name)) {
        int64_t dim = builder_dim(scene->builder);
        name_map_set(&scene->symbols, name, CLONE(scene->builder->arena, &dim));
    }
    return (Number) * (const int64_t *)name_map_get(&scene->symbols, name);
}

static void append_numbers(Scene *scene, const Term *term, const Need *need, Numbers *numbers) {
    term = resolve(scene, term);
    Numbers factors = {0};
    Number product = 1;
    switch (term->kind) {
    case TERM_NUMBER: append_number(scene, numbers, term->number); break;
    case TERM_DRAWN: append_number(scene, numbers, (Number)builder_dim(scene->builder)); break;
    case TERM_SYMBOL: append_number(scene, numbers, symbol_extent(scene, term->name)); break;
    case TERM_OMITTED: break;
    case TERM_WANTED:
    case TERM_EXTENT:
    case TERM_SHAPE:
    case TERM_CHANNELS: append_dims(scene, term, need, numbers); break;
    case TERM_LEAF:
    case TERM_LIST:
        FOR_EACH (part, term->parts)
            append_numbers(scene, part, need, numbers);
        break;
    case TERM_PRODUCT:
        FOR_EACH (part, term->parts)
            append_numbers(scene, part, need, &factors);
        for (size_t i = 0; i < factors.count; i++)
            product *= factors.items[i];
        append_number(scene, numbers, product);
        break;
    default: builder_give_up(scene->builder);
    }
}

static Numbers numbers_of(Scene *scene, const Term *term, const Need *need) {
    Numbers numbers = {0};
    append_numbers(scene, term, need, &numbers);
    return numbers;
}

static Numbers bent_numbers_of(Scene *scene, const Term *term) {
    Numbers numbers = numbers_of(scene, term, &(Need){0});
    Number *one = &numbers.items[choose_below(scene->builder->choices, numbers.count)];
    *one = bend_number(&scene->bends, *one);
    return numbers;
}

static Number fitted(ElementType type, Number number) {
    const TypeFacts *facts = type_facts(type);
    return round_to_type(type, type_is_float(type)
                                   ? number
                                   : LESSER(GREATER(number, facts->lowest), facts->largest));
}

static Slot *build_literal(Scene *scene, const Term *term, const Need *need) {
    Builder *builder = scene->builder;
    Numbers numbers = bent_numbers_of(scene, term);
    Shape shape = term->kind == TERM_LIST ? SHAPE((int64_t)numbers.count) : SCALAR;
    if (term->kind != TERM_LIST)
        bend_shape(&scene->bends, &shape);
    // Exporters write shapes and indices as int64.
    bool indexes = type_set_has(need->types, TYPE_INT64) && !(need->types & FLOAT_TYPES);
    Tensor *tensor = builder_tensor(
        builder, indexes ? TYPE_INT64 : builder_type(builder, need->types & ~TYPES(STRING)),
        &shape);
    for (size_t i = 0; numbers.count && i < tensor->count; i++)
        tensor_set(tensor, i, fitted(tensor->type, numbers.items[i % numbers.count]));
    return bend_constant(&scene->bends, tensor);
}

static Slot *build_leaf(Scene *scene, const Term *term, Need need) {
    Builder *builder = scene->builder;
    need.types &= term->types ? term->types : REAL_TYPES;
    if (term->domain.nonzero || term->domain.least != 0 || term->domain.most != 0)
        need.domain = term->domain;
    Shape shape = {0};
    if (!term->open_ended) {
        Numbers dims = numbers_of(scene, term, &need);
        for (; shape.rank < (int)LESSER(dims.count, MAX_RANK); shape.rank++)
            shape.dims[shape.rank] = (int64_t)fitted(TYPE_INT32, dims.items[shape.rank]);
        bend_shape(&scene->bends, &shape);
        need = (Need){&shape, .types = need.types, .domain = need.domain};
    }
    // This is where a motif joins the graph before it.
    Slot *existing = term->leaf == LEAF_ANY && choose_percent(builder->choices, 60)
                         ? builder_find(builder, &need)
                         : NULL;
    if (existing)
        return existing;
    bool constant =
        term->leaf == LEAF_ANY ? choose_percent(builder->choices, 10) : term->leaf == LEAF_CONSTANT;
    return builder_make(builder, &need, constant != bend_now(&scene->bends));
}

static Attribute build_attribute(Scene *scene, const Step *step, const char *name,
                                 const Term *term) {
    Arena *arena = scene->builder->arena;
    if (term->kind == TERM_TEXT)
        return (Attribute){name, ATTRIBUTE_STRING, .text = bytes_of_string(term->name)};
    // A name stands for the element type of its value.
    const Slot *slot = term->kind == TERM_NAME ? named_slot(scene, term) : NULL;
    if (slot)
        return (Attribute){name, ATTRIBUTE_INT, .integer = slot->value->type};
    const AttributeSchema *declared = schema_attribute(step->node.schema, name);
    // The specification gives a flag no meaning but for 0 and 1.
    bool is_flag = declared && declared->attribute.kind == ATTRIBUTE_INT && !strstr(name, "axis") &&
                   term->kind == TERM_NUMBER && (term->number == 0 || term->number == 1);
    Numbers numbers = is_flag ? (Numbers){{(term->number != 0) != bend_now(&scene->bends)}, 1}
                              : bent_numbers_of(scene, term);
    int64_t *integers = NEW_ARRAY(arena, int64_t, MOST_ITEMS);
    float *reals = NEW_ARRAY(arena, float, MOST_ITEMS);
    for (size_t i = 0; i < numbers.count; i++) {
        integers[i] = (int64_t)fitted(TYPE_INT64, numbers.items[i]);
        reals[i] = (float)numbers.items[i];
    }
    switch (declared                  ? declared->attribute.kind
            : term->kind == TERM_LIST ? ATTRIBUTE_INTS
                                      : ATTRIBUTE_FLOAT) {
    case ATTRIBUTE_INT: return (Attribute){name, ATTRIBUTE_INT, .integer = integers[0]};
    case ATTRIBUTE_FLOAT: return (Attribute){name, ATTRIBUTE_FLOAT, .real = reals[0]};
    case ATTRIBUTE_FLOATS:
        return (Attribute){name, ATTRIBUTE_FLOATS, .reals = {reals, numbers.count}};
    default: return (Attribute){name, ATTRIBUTE_INTS, .integers = {integers, numbers.count}};
    }
}

static Slot *build_term(Scene *scene, const Term *term, const Need *need);

typedef struct {
    Scene *scene;
    const Need *outer; // what the consumer of this call asks for
    const Term *operands[MAX_OPERANDS];
} CallSite;

static bool asks_for_wanted_shape(const Term *term) {
    return term->kind == TERM_LEAF && term->parts.count == 1 &&
           term->parts.items->kind == TERM_WANTED;
}

static bool supply(void *context, size_t index, const Need *need, Slot **slot) {
    const CallSite *site = context;
    const Term *term = site->operands[index];
    if (term->kind == TERM_DRAWN)
        return false;
    // A call hands its consumer's shape on to its first operand, as through a DequantizeLinear.
    Need passed = *need;
    if (index == 0 && (asks_for_wanted_shape(term) || term->kind == TERM_CALL) &&
        !need->least_rank && !need->shape) {
        passed = *site->outer;
        passed.types = need->types;
        passed.domain = need->domain;
    }
    *slot = build_term(site->scene, term, &passed);
    return true;
}

static void fix_operands(Scene *scene, const Term *call, CallSite *site, Step *step) {
    const Schema *schema = step->node.schema;
    size_t count = LESSER(call->parts.count, LESSER(schema->most_inputs, MAX_OPERANDS));
    for (size_t i = 0; i < count; i++)
        site->operands[i] = resolve(scene, &call->parts.items[i]);
    if (count >= 2 && schema_input(schema, 0)->constraint == schema_input(schema, 1)->constraint &&
        bend_now(&scene->bends)) {
        const Term *first = site->operands[0];
        site->operands[0] = site->operands[1];
        site->operands[1] = first;
    }
    if (count && schema_input(schema, count - 1)->arity == ARITY_OPTIONAL &&
        bend_now(&scene->bends))
        count--;
    step->supplier = supply;
    step->supplier_context = site;
    step->supplied_count = count;
    // Values that exist decide the type, before any literal is made.
    for (size_t i = 0; i < count; i++) {
        const Slot *slot =
            site->operands[i]->kind == TERM_NAME ? named_slot(scene, site->operands[i]) : NULL;
        if (slot)
            step->types[schema_input(schema, i)->constraint] = slot->value->type;
    }
}

static Slot *build_call(Scene *scene, const Term *call, const Need *need) {
    Builder *builder = scene->builder;
    Step step =
        step_begin(builder, call->ops.items[choose_below(builder->choices, call->ops.count)]);
    bend_operator(&scene->bends, &step);
    CallSite site = {scene, need};
    fix_operands(scene, call, &site, &step);
    ElementType *result_type = &step.types[schema_output(step.node.schema, 0)->constraint];
    if (!*result_type && __builtin_popcount(need->types) == 1)
        *result_type = (ElementType)__builtin_ctz(need->types);
    FOR_EACH (attribute, call->attributes) {
        const Term *value = resolve(scene, attribute);
        if (value->kind != TERM_DRAWN && value->kind != TERM_OMITTED)
            LIST_PUSH(builder->arena, step.fixed,
                      build_attribute(scene, &step, attribute->label, value));
    }
    if (call->open_ended)
        step_draw(&step);
    for (size_t i = 0; !call->open_ended && i < step.supplied_count; i++)
        if (site.operands[i]->kind == TERM_CALL)
            step_operand(&step, i, (Need){0});
    return step_finish(&step);
}

static Slot *build_term(Scene *scene, const Term *term, const Need *need) {
    term = resolve(scene, term);
    Slot *slot = NULL;
    switch (term->kind) {
    case TERM_OMITTED: return NULL;
    case TERM_CALL: return build_call(scene, term, need);
    case TERM_LEAF: return build_leaf(scene, term, *need);
    case TERM_NAME:
        slot = named_slot(scene, term);
        return slot ? bend_edge(&scene->bends, slot) : NULL;
    default: return build_literal(scene, term, need);
    }
}

Slot *motif_build(Builder *builder, const Motif *motif) {
    Scene scene = {
        builder, bends_begin(builder), {.arena = builder->arena}, {.arena = builder->arena}};
    size_t first_slot = builder->slots.count;
    Slot *last = NULL;
    FOR_EACH (statement, motif->statements) {
        const Term *term = resolve(&scene, statement);
        Need need = {.types = term->kind == TERM_CALL || term->types ? REAL_TYPES : FLOAT_TYPES};
        last = build_term(&scene, term, &need);
        name_map_set(&scene.slots, statement->label, last);
    }
    // A second consumer mostly stops a fusion, so that too is a bend.
    for (size_t i = first_slot; i < builder->slots.count; i++) {
        Slot *slot = builder->slots.items[i];
        if (slot == last || slot->form != FORM_COMPUTED || !slot->consumed || slot->hidden)
            continue;
        slot->hidden = !(choose_percent(builder->choices, 50) && bend_now(&scene.bends));
        slot->exposed = !slot->hidden && choose_percent(builder->choices, 50);
    }
    return last;
}

Scene *scene_create(Builder *builder) {
    Scene scene = {.builder = builder,
                   .bends.builder = builder,
                   .slots.arena = builder->arena,
                   .symbols.arena = builder->arena};
    return CLONE(builder->arena, &scene);
}

void scene_name(Scene *scene, const char *name, const Slot *slot) {
    name_map_set(&scene->slots, name, slot);
}

void scene_draw_operand(Scene *scene, Step *step, size_t index, const Term *term) {
    CallSite site = {scene, &(Need){0}};
    Step outer = *step;
    site.operands[index] = resolve(scene, term);
    // What a motif has fixed comes first.
    step_optional(step, index, 0, (Need){0});
    if (step->settled >> index & 1)
        return;
    step->supplier = supply;
    step->supplier_context = &site;
    step->supplied_count = index + 1;
    step_optional(step, index, 100, (Need){0});
    step->supplier = outer.supplier;
    step->supplier_context = outer.supplier_context;
    step->supplied_count = outer.supplied_count;
}

void scene_draw_attribute(Scene *scene, Step *step, const Term *term) {
    const Term *value = resolve(scene, term);
    if (value->kind != TERM_DRAWN && value->kind != TERM_OMITTED)
        step_attribute(step, build_attribute(scene, step, term->label, value));
}
