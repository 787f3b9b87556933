#include "trial/lacks.h"

#include "model/onnx_file.h"
#include "model/schema.h"
#include "support/checked.h"
#include "support/files.h"
#include "triage/title.h"

#include <glib.h>
#include <string.h>

enum { PLAIN_OPSET = 13, RUNS = 2 };
static const char MADE_UP[] = "MadeUpOperator";

typedef struct {
    Status status;
    const char *words; // of an error, without what is particular to a model
} Answer;

struct Lacks {
    Arena *arena;
    Backend *backend;
    const Knowledge *knowledge;
    bool probes, late;
    NameMap answers;
};

Lacks *lacks_create(Backend *backend, const Knowledge *knowledge, bool probes) {
    Arena *arena = arena_create(UNLIMITED);
    return CLONE(arena, (&(Lacks){.arena = arena,
                                  .backend = backend,
                                  .knowledge = knowledge,
                                  .probes = probes,
                                  .answers.arena = arena}));
}

void lacks_destroy(Lacks *lacks) {
    if (lacks)
        arena_destroy(lacks->arena);
}

static const char *words_of(const Lacks *lacks, Arena *arena, const char *message) {
    return message_pattern(arena, knowledge_unwrap(arena, lacks->knowledge, message));
}

static Request single_node(Arena *arena, const char *op, ElementType type, int opset) {
    Shape shape = {.rank = 1, .dims = {2}};
    const ValueType *declared = type_of_tensor(arena, type, &shape);
    Model model = {.ir_version = GREATER(ir_version_for_opset(opset), 4), .graph.name = "probe"};
    LIST_PUSH(arena, model.opsets, (Opset){NULL, opset});
    LIST_PUSH(arena, model.graph.inputs, (ValueInfo){"x", declared});
    LIST_PUSH(arena, model.graph.outputs, (ValueInfo){"y", declared});
    LIST_PUSH(arena, model.graph.nodes,
              (Node){.op = op,
                     .inputs = names_split(arena, "x", " "),
                     .outputs = names_split(arena, "y", " ")});
    Request request = {.model = model_serialize(arena, &model)};
    const Tensor *zeros = tensor_create(arena, type, &shape);
    Feeds feeds = {0};
    LIST_PUSH(arena, feeds, (NamedValue){"x", value_of_tensor(zeros)});
    for (int run = 0; run < RUNS; run++)
        LIST_PUSH(arena, request.runs, feeds);
    return request;
}

// An error counts only if every run meets it.
static Answer try_node(Lacks *lacks, const char *op, ElementType type, int opset) {
    Arena *arena = arena_create(UNLIMITED);
    Request request = single_node(arena, op, type, opset);
    Answer answer = {STATUS_CRASH};
    Reply reply;
    Error ignored; // the next request meets it too
    if (backend_run(lacks->backend, arena, &request, &reply, &ignored)) {
        Run best = {reply.status ? reply.status : STATUS_CRASH, reply.message};
        FOR_EACH (run, reply.runs)
            best = run->status < best.status ? *run : best;
        answer.status = best.status;
        if (best.status == STATUS_ERROR && best.message)
            answer.words = arena_string(lacks->arena, words_of(lacks, arena, best.message));
    }
    arena_destroy(arena);
    return answer;
}

static const Answer *ask(Lacks *lacks, const char *op, ElementType type, int opset) {
    g_autofree char *key = g_strdup_printf("%s %d %d", op, type, opset);
    const Answer *known = name_map_get(&lacks->answers, key);
    if (known)
        return known;
    Answer answer = try_node(lacks, op, type, opset);
    // A process that has come to fail on everything tells nothing of this node.
    if (answer.words && try_node(lacks, "Identity", TYPE_FLOAT32, PLAIN_OPSET).status != STATUS_OK)
        answer.words = NULL;
    known = CLONE(lacks->arena, &answer);
    name_map_set(&lacks->answers, arena_string(lacks->arena, key), known);
    return known;
}

static const char *known_lack(Arena *arena, const Knowledge *knowledge, const Demands *demands) {
    FOR_EACH (op, demands->operators)
        if (!knowledge_has_operator(knowledge, *op))
            return arena_format(arena, "the operator %s", *op);
    for (ElementType type = TYPE_UNDEFINED; type < TYPE_COUNT; type++)
        if (type_set_has(demands->types & ~knowledge->types, type))
            return arena_format(arena, "the type %s", type_name(type));
    bool outside =
        demands->opset < knowledge->oldest_opset || demands->opset > knowledge->newest_opset;
    return knowledge->newest_opset && demands->opset && outside
               ? arena_format(arena, "opset %d", demands->opset)
               : NULL;
}

// NULL if the text does not name the operator.
static const char *renamed(Arena *arena, const char *text, const char *op) {
    g_autofree char *name = g_regex_escape_string(op, -1);
    g_autoptr(GRegex) regex = g_regex_new(arena_format(arena, "\\b%s\\b", name), 0, 0, NULL);
    return text && regex && g_regex_match(regex, text, 0, NULL)
               ? arena_adopt(arena, g_regex_replace_literal(regex, text, -1, 0, MADE_UP, 0, NULL))
               : NULL;
}

static const char *unknown_operator(Lacks *lacks, Arena *arena, const Demands *demands,
                                    const char *words) {
    const char *unknown = ask(lacks, MADE_UP, TYPE_FLOAT32, PLAIN_OPSET)->words;
    if (!unknown)
        return NULL;
    // It may have those words for whatever goes wrong. An Add of one operand would then get them.
    const char *flawed = ask(lacks, "Add", TYPE_FLOAT32, PLAIN_OPSET)->words;
    if (string_equal(flawed, unknown) || string_equal(renamed(arena, flawed, "Add"), unknown))
        return NULL;
    FOR_EACH (op, demands->calls)
        if (string_equal(renamed(arena, words, *op), unknown))
            return "local functions";
    FOR_EACH (op, demands->operators) {
        const char *said = renamed(arena, words, *op);
        // The words may depend on the node's outputs, or on what reads them, so it is tried alone.
        if (said &&
            (string_equal(said, unknown) ||
             string_equal(renamed(arena, ask(lacks, *op, TYPE_FLOAT32, demands->opset)->words, *op),
                          unknown)))
            return arena_format(arena, "the operator %s", *op);
    }
    return flawed && string_equal(words, unknown) ? "an operator" : NULL;
}

static const char *probed_lack(Lacks *lacks, Arena *arena, const Demands *demands,
                               const char *message) {
    if (demands->opset < OLDEST_OPSET || demands->opset > NEWEST_OPSET ||
        ask(lacks, "Identity", TYPE_FLOAT32, PLAIN_OPSET)->status != STATUS_OK)
        return NULL;
    const char *words = words_of(lacks, arena, message);
    if (!lacks->knowledge->newest_opset &&
        string_equal(ask(lacks, "Identity", TYPE_FLOAT32, demands->opset)->words, words))
        return arena_format(arena, "opset %d", demands->opset);
    bool has_types = lacks->knowledge->types != (REAL_TYPES | COMPLEX_TYPES);
    for (ElementType type = TYPE_UNDEFINED; type < TYPE_COUNT && !has_types; type++)
        if (type_set_has(demands->types & REAL_TYPES, type) &&
            string_equal(ask(lacks, "Identity", type, demands->opset)->words, words))
            return arena_format(arena, "the type %s", type_name(type));
    return lacks->knowledge->operators.count ? NULL
                                             : unknown_operator(lacks, arena, demands, words);
}

// True if the model has an operator, a type or an opset that the backend lacks altogether.
static bool explain(Lacks *lacks, Arena *arena, const Request *request, bool ran, Status *status,
                    const char **message) {
    const Knowledge *knowledge = lacks->knowledge;
    if (*status != STATUS_ERROR && *status != STATUS_UNSUPPORTED)
        return false;
    const char *said = *message ? *message : "no message", *lack = NULL;
    if (*message)
        *message = knowledge_unwrap(arena, knowledge, said);
    if (*status == STATUS_UNSUPPORTED)
        return false;
    Arena *scratch = arena_create(UNLIMITED);
    Demands demands = demands_of(scratch, request);
    lack = ran ? NULL : known_lack(scratch, knowledge, &demands);
    if (!lack && knowledge_refuses(knowledge, said, &demands))
        *status = STATUS_UNSUPPORTED;
    else if (!lack && !ran && lacks->probes)
        lack = probed_lack(lacks, scratch, &demands, said);
    if (lack) {
        *status = STATUS_UNSUPPORTED;
        *message = arena_format(arena, "it lacks %s: %s", lack, *message ? *message : said);
    }
    arena_destroy(scratch);
    return lack;
}

void lacks_explain(Lacks *lacks, Arena *arena, const Request *request, Reply *reply) {
    // It lacks no part of a model that it has run.
    bool ran = false;
    FOR_EACH (run, reply->runs)
        ran |= run->status == STATUS_OK;
    reply->lacks_kernel |= explain(lacks, arena, request, ran, &reply->status, &reply->message);
    FOR_EACH (run, reply->runs) {
        reply->lacks_kernel |= explain(lacks, arena, request, ran, &run->status, &run->message);
        lacks->late |= run->status == STATUS_UNSUPPORTED;
    }
}

bool lacks_show_late(const Lacks *lacks) { return lacks->late; }
