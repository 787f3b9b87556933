#include "backends/cpu/program.h"

#include "backends/cpu/operators/operators.h"

#include <assert.h>

typedef LIST(Slot *) Slots;

typedef struct {
    Job job;
    Slots releases;
} Instruction;

struct Program {
    Context *context;
    const Graph *graph;
    Slot *arguments;
    Instruction *instructions;
    Slots results, final_releases;
};

typedef struct {
    Slot *slot;
    bool constant;
    Slots *released_by; // the last reader so far
} Binding;

typedef struct Scope {
    const struct Scope *outer;
    NameMap names;
    LIST(Binding *) bindings;
} Scope;

static void bind(Arena *arena, Scope *scope, const char *name, Binding binding) {
    Binding *kept = CLONE(arena, &binding);
    if (*name)
        name_map_set(&scope->names, name, kept);
    LIST_PUSH(arena, scope->bindings, kept);
}

// Parsing has checked that every name is defined.
static const Binding *look_up(const Scope *scope, const char *name) {
    const Binding *binding = name_map_get(&scope->names, name);
    assert(binding || scope->outer);
    return binding ? binding : look_up(scope->outer, name);
}

static void note_read(Scope *scope, const char *name, Slots *releases) {
    Binding *own = name_map_get(&scope->names, name);
    if (own && !own->constant)
        own->released_by = releases;
}

static Program *compile(Context *context, const Graph *graph, const Scope *outer);

static void compile_node(Context *context, Scope *scope, const Node *node,
                         Instruction *instruction) {
    Arena *arena = context->arena;
    Job *job = &instruction->job;
    *job = (Job){context,
                 node,
                 cpu_operator_of(node),
                 NEW_ARRAY(arena, Slot *, node->inputs.count),
                 NEW_ARRAY(arena, Slot, node->outputs.count),
                 NEW_ARRAY(arena, Program *, node->attributes.count)};
    for (size_t i = 0; i < node->inputs.count; i++) {
        if (!*node->inputs.items[i])
            continue;
        const Binding *binding = look_up(scope, node->inputs.items[i]);
        job->inputs[i] = binding->slot;
        if (binding->constant && i < 32)
            job->constant_inputs |= 1U << i;
    }
    for (size_t i = 0; i < node->attributes.count; i++)
        if (node->attributes.items[i].kind == ATTRIBUTE_GRAPH)
            job->bodies[i] = compile(context, node->attributes.items[i].graph, scope);
    Names reads = node_reads(arena, node);
    FOR_EACH (name, reads)
        note_read(scope, *name, &instruction->releases);
    for (size_t i = 0; i < node->outputs.count; i++)
        bind(arena, scope, node->outputs.items[i],
             (Binding){&job->outputs[i], .released_by = &instruction->releases});
}

static Program *compile(Context *context, const Graph *graph, const Scope *outer) {
    Arena *arena = context->arena;
    Program *program = NEW(arena, Program);
    *program = (Program){context, graph, NEW_ARRAY(arena, Slot, graph->inputs.count),
                         NEW_ARRAY(arena, Instruction, graph->nodes.count)};
    Scope scope = {outer, {arena}};
    FOR_EACH (initializer, graph->initializers)
        bind(arena, &scope, initializer->name,
             (Binding){CLONE(arena, &(Slot){*initializer->tensor}), .constant = true});
    for (size_t i = 0; i < graph->inputs.count; i++)
        bind(arena, &scope, graph->inputs.items[i].name,
             (Binding){&program->arguments[i], .released_by = &program->final_releases});
    for (size_t i = 0; i < graph->nodes.count; i++)
        compile_node(context, &scope, &graph->nodes.items[i], &program->instructions[i]);
    FOR_EACH (output, graph->outputs) {
        LIST_PUSH(arena, program->results, look_up(&scope, output->name)->slot);
        note_read(&scope, output->name, &program->final_releases);
    }
    FOR_EACH (binding, scope.bindings)
        if ((*binding)->released_by)
            LIST_PUSH(arena, *(*binding)->released_by, (*binding)->slot);
    return program;
}

Program *cpu_program_compile(Context *context, const Graph *graph) {
    return compile(context, graph, NULL);
}

const Graph *cpu_program_graph(const Program *program) { return program->graph; }

static void release(Context *context, Slots slots) {
    FOR_EACH (slot, slots)
        cpu_pool_release(&context->pool, (*slot)->block);
}

bool cpu_program_run(Program *program, const Slot *arguments, Slot *results) {
    for (size_t i = 0; i < program->graph->inputs.count; i++)
        program->arguments[i] = arguments[i];
    for (size_t i = 0; i < program->graph->nodes.count; i++) {
        if (!job_run(&program->instructions[i].job))
            return false;
        release(program->context, program->instructions[i].releases);
    }
    for (size_t i = 0; i < program->results.count; i++)
        results[i] = cpu_slot_share(program->results.items[i]);
    release(program->context, program->final_releases);
    return true;
}
