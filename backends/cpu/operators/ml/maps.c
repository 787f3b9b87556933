// Operators between tensors and maps.
#include "backends/cpu/operators/ml/dictionary.h"
#include "model/map.h"

// The keys in ascending order, which all the maps share, and the column of each.
typedef struct {
    Tensor *keys;
    const size_t *columns;
} Legend;

static bool sort_labels(Job *job, const Tensor *labels) {
    Arena *arena = job->context->arena;
    Legend legend = {tensor_clone(arena, labels), keys_order(arena, labels)};
    REQUIRE(job, !keys_repeat(labels, legend.columns), "a key comes twice");
    for (size_t i = 0; i < labels->count; i++)
        cpu_move(legend.keys, i, labels, legend.columns[i], 1);
    job->memo = CLONE(arena, &legend);
    return true;
}

static bool zip_map(Job *job) {
    typedef struct {
        Value halves[2];
        Tensor values;
    } Entries;
    const Tensor *x = job_input(job, 0);
    Tensor labels = FIRST_LISTED(job, "classlabels_strings", "classlabels_int64s");
    Samples samples;
    if (!cpu_samples(job, x, &samples))
        return false;
    REQUIRE(job, labels.count && labels.count == samples.features,
            "there must be one key for each column");
    if (!job->memo && !sort_labels(job, &labels))
        return false;
    const Legend *legend = job->memo;
    Arena *arena = job->context->run_arena;
    Value *sequence = arena_try_allocate(arena, samples.rows + 1, sizeof *sequence);
    Entries *entries = arena_try_allocate(arena, samples.rows + 1, sizeof *entries);
    float *values = arena_try_allocate(arena, x->count + 1, sizeof *values);
    if (!sequence || !entries || !values) {
        job_out_of_memory(job);
        return false;
    }
    *sequence = (Value){VALUE_SEQUENCE, .items = {sequence + 1, samples.rows, samples.rows}};
    for (size_t row = 0; row < samples.rows; row++, entries++, values += labels.count) {
        for (size_t i = 0; i < labels.count; i++)
            values[i] = ((const float *)x->data)[row * labels.count + legend->columns[i]];
        *entries = (Entries){{value_of_tensor(legend->keys), value_of_tensor(&entries->values)},
                             {TYPE_FLOAT32, .shape = labels.shape, labels.count, values}};
        sequence->items.items[row] = (Value){VALUE_MAP, .items = {entries->halves, 2, 2}};
    }
    job->outputs[0].container = sequence;
    return true;
}

// A row of zeros, or of empty strings.
static Tensor *blank_row(Job *job, ElementType type, int64_t length) {
    Tensor *y = job_result(job, type, &SHAPE(1, length));
    for (size_t i = 0; y && i < y->count; i++)
        if (type == TYPE_STRING)
            tensor_texts(y)[i] = bytes_of_string("");
        else
            cpu_set_whole(y, i, 0);
    return y;
}

static bool vectorize_map(Job *job) {
    const Tensor *keys = map_keys(job->inputs[0]->container),
                 *values = map_values(job->inputs[0]->container);
    Tensor vocabulary = FIRST_LISTED(job, "string_vocabulary", "int64_vocabulary");
    REQUIRE(job, vocabulary.type == keys->type, "it has no vocabulary of the keys' type");
    Tensor *y = blank_row(job, values->type, (int64_t)vocabulary.count);
    const Dictionary *known = job->memo;
    if (!y || (!known && !(known = cpu_dictionary_create(job, &vocabulary, true))))
        return false;
    for (size_t i = 0; i < keys->count; i++) {
        size_t place = cpu_dictionary_find(known, keys, i);
        if (place != NO_PLACE)
            cpu_move(y, place, values, i, 1);
    }
    return true;
}

static bool cast_map(Job *job) {
    static const ElementType TARGETS[] = {TYPE_FLOAT32, TYPE_STRING, TYPE_INT64};
    const Tensor *keys = map_keys(job->inputs[0]->container),
                 *values = map_values(job->inputs[0]->container);
    int target = 0, sparse = 0;
    REQUIRE(job, keys->type == TYPE_INT64, "the keys must be int64");
    if (!job_choice(job, "cast_to", "TO_FLOAT TO_STRING TO_INT64", &target) ||
        !job_choice(job, "map_form", "DENSE SPARSE", &sparse))
        return false;
    if ((values->type == TYPE_STRING) != (TARGETS[target] == TYPE_STRING))
        return JOB_DECLINE(job, "a cast between strings and numbers is not supported");
    Tensor *y =
        blank_row(job, TARGETS[target], sparse ? job_int(job, "max_map") : (int64_t)keys->count);
    if (!y || !keys->count || !(values = job_converted(job, values, y->type)))
        return false;
    for (size_t i = 0; i < keys->count; i++) {
        size_t place = sparse ? (size_t)cpu_whole(keys, i) : i;
        REQUIRE(job, place < y->count, "a key is out of range");
        cpu_move(y, place, values, i, 1);
    }
    return true;
}

const CpuOperator CPU_MAPS_OPERATORS[] = {
    {"ZipMap", zip_map, .opaque = true},
    {"DictVectorizer", vectorize_map, .opaque = true},
    {"CastMap", cast_map, .opaque = true},
    {0},
};
