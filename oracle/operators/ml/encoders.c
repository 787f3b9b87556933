// Operators that look each element up in a list of keys or categories.
#include "oracle/indexing.h"
#include "oracle/operators/ml/lists.h"
#include "oracle/operators/ml/lookup.h"
#include "oracle/plain.h"
#include "oracle/rounding.h"
#include "oracle/twin_ranges.h"

static const Rule REPEATED_KEY = {"ml-repeated-key", BASIS_SILENT,
                                  "a key that is listed twice may match in either place"};
static const Rule ZERO_KEY = {"ml-zero-key", BASIS_SILENT,
                              "from version 4, nothing says whether -0 and 0 are one key"};
static const Rule ONE_DEFAULT = {
    "ml-one-default", BASIS_UNDEFINED,
    "exactly one default must be set, and it must have the type of the values",
    .permits_error = true};
static const Rule UNKNOWN_CATEGORY = {
    "ml-unknown-category", BASIS_UNDEFINED,
    "with zeros=0, a category that is not listed makes the operator fail", .permits_error = true};
static const Rule CATEGORY_RANGE = {"ml-category-out-of-range", BASIS_UNDEFINED,
                                    "a float that int64 cannot hold is cast to no stated category",
                                    .permits_error = true};

typedef struct {
    Lookup lookup;
    const Allowed *values; // NULL where a key stands for its place
    Cell fallback;
    bool by_bits, last_wins;
    bool in_twin; // which has chosen the bits of each computed NaN, though nothing states them
} Encoding;

typedef enum { NEVER, PERHAPS, SURELY } Likeness;

// For a key that is equal to the element as a number, or is NaN as the element may be.
static Likeness likeness(const Encoding *encoding, const Allowed *x, size_t index, Cell cell,
                         size_t place) {
    const Tensor *keys = encoding->lookup.keys;
    if (cell.is_text)
        return SURELY;
    Number key = tensor_get(keys, place);
    if (isnan(key) && encoding->by_bits)
        return !x->concrete || encoding->in_twin                                     ? PERHAPS
               : tensor_get_bits(x->concrete, index) == tensor_get_bits(keys, place) ? SURELY
                                                                                     : NEVER;
    if (isnan(key))
        return cell_has_numbers(cell) ? PERHAPS : SURELY;
    if (!cell_is_exact(cell))
        return cell.ends_only && key != cell.low && key != cell.high ? NEVER : PERHAPS;
    if (key != 0 || !type_is_float(keys->type) ||
        (cell.signed_zero && !signbit(key) == !signbit(cell.nominal)))
        return SURELY;
    return encoding->by_bits && cell.signed_zero ? NEVER : PERHAPS;
}

static Cell value_at(const Encoding *encoding, size_t place) {
    return encoding->values ? allowed_get(encoding->values, place) : cell_exact(place);
}

static Cell nominal_value(const Encoding *encoding, const Allowed *x, size_t index, Cell cell) {
    Cell point = cell.is_text ? cell : cell_exact(cell.nominal);
    point.signed_zero = true;
    Matches matches =
        point.nan ? lookup_nans(&encoding->lookup) : lookup_range(&encoding->lookup, point);
    for (size_t i = matches.count; i-- > 0;)
        if (likeness(encoding, x, index, point, matches.places[i]))
            return value_at(encoding, matches.places[i]);
    return encoding->fallback;
}

static Cell encoded(Call *call, const Encoding *encoding, const Allowed *x, size_t index) {
    Cell cell = allowed_get(x, index), y = nominal_value(encoding, x, index, cell);
    if (cell.open)
        return cell_opened(cell.rule, y);
    cell = call_near_tie(call, x, cell);
    const Rule *rule = cell.is_text || cell.low >= cell.high ? &REPEATED_KEY : &RULE_ROUNDING;
    if (encoding->last_wins && cell_is(cell, 0))
        rule = &ZERO_KEY;
    Matches groups[] = {lookup_range(&encoding->lookup, cell),
                        cell.nan ? lookup_nans(&encoding->lookup) : (Matches){0}};
    call_spend(call, groups[0].count + groups[1].count);
    bool found = false, alone = true;
    for (const Matches *matches = groups; matches < groups + COUNT_OF(groups); matches++) {
        for (size_t i = matches->count; i-- > 0 && !(found && encoding->last_wins);) {
            Likeness like = likeness(encoding, x, index, cell, matches->places[i]);
            if (like && !(like == SURELY && alone))
                y = call_one_of(call, rule, y, value_at(encoding, matches->places[i]));
            alone &= !like;
            found |= like == SURELY;
        }
    }
    return found || alone ? y : call_one_of(call, rule, y, encoding->fallback);
}

static void encode(Call *call, Encoding *encoding, ElementType type) {
    const Plain *plain = call->evaluation->plain;
    encoding->in_twin = plain && plain->manner.loudness > 0;
    const Allowed *x = call->inputs[0];
    Allowed *y = call_output(call, 0, type, &x->shape);
    for (size_t i = 0; i < y->count; i++)
        y->cells[i] = encoded(call, encoding, x, i);
}

// The input's type tells the direction, so a default that is missing or spare does no harm.
static Cell only_default(Call *call, bool to_text) {
    const char *wanted = to_text ? "default_string" : "default_int64",
               *other = to_text ? "default_int64" : "default_string";
    if (!attributes_find(call->node->attributes, wanted) ||
        attributes_find(call->node->attributes, other))
        call_excuse(call, &ONE_DEFAULT);
    return call_scalar_attribute(call, wanted);
}

static void run_category_mapper(Call *call) {
    const Allowed *texts = call_required_list(call, "cats_strings"),
                  *numbers = call_required_list(call, "cats_int64s");
    REQUIRE(call, texts->count == numbers->count, "it has %zu strings and %zu integers",
            texts->count, numbers->count);
    bool to_text = call->inputs[0]->type != TYPE_STRING;
    encode(call,
           &(Encoding){call_lookup(call, to_text ? numbers : texts), to_text ? texts : numbers,
                       only_default(call, to_text)},
           to_text ? TYPE_STRING : TYPE_INT64);
}

static void encode_classes(Call *call) {
    const Allowed *classes = call_required_list(call, "classes_strings");
    if (call->inputs[0]->type == TYPE_STRING) {
        encode(call, &(Encoding){call_lookup(call, classes), NULL, only_default(call, false)},
               TYPE_INT64);
        return;
    }
    Allowed *places = call_concrete(call, TYPE_INT64, &classes->shape, NULL);
    for (size_t i = 0; i < places->count; i++)
        tensor_set((Tensor *)places->concrete, i, i);
    encode(call, &(Encoding){call_lookup(call, places), classes, only_default(call, true)},
           TYPE_STRING);
}

static Cell default_for(Call *call, ElementType type) {
    const char *name = type == TYPE_STRING   ? "default_string"
                       : type_is_float(type) ? "default_float"
                                             : "default_int64";
    const Attribute *tensor = attributes_find(call->node->attributes, "default_tensor");
    const Attribute *scalar = attributes_find(call->node->attributes, name);
    Cell fallback = call_scalar_attribute(call, name);
    if (tensor) {
        REQUIRE(call, tensor->tensor->type == type && tensor->tensor->count == 1,
                "default_tensor must be one element of %s", type_name(type));
        if (tensor->tensor->shape.rank != 1)
            call_excuse(call, &ONE_DEFAULT);
        Cell given = allowed_get(call_concrete(call, type, &SCALAR, tensor->tensor), 0);
        return scalar ? call_one_of(call, &ONE_DEFAULT, given, fallback) : given;
    }
    bool fits = !scalar || type_set_has(TYPES(STRING) | TYPES(FLOAT32) | TYPES(INT64), type);
    return fits ? fallback : cell_open(&ONE_DEFAULT, round_to_type(type, fallback.nominal));
}

static void run_label_encoder(Call *call) {
    if (call->version == 1) {
        encode_classes(call);
        return;
    }
    const Allowed *keys =
        call_required_list(call, "keys_floats keys_int64s keys_strings keys_tensor");
    const Allowed *values =
        call_required_list(call, "values_floats values_int64s values_strings values_tensor");
    const Schema *schema = call->node->schema;
    REQUIRE(call, keys->count == values->count, "it has %zu keys and %zu values", keys->count,
            values->count);
    REQUIRE(call, keys->type == call->inputs[0]->type, "its keys are %s, and its input is %s",
            type_name(keys->type), type_name(call->inputs[0]->type));
    REQUIRE(
        call,
        type_set_has(schema->constraints[schema->outputs.items->constraint].tensors, values->type),
        "its values cannot be %s", type_name(values->type));
    encode(call,
           &(Encoding){.lookup = call_lookup(call, keys),
                       .values = values,
                       .fallback = default_for(call, values->type),
                       .by_bits = call->version < 4,
                       .last_wins = call->version >= 4},
           values->type);
}

static Cell category_of(Cell x) {
    if (x.is_text || x.open)
        return x;
    return x.nan || x.low < -0x1p63L || x.high >= 0x1p63L ? cell_open(&CATEGORY_RANGE, x.nominal)
                                                          : cell_map_rising(x, truncl);
}

static void mark_category(Call *call, const Lookup *lookup, Cell x, Cell *row) {
    size_t count = lookup->keys->count;
    Matches nominal = lookup_range(lookup, x.is_text ? x : cell_exact(x.nominal)),
            matches = lookup_range(lookup, x);
    bool certain = !x.open && (x.is_text || cell_is_exact(x)),
         strict = !node_int(call->node, "zeros");
    if (nominal.count)
        row[nominal.places[0]] = cell_exact(1);
    if (strict && !certain)
        call_excuse(call, &UNKNOWN_CATEGORY);
    for (size_t i = 0; (x.open || (strict && !matches.count)) && i < count; i++)
        row[i] = cell_open(x.open ? x.rule : &UNKNOWN_CATEGORY, row[i].nominal);
    for (size_t i = 0; (!certain || matches.count > 1) && i < matches.count; i++) {
        Cell *cell = &row[matches.places[i]];
        *cell = call_one_of(call, certain ? &REPEATED_KEY : &RULE_ROUNDING, *cell,
                            cell_exact(cell->nominal == 0));
    }
}

static void run_one_hot_encoder(Call *call) {
    const Allowed *x = call->inputs[0],
                  *categories = call_required_list(call, "cats_int64s cats_strings");
    REQUIRE(call, (x->type == TYPE_STRING) == (categories->type == TYPE_STRING),
            "its categories are %s, and its input is %s", type_name(categories->type),
            type_name(x->type));
    Lookup lookup = call_lookup(call, categories);
    Shape shape = x->shape;
    call_append_dim(call, &shape, (int64_t)categories->count);
    Allowed *y = call_output(call, 0, TYPE_FLOAT32, &shape);
    for (size_t i = 0; i < x->count; i++)
        mark_category(call, &lookup, category_of(allowed_get(x, i)),
                      y->cells + i * categories->count);
}

const Operator ENCODERS_OPERATORS[] = {
    {"CategoryMapper", run_category_mapper},
    {"LabelEncoder", run_label_encoder},
    {"OneHotEncoder", run_one_hot_encoder},
    {0},
};
