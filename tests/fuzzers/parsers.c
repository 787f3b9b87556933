// A libFuzzer target for each format that the harness reads. PARSER in the environment names one.
#include "backends/knowledge.h"
#include "backends/protocol.h"
#include "campaign/settings.h"
#include "corpus/numpy_file.h"
#include "generator/inputs.h"
#include "model/describe.h"
#include "model/onnx_file.h"
#include "oracle/domains/definition.h"
#include "oracle/operators/vision/picture.h"
#include "support/zip_file.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MEMORY = 64 << 20, ORACLE_WORK = 200000 };

static const Profile *profile;
static Aim usual_aim;
static Error error;

static void require(bool holds) {
    if (!holds)
        abort();
}

static const char *as_file(Arena *arena, Bytes bytes) {
    static int file;
    file = file ? file : memfd_create("input", 0);
    require(ftruncate(file, 0) == 0 &&
            pwrite(file, bytes.data, bytes.size, 0) == (ssize_t)bytes.size);
    return arena_format(arena, "/proc/self/fd/%d", file);
}

// The oracle runs in the same process as the parser, on whatever a stranger's model holds.
static void parse_model(Arena *arena, Bytes bytes) {
    Case test_case, again;
    if (!case_parse(arena, bytes, &test_case, &error))
        return;
    require(case_parse(arena, case_serialize(arena, &test_case), &again, &error));
    const Graph *graph = &test_case.model.graph;
    FOR_EACH (node, graph->nodes)
        describe_node(arena, node);
    Feeds feeds = test_case.sets.count ? test_case.sets.items->inputs : (Feeds){0};
    if (!generate_inputs(arena, &(InputOrder){&test_case.model, feeds}, &feeds, &error))
        return;
    Evaluation *evaluation = evaluation_create(arena, profile, &test_case.model);
    evaluation->work_left = ORACLE_WORK;
    evaluation_run(evaluation, feeds);
}

static void parse_tensor(Arena *arena, Bytes bytes) {
    for (ValueKind kind = VALUE_TENSOR; kind <= VALUE_MAP; kind++) {
        Value value;
        if (value_parse(arena, bytes, kind, &value, NULL, &error))
            require(value_parse(arena, value_serialize(arena, &value, NULL), kind, &value, NULL,
                                &error));
    }
}

static void parse_npy(Arena *arena, Bytes bytes) {
    const Tensor *tensor = NULL;
    if (npy_parse(arena, bytes, TYPE_BFLOAT16, &tensor, &error))
        value_serialize(arena, &(Value){.tensor = tensor}, NULL);
}

static void parse_archive(Arena *arena, Bytes bytes) {
    const char *path = as_file(arena, bytes);
    ZipMembers members = {0};
    Bytes content;
    if (zip_read(arena, path, "*.npy", &members, &error))
        FOR_EACH (member, members)
            parse_npy(arena, member->content);
    if (gzip_read(arena, path, MEMORY / 4, &content, &error))
        require(content.size <= MEMORY / 4);
}

static void parse_image(Arena *arena, Bytes bytes) {
    Picture picture;
    require(!picture_decode(arena, bytes, &picture) || picture.samples);
}

static void parse_campaign(Arena *arena, Bytes bytes) {
    Settings settings = settings_default();
    const Profile *own = NULL;
    const char *path = as_file(arena, bytes);
    require(settings_read(arena, path, &settings, &error) || *error.message);
    require(profile_load(arena, path, &own, &error) || *error.message);
}

static void parse_motif(Arena *arena, Bytes bytes) {
    Aim aim = usual_aim;
    aim.motifs = (Motifs){0};
    if (!motifs_add_file(arena, as_file(arena, bytes), &aim.motifs, &error))
        return;
    aim.motifs.count = 1;

    aim.motifs_first = true;
    aim.nodes = 2;
    Choices choices = choices_from_seed(bytes.size, 0);
    Generated generated;
    if (generate(arena, &aim, &choices, &generated))
        case_serialize(arena, &generated.test_case);
}

static void parse_domain(Arena *arena, Bytes bytes) {
    Aim aim = usual_aim;
    if (domain_file_load(as_file(arena, bytes), &error) && draws_parse(arena, &aim, &error)) {
        aim.operators = schema_operator_names(arena);
        aim.motifs.count = 0;
        aim.nodes = 2;
        for (size_t i = 0; i < aim.operators.count; i++)
            aim.weights[i] = i < usual_aim.operators.count ? 0 : USUAL_WEIGHT;
        Choices choices = choices_from_seed(bytes.size, 0);
        Generated generated;
        if (generate(arena, &aim, &choices, &generated))
            case_serialize(arena, &generated.test_case);
    }
    domain_files_forget();
}

static void parse_knowledge(Arena *arena, Bytes bytes) {
    static const char MESSAGE[] = "Error: Add is not supported";
    const char *text = arena_format(arena, "cpu:knowledge=%s", as_file(arena, bytes));
    Spec spec;
    Knowledge knowledge;
    require(spec_parse(arena, text, &spec, &error));
    if (!knowledge_load(arena, &spec, &knowledge, &error))
        return;
    Demands demands = {.types = TYPES(FLOAT32), .opset = NEWEST_OPSET};
    Node node = {.op = "Add", .schema = schema_find("Add", NEWEST_OPSET)};
    LIST_PUSH(arena, demands.uses, (Use){&node, 1});
    knowledge_refuses(&knowledge, knowledge_unwrap(arena, &knowledge, MESSAGE), &demands);
}

static void parse_protocol(Arena *arena, Bytes bytes) {
    Greeting greeting;
    Request request;
    Reply reply;
    if (greeting_decode(arena, bytes, &greeting, &error))
        greeting_encode(arena, &greeting);
    if (request_decode(arena, bytes, &request, &error))
        request_encode(arena, &request);
    if (reply_decode(arena, bytes, &reply, &error))
        reply_encode(arena, &reply);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct {
        const char *name;
        void (*parse)(Arena *arena, Bytes bytes);
    } PARSERS[] = {{"model", parse_model},
                   {"tensor", parse_tensor},
                   {"npy", parse_npy},
                   {"image", parse_image},
                   {"campaign", parse_campaign},
                   {"motif", parse_motif},
                   {"domain", parse_domain},
                   {"protocol", parse_protocol},
                   {"archive", parse_archive},
                   {"knowledge", parse_knowledge},
                   {0}};
    static Arena *lasting, *arena;
    if (!lasting) {
        lasting = arena_create(UNLIMITED);
        arena = arena_create(MEMORY);
        require(profile_load(lasting, "default", &profile, &error) &&
                aim_create(lasting, profile, (Names){0}, &usual_aim, &error));
    }
    size_t index = 0;
    while (!string_equal(PARSERS[index].name, getenv("PARSER")))
        require(PARSERS[++index].name);
    PARSERS[index].parse(arena, (Bytes){data, size});
    arena_reset(arena);
    return 0;
}
