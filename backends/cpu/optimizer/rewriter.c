#include "backends/cpu/optimizer/rewriter.h"

#include "backends/cpu/loading.h"
#include "backends/cpu/operators/operators.h"

#include <math.h>

bool site_awaits_shapes(const Site *site) {
    FOR_EACH (input, site->inputs)
        if (*input && !(*input)->tensor.type)
            return true;
    return false;
}

bool site_is_unread(const Site *site, size_t from) {
    for (size_t i = from; i < site->outputs.count; i++)
        if (site->outputs.items[i]->readers || site->outputs.items[i]->pinned)
            return false;
    return true;
}

Site *fact_made_by(const Fact *fact, const char *op) {
    Site *site = fact ? fact->producer : NULL;
    bool fits =
        site && site->understood && site_output(site) == fact && (!op || node_is(&site->node, op));
    return fits ? site : NULL;
}

Site *fact_made_only_for(const Fact *fact, const char *op) {
    Site *site = fact_made_by(fact, op);
    return site && fact->readers == 1 && !fact->pinned && site_is_unread(site, 1) ? site : NULL;
}

double fact_number(const Fact *fact) {
    bool is_number = fact_is_constant(fact) && fact->tensor.count == 1 &&
                     type_set_has(REAL_TYPES & ~TYPES(STRING), fact->tensor.type);
    return is_number ? cpu_real(&fact->tensor, 0) : NAN;
}

Node rewriter_node(const char *op) { return (Node){op, .schema = schema_find(op, NEWEST_OPSET)}; }

Node rewriter_fused(Rewriter *rewriter, Node node) {
    if (!cpu_node_is_own(&node))
        node.op = arena_format(rewriter->arena, "Fused%s", node_type(&node));
    node.domain = CPU_DOMAIN;
    LIST_DETACH(rewriter->arena, node.attributes);
    return node;
}

void rewriter_set_int(Rewriter *rewriter, Node *node, const char *name, int64_t value) {
    node_set_attribute(rewriter->arena, node, (Attribute){name, ATTRIBUTE_INT, .integer = value});
}

// It gets a new name if `name` is NULL.
static Fact *add_fact(Rewriter *rewriter, const char *name) {
    Fact *fact = NEW(rewriter->arena, Fact);
    fact->name =
        name ? name : arena_format(rewriter->arena, "%s%zu", rewriter->stem, rewriter->facts.count);
    LIST_PUSH(rewriter->arena, rewriter->facts, fact);
    return fact;
}

Fact *rewriter_constant(Rewriter *rewriter, const Tensor *tensor) {
    Fact *fact = add_fact(rewriter, NULL);
    fact->tensor = *tensor;
    return fact;
}

static Names names_of(Arena *arena, Facts facts) {
    Names names = {NEW_ARRAY(arena, const char *, facts.count), facts.count, facts.count};
    for (size_t i = 0; i < facts.count; i++)
        names.items[i] = facts.items[i] ? facts.items[i]->name : "";
    return names;
}

// NULL if the kernel fails, or an input is unknown.
static const Slot *run_kernel(Rewriter *rewriter, const Site *site, bool probing) {
    Context *context = rewriter->context;
    Job job = {context,
               &site->node,
               cpu_operator_of(&site->node),
               NEW_ARRAY(context->run_arena, Slot *, site->inputs.count),
               NEW_ARRAY(context->run_arena, Slot, site->outputs.count),
               .probing = probing};
    for (size_t i = 0; i < site->inputs.count; i++) {
        const Fact *input = site->inputs.items[i];
        if (input && !input->tensor.type)
            return NULL;
        job.inputs[i] = input ? CLONE(context->run_arena, &(Slot){input->tensor}) : NULL;
    }
    bool done = !job.row->opaque && job_run(&job);
    context->status = STATUS_OK;
    return done ? job.outputs : NULL;
}

static void probe(Rewriter *rewriter, Site *site) {
    ArenaMark mark = arena_mark(rewriter->context->run_arena);
    const Slot *outputs = run_kernel(rewriter, site, true);
    site->understood = outputs && outputs[0].tensor.type;
    for (size_t i = 0; site->understood && i < site->outputs.count; i++) {
        site->outputs.items[i]->tensor = outputs[i].tensor;
        site->outputs.items[i]->tensor.data = NULL;
    }
    arena_rewind(rewriter->context->run_arena, mark);
}

static bool keep_constants(Arena *arena, Slot *outputs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!outputs[i].block)
            continue;
        Tensor *copy = tensor_create(arena, outputs[i].tensor.type, &outputs[i].tensor.shape);
        if (!copy)
            return false;
        cpu_move(copy, 0, &outputs[i].tensor, 0, copy->count);
        outputs[i].tensor = *copy;
    }
    return true;
}

bool rewriter_fold(Rewriter *rewriter, Site *site) {
    Context *context = rewriter->context;
    ArenaMark mark = arena_mark(context->run_arena);
    Slot *outputs = (Slot *)run_kernel(rewriter, site, false);
    bool folded = outputs && keep_constants(rewriter->arena, outputs, site->outputs.count);
    for (size_t i = 0; folded && i < site->outputs.count; i++) {
        site->outputs.items[i]->tensor = outputs[i].tensor;
        site->outputs.items[i]->producer = NULL;
    }
    if (folded)
        rewriter_remove(rewriter, site);
    cpu_pool_reclaim(&context->pool);
    arena_rewind(context->run_arena, mark);
    return folded;
}

static void unlink_site(Site *site) {
    site->removed = true;
    site->previous->next = site->next;
    site->next->previous = site->previous;
}

// With a list of its own, since a chain may be a million nodes long.
static void stop_reading(Rewriter *rewriter, Facts pending) {
    LIST_DETACH(rewriter->arena, pending);
    while (pending.count) {
        Fact *fact = pending.items[--pending.count];
        if (!fact || --fact->readers || !fact->producer || !site_is_unread(fact->producer, 0))
            continue;
        unlink_site(fact->producer);
        FOR_EACH (input, fact->producer->inputs)
            LIST_PUSH(rewriter->arena, pending, *input);
    }
}

void rewriter_remove(Rewriter *rewriter, Site *site) {
    unlink_site(site);
    stop_reading(rewriter, site->inputs);
}

static void set_node(Rewriter *rewriter, Site *site, Node node, Facts inputs) {
    LIST_DETACH(rewriter->arena, inputs);
    FOR_EACH (input, inputs)
        if (*input)
            (*input)->readers++;
    node.inputs = names_of(rewriter->arena, inputs);
    node.outputs = names_of(rewriter->arena, site->outputs);
    site->node = node;
    site->inputs = inputs;
}

static Site *add_site(Rewriter *rewriter, Site *next) {
    Site *site = CLONE(rewriter->arena, (&(Site){.previous = next->previous, .next = next}));
    return next->previous = next->previous->next = site;
}

static Fact *add_output(Rewriter *rewriter, Site *site, const char *name) {
    Fact *output = add_fact(rewriter, name);
    output->producer = site;
    LIST_PUSH(rewriter->arena, site->outputs, output);
    return output;
}

Fact *rewriter_insert(Rewriter *rewriter, Site *site, Node node, Facts inputs) {
    Site *added = add_site(rewriter, site);
    Fact *output = add_output(rewriter, added, NULL);
    set_node(rewriter, added, node, inputs);
    probe(rewriter, added);
    return output;
}

void rewriter_replace(Rewriter *rewriter, Site *site, Node node, Facts inputs) {
    Facts old = site->inputs;
    site->outputs.count = 1;
    set_node(rewriter, site, node, inputs);
    stop_reading(rewriter, old);
}

bool rewriter_forward(Rewriter *rewriter, Site *site, Fact *source) {
    Fact *output = site_output(site);
    if (output->pinned && (source->pinned || !source->producer)) {
        if (node_is(&site->node, "Identity") && site_input(site, 0) == source)
            return false;
        rewriter_replace(rewriter, site, rewriter_node("Identity"), FACTS(source));
        return true;
    }
    if (output->pinned)
        source->name = output->name;
    source->pinned |= output->pinned;
    source->readers += output->readers;
    *output = (Fact){.alias = source};
    rewriter_remove(rewriter, site);
    return true;
}

bool rewriter_sweep(Rewriter *rewriter, Rewrite *rewrite) {
    bool changed = false;
    rewriter->notes = (NameMap){rewriter->arena};
    // A rule removes no later site, so `next` holds even if this one goes.
    for (Site *site = rewriter->ring.next; site != &rewriter->ring; site = site->next) {
        FOR_EACH (input, site->inputs)
            while (*input && (*input)->alias)
                *input = (*input)->alias;
        if (!site->understood)
            probe(rewriter, site);
        changed |= rewrite(rewriter, site);
    }
    return changed;
}

static void add_node(Rewriter *rewriter, NameMap *named, const Node *node) {
    Arena *arena = rewriter->arena;
    Facts inputs = {0};
    FOR_EACH (name, node->inputs)
        LIST_PUSH(arena, inputs, **name ? name_map_get(named, *name) : NULL);
    Names captures = node_reads(arena, &(Node){.attributes = node->attributes});
    FOR_EACH (name, captures)
        ((Fact *)name_map_get(named, *name))->pinned = true;
    Site *site = add_site(rewriter, &rewriter->ring);
    FOR_EACH (name, node->outputs)
        name_map_set(named, *name, add_output(rewriter, site, *name));
    set_node(rewriter, site, *node, inputs);
    if (node_is(node, "Constant"))
        rewriter_fold(rewriter, site);
}

void rewriter_begin(Rewriter *rewriter, Context *context, const Graph *graph) {
    Arena *arena = context->arena;
    *rewriter = (Rewriter){context,
                           arena,
                           {.previous = &rewriter->ring, .next = &rewriter->ring},
                           .stem = cpu_unused_stem(arena, graph, '%')};
    NameMap named = {arena};
    FOR_EACH (input, graph->inputs) {
        Fact *fact = add_fact(rewriter, input->name);
        const ValueType *type = input->type;
        size_t count = 0;
        if (type->kind == VALUE_TENSOR && type->has_shape &&
            shape_checked_count(&type->shape, &count))
            fact->tensor = (Tensor){type->element, .shape = type->shape, count};
        name_map_set(&named, input->name, fact);
    }
    // Of two initializers with one name the later counts, as it does when nothing is optimized.
    for (size_t i = graph->initializers.count; i-- > 0;) {
        const Initializer *initializer = &graph->initializers.items[i];
        if (name_map_get(&named, initializer->name))
            continue;
        Fact *fact = add_fact(rewriter, initializer->name);
        fact->tensor = *initializer->tensor;
        name_map_set(&named, initializer->name, fact);
    }
    FOR_EACH (node, graph->nodes)
        add_node(rewriter, &named, node);
    FOR_EACH (output, graph->outputs)
        ((Fact *)name_map_get(&named, output->name))->pinned = true;
}

void rewriter_finish(Rewriter *rewriter, Graph *graph) {
    Arena *arena = rewriter->arena;
    *graph = (Graph){graph->name, .inputs = graph->inputs, .outputs = graph->outputs};
    FOR_EACH (each, rewriter->facts) {
        const Fact *fact = *each;
        if (fact_is_constant(fact) && (fact->readers || fact->pinned))
            LIST_PUSH(arena, graph->initializers, (Initializer){fact->name, &fact->tensor});
    }
    for (Site *site = rewriter->ring.next; site != &rewriter->ring; site = site->next) {
        site->node.inputs = names_of(arena, site->inputs);
        site->node.outputs = names_of(arena, site->outputs);
        LIST_PUSH(arena, graph->nodes, site->node);
    }
}
