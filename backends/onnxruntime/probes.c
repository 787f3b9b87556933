#include "backends/onnxruntime/probes.h"

#include "backends/onnxruntime/vulkan.h"
#include "model/onnx_file.h"
#include "model/schema.h"
#include "support/process.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static Bytes model_of_node(Arena *arena, Node *node, const ValueType *type, int opset) {
    Model model = {ir_version_for_opset(opset), .opsets = {&(Opset){NULL, opset}, 1},
                   .graph = {.nodes = {node, 1},
                             .inputs = {&(ValueInfo){"x", type}, 1},
                             .outputs = {&(ValueInfo){"y", type}, 1}}};
    return model_serialize(arena, &model);
}

bool probe_opset(Runtime *runtime, int opset) {
    Arena *arena = runtime->arena;
    const ValueType *type = type_of_tensor(arena, TYPE_FLOAT32, &SHAPE(1));
    Node node = {"Neg", .inputs = {(const char *[]){"x"}, 1},
                 .outputs = {(const char *[]){"y"}, 1}};

    Reply reply = {0};
    ort_serve(runtime, arena,
              &(Request){model_of_node(arena, &node, type, opset), LEVEL_ALL, .wants_fired = true},
              &reply);
    return reply.status == STATUS_OK;
}

void probe_type_numbers(Runtime *runtime) {
    Arena *arena = runtime->arena;
    enum { FIRST_OPSET = 25 };
    const ValueType *type = type_of_tensor(arena, TYPE_INT2, &SHAPE(1));
    Node node = {"Cast", .inputs = {(const char *[]){"x"}, 1},
                 .outputs = {(const char *[]){"y"}, 1},
                 .attributes = {&(Attribute){"to", ATTRIBUTE_INT, .integer = TYPE_INT2}, 1}};
    Feeds feeds = {
        &(NamedValue){"x", value_of_tensor(tensor_create(arena, TYPE_INT2, &type->shape))}, 1};
    Request request = {model_of_node(arena, &node, type, FIRST_OPSET), .runs = {&feeds, 1}};
    for (int both = 0; both < 4; both++) {
        Reply reply = {0};
        runtime->takes_onnx_numbers = both & 1;
        runtime->gives_onnx_numbers = both & 2;
        ort_serve(runtime, arena, &request, &reply);
        if (reply.status || !reply.runs.count ||
            (!reply.runs.items->status &&
             reply.runs.items->outputs.items->tensor->type == TYPE_INT2))
            return;
    }
}

bool probe_saturation(Runtime *runtime) {
    Arena *arena = runtime->arena;
    enum { TERMS = 16, OPSET = 13 };
    Tensor *a = tensor_create(arena, TYPE_UINT8, &SHAPE(2, TERMS)),
           *b = tensor_create(arena, TYPE_INT8, &SHAPE(TERMS, 2));
    memset(a->data, UINT8_MAX, a->count);
    memset(b->data, INT8_MAX, b->count);
    Node node = {"MatMulInteger", .inputs = {(const char *[]){"a", "b"}, 2},
                 .outputs = {(const char *[]){"y"}, 1}};
    Model model = {
        ir_version_for_opset(OPSET), .opsets = {&(Opset){NULL, OPSET}, 1},
        .graph = {.nodes = {&node, 1},
                  .outputs = {&(ValueInfo){"y", type_of_tensor(arena, TYPE_INT32, NULL)}, 1},
                  .initializers = {(Initializer[]){{"a", a}, {"b", b}}, 2}}};
    Reply reply = {0};
    ort_serve(runtime, arena, &(Request){model_serialize(arena, &model), .runs = {&(Feeds){0}, 1}},
              &reply);
    return !reply.status && reply.runs.count && !reply.runs.items->status &&
           tensor_get(reply.runs.items->outputs.items->tensor, 0) == TERMS / 2.0L * INT16_MAX;
}

// Each of the operators that are tried gives 9 for 3 and 3.
static bool multiplies(Runtime *runtime, const char *op, Error *error) {
    enum { OPSET = 13 };
    Arena *arena = runtime->arena;
    const ValueType *type = type_of_tensor(arena, TYPE_FLOAT32, &SHAPE(1, 1, 1, 1));
    Tensor *three = tensor_create(arena, TYPE_FLOAT32, &type->shape);
    tensor_set(three, 0, 3);
    Node node = {op, .inputs = {(const char *[]){"x", "x"}, 2},
                 .outputs = {(const char *[]){"y"}, 1}};
    Feeds feeds = {&(NamedValue){"x", value_of_tensor(three)}, 1};
    Reply reply = {0};
    ort_serve(runtime, arena,
              &(Request){model_of_node(arena, &node, type, OPSET), .runs = {&feeds, 1}}, &reply);
    if (reply.status || !reply.runs.count || reply.runs.items->status)
        return FAIL(error, "it cannot run a %s: %s", op, runtime->message);
    Number product = tensor_get(reply.runs.items->outputs.items->tensor, 0);
    return product == 9 || FAIL(error, "its %s of 3 and 3 gives %Lg", op, product);
}

// A device has threads, which a fork would lose. So the process that forks the servers opens none.
static bool multiplies_in_child(Runtime *runtime, Error *error) {
    Error *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return FAIL(error, "%s", strerror(errno));
    pid_t child = fork();
    if (child == 0)
        _exit(!multiplies(runtime, "Mul", shared));
    int status = 0;
    bool works =
        ((child > 0 && waitpid(child, &status, 0) == child) ||
         FAIL(error, "%s", strerror(errno))) &&
        (status == 0 ||
         FAIL(error, "%s",
              *shared->message ? shared->message : process_describe_end(runtime->arena, status)));
    munmap(shared, sizeof *shared);
    return works;
}

bool probe_provider(Runtime *runtime, Error *error) {
    const Provider *provider = &runtime->provider;
    if (provider->kind == PROVIDER_CUDA)
        return multiplies(runtime, "Mul", error) &&
               (multiplies(runtime, "MatMul", error) || FAIL_IN(error, "cuBLAS")) &&
               (multiplies(runtime, "Conv", error) || FAIL_IN(error, "cuDNN"));
    if (provider->is_software)
        return multiplies_in_child(runtime, error) ||
               FAIL_IN(error, "the software driver does not work (" SOFTWARE_DRIVER_REMEDY ")");
    return provider->kind != PROVIDER_WEBGPU || multiplies(runtime, "Mul", error);
}
