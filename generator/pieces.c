// A piece is written in the language of motifs, and then parsed.
#include "generator/pieces.h"
#include "generator/generator.h"
#include "model/schema.h"

#include <inttypes.h>

enum { MOST_NODES = 10, MOST_PIECES = 2000, SMALL_EXTENT = 8, MOST_LITERALS = 8 };

typedef struct {
    Arena *arena;
    const Evaluation *evaluation;
    NameMap producers, constants, labels;
    Names statements;
    LIST(int64_t) symbols;
} Piece;

// Equal large extents share a symbol, so that they shrink together.
static void write_extent(Piece *piece, Buffer *text, int64_t extent) {
    size_t symbol = 0;
    while (symbol < piece->symbols.count && piece->symbols.items[symbol] != extent)
        symbol++;
    if (extent > SMALL_EXTENT && symbol == piece->symbols.count)
        LIST_PUSH(piece->arena, piece->symbols, extent);
    if (extent > SMALL_EXTENT)
        buffer_format(text, "D%zu", symbol);
    else
        buffer_format(text, "%" PRId64, extent);
}

static void write_literal(Piece *piece, Buffer *text, const Allowed *value) {
    buffer_format(text, "%s", value->shape.rank ? "[" : "");
    for (size_t i = 0; i < value->count; i++) {
        Number number = allowed_get(value, i).nominal;
        buffer_format(text, "%s", i ? ", " : "");
        if (value->type == TYPE_INT64 && value->shape.rank && number < INT32_MAX)
            write_extent(piece, text, (int64_t)number);
        else
            buffer_format(text, "%.17g", isnan(number) ? 0 : (double)number);
    }
    buffer_format(text, "%s", value->shape.rank ? "]" : "");
}

static const char *leaf_text(Piece *piece, const char *name) {
    const Allowed *value = evaluation_value(piece->evaluation, name);
    bool constant = name_map_get(&piece->constants, name);
    if (!value || value->kind != VALUE_TENSOR || !type_set_has(REAL_TYPES, value->type))
        return "any";
    Buffer text = {.arena = piece->arena};
    if (constant && value->count && value->count <= MOST_LITERALS &&
        value->shape.rank <= (value->type == TYPE_INT64) &&
        type_set_has(FLOAT_TYPES | TYPES(INT64), value->type)) {
        write_literal(piece, &text, value);
        return buffer_text(&text);
    }
    buffer_format(&text, "%s<%s>[", constant ? "const" : "any", type_name(value->type));
    for (int axis = 0; axis < value->shape.rank; axis++) {
        buffer_format(&text, "%s", axis ? ", " : "");
        write_extent(piece, &text, value->shape.dims[axis]);
    }
    return arena_format(piece->arena, "%s]", buffer_text(&text));
}

static const char *attributes_text(Arena *arena, const Node *node) {
    Names parts = {0};
    FOR_EACH (attribute, node->attributes) {
        Names items = {0};
        for (size_t i = 0; attribute->kind == ATTRIBUTE_INTS && i < attribute->integers.count; i++)
            LIST_PUSH(arena, items, arena_format(arena, "%" PRId64, attribute->integers.items[i]));
        const char *value =
            attribute->kind == ATTRIBUTE_INT ? arena_format(arena, "%" PRId64, attribute->integer)
            : attribute->kind == ATTRIBUTE_FLOAT ? arena_format(arena, "%.9g", attribute->real)
            : attribute->kind == ATTRIBUTE_STRING
                ? arena_format(arena, "\"%s\"", attribute->text.data)
            : items.count ? arena_format(arena, "[%s]", names_join(arena, items, ", "))
                          : NULL;
        if (value)
            LIST_PUSH(arena, parts, arena_format(arena, "%s=%s", attribute->name, value));
    }
    return parts.count ? arena_format(arena, "<%s>", names_join(arena, parts, ", ")) : "";
}

static const char *add_statement(Piece *piece, const char *name, const char *term) {
    const char *label = arena_format(piece->arena, "v%zu", piece->statements.count);
    LIST_PUSH(piece->arena, piece->statements, arena_format(piece->arena, "%s = %s", label, term));
    name_map_set(&piece->labels, name, label);
    return label;
}

static const char *operand_text(Piece *piece, const char *name, int *nodes_left) {
    const char *label = *name ? name_map_get(&piece->labels, name) : "-";
    const Node *node = name_map_get(&piece->producers, name);
    if (label)
        return label;
    // A constant is written in place, where it takes the type that its node needs.
    if (name_map_get(&piece->constants, name))
        return leaf_text(piece, name);
    if (!node || --*nodes_left < 0)
        return add_statement(piece, name, leaf_text(piece, name));
    Names operands = {0};
    FOR_EACH (input, node->inputs) {
        const char *operand = operand_text(piece, *input, nodes_left);
        LIST_PUSH(piece->arena, operands, operand);
    }
    return add_statement(piece, name,
                         arena_format(piece->arena, "%s%s(%s)", node->op,
                                      attributes_text(piece->arena, node),
                                      names_join(piece->arena, operands, ", ")));
}

// What the language cannot say, such as a name in quotes, costs only its own piece.
static void add_motif(Arena *arena, Names statements, Motifs *motifs) {
    Motif motif = {arena_format(arena, "piece-%zu", motifs->count), USUAL_WEIGHT};
    Names known = {0};
    FOR_EACH (text, statements) {
        Term statement;
        Error unspeakable;
        if (!statement_parse(arena, arena_string(arena, *text), (Terms){0}, known, &statement,
                             &unspeakable))
            return;
        LIST_PUSH(arena, known, statement.label);
        LIST_PUSH(arena, motif.statements, statement);
    }
    LIST_PUSH(arena, *motifs, motif);
}

void motifs_cut_from(Arena *arena, Arena *scratch, const Graph *graph, const Evaluation *evaluation,
                     Cuts cuts, NameMap *seen, Motifs *motifs) {
    Piece whole = {scratch, evaluation, {.arena = scratch}, {.arena = scratch}, {.arena = scratch}};
    FOR_EACH (initializer, graph->initializers)
        name_map_add(&whole.constants, initializer->name);
    FOR_EACH (node, graph->nodes)
        if (node_is(node, "Constant"))
            name_map_add(&whole.constants, node_output(node, 0));
        else if (node->schema && generator_has_operator(node->op))
            name_map_set(&whole.producers, node_output(node, 0), node);
    size_t limit = motifs->count + MOST_PIECES;
    FOR_EACH (node, graph->nodes) {
        if (cuts == CUT_AT_OUTPUTS && !value_infos_find(graph->outputs, node_output(node, 0)))
            continue;
        for (int size = MOST_NODES;
             size && motifs->count < limit && name_map_get(&whole.producers, node_output(node, 0));
             size = cuts == CUT_EVERYWHERE ? size / 3 : 0) {
            Piece piece = whole;
            operand_text(&piece, node_output(node, 0), &(int){size});
            const char *text = names_join(scratch, piece.statements, "\n");
            if (!name_map_get(seen, text)) {
                name_map_add(seen, arena_string(arena, text));
                add_motif(arena, piece.statements, motifs);
            }
        }
    }
}
