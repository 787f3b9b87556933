// Operators that look categories up in a list.
#include "backends/cpu/operators/ml/dictionary.h"

static bool one_hot(Job *job) {
    const Tensor *x = job_input(job, 0);
    const Dictionary *known = job->memo;
    bool texts = x->type == TYPE_STRING;
    Tensor categories =
        known ? known->keys : cpu_listed(job, texts ? "cats_strings" : "cats_int64s");
    REQUIRE(job, categories.count && texts == (categories.type == TYPE_STRING),
            "it has no categories for this input");
    Shape shape = x->shape;
    Tensor *y = job_append_axis(job, &shape, (int64_t)categories.count)
                    ? job_result(job, TYPE_FLOAT32, &shape)
                    : NULL;
    if (!y || !(x = job_converted(job, x, categories.type)) ||
        (!known && !(known = cpu_dictionary_create(job, &categories, true))))
        return false;
    float *flags = memset(y->data, 0, y->count * sizeof *flags);
    for (size_t i = 0; i < x->count; i++) {
        size_t place = cpu_dictionary_find(known, x, i);
        if (place != NO_PLACE)
            flags[i * categories.count + place] = 1;
        else
            REQUIRE(job, job_int(job, "zeros"), "a category is unknown");
    }
    return true;
}

// Without `values`, a key gives its place.
static bool translate(Job *job, const Tensor *keys, const Tensor *values, const Tensor *fallback) {
    const Tensor *x = job_input(job, 0);
    REQUIRE(job, keys->type == x->type, "it has no keys of the input's type");
    REQUIRE(job, !values || (values->type && values->count == keys->count),
            "the keys and values differ in length");
    REQUIRE(job, fallback->count == 1 && (!values || fallback->type == values->type),
            "the default does not match the values");
    Tensor *y = job_result(job, fallback->type, &x->shape);
    const Dictionary *known = job->memo;
    if (!y || (!known && !(known = cpu_dictionary_create(job, keys, job_version(job) < 4))))
        return false;
    for (size_t i = 0; i < y->count; i++) {
        size_t place = cpu_dictionary_find(known, x, i);
        if (place == NO_PLACE)
            cpu_move(y, i, fallback, 0, 1);
        else if (values)
            cpu_move(y, i, values, place, 1);
        else
            cpu_set_whole(y, i, place);
    }
    return true;
}

static bool map_categories(Job *job) {
    bool from_texts = job_input(job, 0)->type == TYPE_STRING;
    Tensor lists[] = {cpu_listed(job, "cats_int64s"), cpu_listed(job, "cats_strings")};
    Tensor fallback = cpu_listed(job, from_texts ? "default_int64" : "default_string");
    return translate(job, &lists[from_texts], &lists[!from_texts], &fallback);
}

// Version 1 of LabelEncoder goes between the classes and their places.
static bool encode_classes(Job *job) {
    const Tensor *x = job_input(job, 0);
    Tensor classes = cpu_listed(job, "classes_strings");
    Tensor fallback = cpu_listed(job, x->type == TYPE_STRING ? "default_int64" : "default_string");
    classes.type = TYPE_STRING;
    if (x->type == TYPE_STRING)
        return translate(job, &classes, NULL, &fallback);
    Tensor *y = job_result(job, TYPE_STRING, &x->shape);
    for (size_t i = 0; y && i < y->count; i++) {
        size_t place = (size_t)cpu_whole(x, i);
        cpu_move(y, i, place < classes.count ? &classes : &fallback,
                 place < classes.count ? place : 0, 1);
    }
    return y != NULL;
}

static bool encode_labels(Job *job) {
    if (job_version(job) < 2)
        return encode_classes(job);
    Tensor keys = FIRST_LISTED(job, "keys_tensor", "keys_strings", "keys_int64s", "keys_floats");
    Tensor values =
        FIRST_LISTED(job, "values_tensor", "values_strings", "values_int64s", "values_floats");
    const Schema *schema = job->node->schema;
    REQUIRE(job,
            type_set_has(schema->constraints[schema_output(schema, 0)->constraint].tensors,
                         values.type),
            "it has no values of a type that it can give");
    Tensor given = cpu_listed(job, "default_tensor");
    if (given.type)
        return translate(job, &keys, &values, &given);
    const char *numeric = type_is_float(values.type) ? "default_float" : "default_int64";
    given = cpu_listed(job, values.type == TYPE_STRING ? "default_string" : numeric);
    const Tensor *fallback = job_converted(job, &given, values.type);
    return fallback && translate(job, &keys, &values, fallback);
}

const CpuOperator CPU_ENCODERS_OPERATORS[] = {
    {"OneHotEncoder", one_hot},
    {"CategoryMapper", map_categories},
    {"LabelEncoder", encode_labels},
    {0},
};
