#include "corpus/numpy_file.h"

#include "model/describe.h"
#include "model/onnx_file.h"
#include "support/text.h"
#include "support/zip_file.h"

#include <glib.h>
#include <math.h>
#include <string.h>

typedef struct {
    char kind;
    bool big_endian, column_major;
    size_t width; // in bytes
    Shape shape;
} Header;

static bool parse_header(Arena *arena, const char *text, Header *header, Error *error) {
    const char *type = text_capture(arena, "'descr': *'([<>|=][a-zA-Z]\\d{0,6})'", text);
    const char *dims = text_capture(arena, "'shape': *\\(([\\d, ]*)\\)", text);
    if (!type || !dims)
        return FAIL(error, "its header describes no plain array");
    if (type[1] == 'O')
        return FAIL(error, "it holds pickled objects, which are never loaded; save a plain array");
    *header = (Header){type[1], type[0] == '>',
                       text_capture(arena, "'fortran_order': *(True)", text) != NULL,
                       g_ascii_strtoull(type + 2, NULL, 10) * (type[1] == 'U' ? 4 : 1)};
    Names extents = names_split(arena, dims, ",");
    if (extents.count > MAX_RANK)
        return FAIL(error, "rank %zu is over the limit of %d", extents.count, MAX_RANK);
    FOR_EACH (extent, extents)
        if (!parse_count(*extent, 0, INT64_MAX,
                         (uint64_t *)&header->shape.dims[header->shape.rank++], error))
            return false;
    return true;
}

static ElementType element_type(Arena *arena, const Header *header, ElementType declared) {
    bool has_no_numpy_name = declared >= TYPE_BFLOAT16;
    switch (header->kind) {
    case 'S':
    case 'U': return header->width ? TYPE_STRING : TYPE_UNDEFINED;
    case 'b': return header->width == 1 ? TYPE_BOOL : TYPE_UNDEFINED;
    case 'i': return type_named(arena_format(arena, "int%zu", 8 * header->width));
    case 'u': return type_named(arena_format(arena, "uint%zu", 8 * header->width));
    case 'f':
        if (header->width > 1)
            return type_named(arena_format(arena, "float%zu", 8 * header->width));
        return has_no_numpy_name && type_size(declared) == 1 ? declared : TYPE_UNDEFINED;
    case 'V':
        return has_no_numpy_name && type_size(declared) == header->width ? declared
                                                                         : TYPE_UNDEFINED;
    default: return TYPE_UNDEFINED;
    }
}

// Where the file keeps the element at a row-major index.
static size_t stored_index(const Header *header, size_t index) {
    if (!header->column_major)
        return index;
    size_t stored = 0;
    for (int axis = header->shape.rank - 1; axis >= 0; axis--) {
        size_t extent = (size_t)header->shape.dims[axis];
        stored = stored * extent + index % extent;
        index /= extent;
    }
    return stored;
}

static bool read_element(Arena *arena, const Header *header, const uint8_t *source, Tensor *tensor,
                         size_t index) {
    if (header->kind == 'S' || header->kind == 'U') {
        const char *text = arena_copy(arena, source, header->width);
        if (header->kind == 'U')
            text = arena_adopt(arena, g_convert(text, (gssize)header->width, "UTF-8",
                                                header->big_endian ? "UTF-32BE" : "UTF-32LE", NULL,
                                                NULL, NULL));
        tensor_texts(tensor)[index] = bytes_of_string(text ? text : "");
        return text != NULL;
    }
    uint64_t bits = 0;
    for (size_t i = 0; i < header->width; i++)
        bits = bits << 8 | source[header->big_endian ? i : header->width - 1 - i];
    tensor_set_bits(tensor, index, bits & (UINT64_MAX >> (64 - type_facts(tensor->type)->bits)));
    return true;
}

bool npy_parse(Arena *arena, Bytes bytes, ElementType declared, const Tensor **result,
               Error *error) {
    if (bytes.size < 12 || memcmp(bytes.data, "\x93NUMPY", 6) != 0)
        return FAIL(error, "not a .npy file");
    size_t start = bytes.data[6] == 1 ? 10 : 12, length = 0, count = 0;
    memcpy(&length, bytes.data + 8, start - 8);
    Header header;
    if (length > bytes.size - start)
        return FAIL(error, "it is cut short in its header");
    if (!parse_header(arena, arena_copy(arena, bytes.data + start, length), &header, error))
        return false;
    ElementType type = element_type(arena, &header, declared);
    if (!type)
        return FAIL(error, "its dtype '%c%zu' is no ONNX element type", header.kind, header.width);
    if (!shape_checked_count(&header.shape, &count) ||
        count > (bytes.size - start - length) / header.width)
        return FAIL(error, "it is cut short: its shape needs more data than it holds");
    Tensor *tensor = tensor_create(arena, type, &header.shape);
    if (!tensor)
        return FAIL(error, "it is over the memory limit for a case");
    for (size_t i = 0; i < count; i++)
        if (!read_element(arena, &header,
                          bytes.data + start + length + stored_index(&header, i) * header.width,
                          tensor, i))
            return FAIL(error, "element %zu is not valid text", i);
    *result = tensor;
    return true;
}

// numpy makes float64 and int64 of whatever is typed without a dtype.
static bool take_default_type(Arena *arena, ElementType declared, Value *value, Error *error) {
    const Tensor *given = value->tensor;
    if (given->type == declared || (given->type != TYPE_FLOAT64 && given->type != TYPE_INT64) ||
        declared == TYPE_STRING || !type_set_has(REAL_TYPES, declared))
        return true;
    Tensor *taken = tensor_create(arena, declared, &given->shape);
    if (!taken)
        return FAIL(error, "it is over the memory limit for a case");
    const TypeFacts *facts = type_facts(declared);
    for (size_t i = 0; i < given->count; i++) {
        Number number = tensor_get(given, i);
        if (isnan(number)   ? facts->has_nan
            : isinf(number) ? facts->has_infinity
                            : number >= facts->lowest && number <= facts->largest)
            tensor_set(taken, i, number);
        Number held = tensor_get(taken, i);
        if (held != number && !(isnan(held) && isnan(number)))
            return FAIL(
                error,
                "it is %s, but the model takes %s, which cannot hold %s exactly; convert it "
                "with astype",
                type_name(given->type), type_name(declared), describe_element(arena, given, i));
    }
    value->tensor = taken;
    return true;
}

typedef struct {
    Arena *arena;
    const Graph *graph;
    NameMap inputs;
    Feeds fresh;
} Reading;

static bool add_feed(Reading *reading, const char *name, Bytes bytes, bool is_proto, Error *error) {
    Arena *arena = reading->arena;
    const ValueInfo *input = name_map_get(&reading->inputs, name);
    if (!input) {
        Names known = {0};
        FOR_EACH (each, reading->graph->inputs)
            LIST_PUSH(arena, known, text_printable(arena, each->name));
        return fail_unknown(error, "input", name, known);
    }
    LIST_PUSH(arena, reading->fresh, (NamedValue){input->name, {VALUE_TENSOR}});
    Value *value = &reading->fresh.items[reading->fresh.count - 1].value;
    return is_proto ? value_parse(arena, bytes, input->type->kind, value, NULL, error)
                    : npy_parse(arena, bytes, input->type->element, &value->tensor, error) &&
                          (take_default_type(arena, input->type->element, value, error) ||
                           FAIL_IN(error, "input '%s'", name));
}

// np.savez calls the arrays that it is given without names arr_0, arr_1 and so on.
static bool read_archive(Reading *reading, const char *path, Error *error) {
    Arena *arena = reading->arena;
    ZipMembers members = {0};
    ValueInfos required = graph_required_inputs(arena, reading->graph);
    if (!zip_read(arena, path, "*.npy", &members, error))
        return false;
    FOR_EACH (member, members) {
        const char *name = arena_copy(arena, member->name, strlen(member->name) - strlen(".npy"));
        uint64_t place = 0;
        if (!name_map_get(&reading->inputs, name) && g_str_has_prefix(name, "arr_") &&
            parse_count(name + strlen("arr_"), 0, UINT32_MAX, &place, error)) {
            if (members.count != required.count || place >= required.count)
                return FAIL(error, "%s: it holds %s without names, but the model takes %zu", path,
                            text_counted(arena, members.count, "array"), required.count);
            name = required.items[place].name;
        }
        if (!add_feed(reading, name, member->content, false, error))
            return FAIL_IN(error, "%s", path);
    }
    return members.count || FAIL(error, "%s: it holds no arrays", path);
}

static bool read_argument(Reading *reading, const char *argument, Error *error) {
    Arena *arena = reading->arena;
    const Graph *graph = reading->graph;
    // Names and paths may both hold '=', so the model's own names decide where to split.
    const char *name = NULL, *path = argument, *equals = strchr(argument, '=');
    FOR_EACH (input, graph->inputs)
        if (g_str_has_prefix(argument, arena_format(arena, "%s=", input->name)) &&
            (!name || strlen(input->name) > strlen(name)))
            name = input->name;
    if (!name && equals && !path_exists(argument))
        name = arena_copy(arena, argument, (size_t)(equals - argument));
    if (name) {
        path = argument + strlen(name) + 1;
    } else if (g_str_has_suffix(path, ".npz")) {
        return read_archive(reading, path, error);
    } else {
        ValueInfos required = graph_required_inputs(arena, graph);
        if (required.count != 1)
            return FAIL(error, "%s: the model has %zu inputs, so write NAME=FILE", path,
                        required.count);
        name = required.items[0].name;
    }
    Bytes bytes;
    return file_read(arena, path, MAX_MESSAGE_BYTES, &bytes, error) &&
           (add_feed(reading, name, bytes, g_str_has_suffix(path, ".pb"), error) ||
            FAIL_IN(error, "%s", path));
}

bool feeds_read(Arena *arena, const Graph *graph, const char *argument, Feeds *feeds,
                Error *error) {
    Reading reading = {
        .arena = arena, .graph = graph, .inputs = value_infos_index(arena, graph->inputs)};
    if (!read_argument(&reading, argument, error))
        return false;
    NameMap known = feeds_index(arena, *feeds);
    FOR_EACH (feed, reading.fresh) {
        Value *value = name_map_get(&known, feed->name);
        if (value)
            *value = feed->value;
    }
    FOR_EACH (feed, reading.fresh)
        if (!name_map_get(&known, feed->name))
            LIST_PUSH(arena, *feeds, *feed);
    return true;
}
