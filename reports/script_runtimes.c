#include "reports/script_runtimes.h"

#include "backends/python/adapters.h"
#include "backends/spec.h"
#include "reports/python_source.h"
#include "reports/script_providers.h"
#include "reports/script_tools.h"
#include "support/checked.h"
#include "support/text.h"

#include <glib.h>

static const char ONNXRUNTIME[] =
    "print(\"onnxruntime\", ort.__version__)\n"
    "%s"
    "\n\ndef load(level):\n"
    "    options = ort.SessionOptions()\n"
    "    options.graph_optimization_level = getattr(ort.GraphOptimizationLevel, level)\n"
    "    options.intra_op_num_threads = 1\n"
    "    options.enable_cpu_mem_arena = False\n"
    "    options.log_severity_level = 4\n"
    "%s"
    "%s"
    "    session = ort.InferenceSession(model.SerializeToString(), options, providers, "
    "enable_fallback=0)\n"
    "%s%s";

static const char SAVING[] = "    options.optimized_model_filepath = saved = "
                             "os.path.join(tempfile.mkdtemp(), \"saved.%s\")\n";
static const char RELOADING[] =
    "    options.optimized_model_filepath = \"\"\n"
    "    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL\n"
    "    session = ort.InferenceSession(saved, options, providers, enable_fallback=0)\n"
    "    shutil.rmtree(os.path.dirname(saved))\n";

static const char EXACT_PRODUCTS[] =
    "    options.add_session_config_entry(\"session.qdq_matmulnbits_accuracy_level\", \"1\")\n";

// onnxruntime's Python API takes and gives the types that numpy lacks only as raw memory.
static const char RAW_RUN[] =
    "    return lambda: [from_value(v) for v in session.run_with_ort_values(None, values())]\n"
    "\n\ndef values():\n"
    "    return {name: to_value(array) for name, array in feeds.items()}\n"
    "\n\ndef to_value(array):\n"
    "    tensor = from_array(array)\n"
    "    value = ort.OrtValue.ortvalue_from_shape_and_type(array.shape, tensor.data_type)\n"
    "    ctypes.memmove(value.data_ptr(), tensor.raw_data, len(tensor.raw_data))\n"
    "    return value\n"
    "\n\ndef from_value(value):\n"
    "    raw = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())\n"
    "    return to_array(T(dims=value.shape(), data_type=value.element_type(), raw_data=raw))\n";

// Its Python API has no numpy form of some types either, so all go as raw memory.
static const char OPENVINO[] =
    "print(\"openvino\", ov.__version__)\n"
    "\n\ndef load(level):\n"
    "    core = ov.Core()\n"
    "    exact = {\"INFERENCE_PRECISION_HINT\": \"f32\", \"EXECUTION_MODE_HINT\": \"ACCURACY\", "
    "\"INFERENCE_NUM_THREADS\": 1}\n"
    "    compiled = core.compile_model(core.read_model(model.SerializeToString()), \"CPU\", "
    "exact)\n"
    "\n"
    "    def run():\n"
    "        request = compiled.create_infer_request()\n"
    "        ports = {name: port for port in compiled.inputs for name in port.names}\n"
    "        for name, array in feeds.items():\n"
    "            if not (port := ports.get(name)):\n"
    "                print(f\"(it has no input {name})\", end=\" \")\n"
    "                continue\n"
    "            tensor = ov.Tensor(port.element_type, list(array.shape))\n"
    "            tensor.data.reshape(-1).view(np.uint8)[:] = list(from_array(array).raw_data)\n"
    "            request.set_tensor(port, tensor)\n"
    "        request.infer()\n"
    "        return list(map(from_tensor, request.output_tensors, model.graph.output))\n"
    "\n"
    "    return run\n"
    "\n\ndef from_tensor(tensor, declared):\n"
    "    code = declared.type.tensor_type.elem_type\n"
    "    if code < T.BFLOAT16:\n"
    "        return tensor.data.copy()\n"
    "    return to_array(T(dims=tensor.shape, data_type=code, raw_data=tensor.data.tobytes()))\n";

static const char EVALUATION[] = "print(\"onnx\", onnx.__version__)\n"
                                 "\n\ndef load(level):\n"
                                 "    evaluator = ReferenceEvaluator(model)\n"
                                 "    return lambda: evaluator.run(None, feeds)\n";

static const char ONNX_BACKEND[] =
    "sys.path.append(os.getcwd())\n"
    "backend = importlib.import_module(%s)\n"
    "\n\ndef load(level):\n"
    "    prepared = backend.prepare(model, \"CPU\")\n"
    "\n"
    "    def run():\n"
    "        got = prepared.run(list(feeds.values()))\n"
    "        if isinstance(got, dict):\n"
    "            return [got[output.name] for output in model.graph.output]\n"
    "        return got if isinstance(got, (list, tuple)) else [got]\n"
    "\n"
    "    return run\n";

static const char ADAPTED[] = "\n\n%s\n\nprint(\"%s\", __version__)\n"
                              "\n\ndef load(level):\n"
                              "    prepared = prepare(model, \"CPU\")\n"
                              "    return lambda: prepared.run(list(feeds.values()))\n";

static bool has_type_beyond_numpy(ValueInfos infos) {
    FOR_EACH (info, infos)
        if (info->type && info->type->element >= TYPE_BFLOAT16)
            return true;
    return false;
}

// An empty tensor that onnxruntime makes has no address, as in the harness; one of numpy's has.
static bool has_empty_input(const Case *test_case) {
    const Graph *graph = &test_case->model.graph;
    const ValueInfos sides[] = {graph->inputs, graph->outputs};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        FOR_EACH (info, sides[i])
            if (!info->type || info->type->kind != VALUE_TENSOR ||
                info->type->element == TYPE_STRING)
                return false;
    FOR_EACH (input, test_case->sets.items->inputs)
        if (input->value.tensor && !input->value.tensor->count)
            return true;
    return false;
}

static void write_option(Buffer *lines, Property option) {
    static const char ENTRY[] = "    options.add_session_config_entry(%s, %s)\n";
    Arena *arena = lines->arena;
    const char *key = option.key;
    uint64_t threads = 1;
    bool on = false;
    Error ignored;
    bool is_switch = parse_switch(option.value, &on, &ignored);
    if (string_equal(key, "threads") && parse_count(option.value, 2, 256, &threads, &ignored))
        buffer_format(lines, "    options.intra_op_num_threads = %d\n", (int)threads);
    if (string_equal(key, "arena") && on)
        buffer_format(lines, "    options.enable_cpu_mem_arena = True\n");
    if (string_equal(key, "memory_pattern") && is_switch && !on)
        buffer_format(lines, "    options.enable_mem_pattern = False\n");
    if (string_equal(key, "parallel") && on)
        buffer_format(lines, "    options.execution_mode = ort.ExecutionMode.ORT_PARALLEL\n"
                             "    options.inter_op_num_threads = 2\n");
    if (string_equal(key, "custom_ops"))
        buffer_format(lines, "    options.register_custom_ops_library(%s)\n",
                      python_string(arena, option.value));
    if (string_equal(key, "disable"))
        buffer_format(
            lines, ENTRY, "\"optimization.disable_specified_optimizers\"",
            python_string(arena, names_join(arena, names_split(arena, option.value, "+"), ";")));
    if (g_str_has_prefix(key, "config."))
        buffer_format(lines, ENTRY, python_string(arena, strchr(key, '.') + 1),
                      python_string(arena, option.value));
    if (string_equal(key, "reload"))
        buffer_format(lines, SAVING, string_equal(option.value, "ort") ? "ort" : "onnx");
}

static const char *onnxruntime_source(Arena *arena, const BugReport *report, Options options) {
    const Graph *graph = &report->test_case->model.graph;
    Names ops = report->failure->ops;
    Buffer lines = {.arena = arena};
    if (names_contain(ops, "DequantizeLinear") &&
        (names_contain(ops, "MatMul") || names_contain(ops, "Gemm")))
        buffer_format(&lines, EXACT_PRODUCTS);
    LIST_DETACH(arena, options);
    // A case may be a stranger's, and so may name no library and no folder.
    FOR_EACH (text, report->test_case->model.options) {
        Property option = option_from_text(arena, *text);
        if (!options_find(options, option.key) && !word_is_among(option.key, "custom_ops ep") &&
            !strchr(*text, '/'))
            LIST_PUSH(arena, options, option);
    }
    FOR_EACH (option, options)
        write_option(&lines, *option);
    bool raw = has_type_beyond_numpy(graph->inputs) || has_type_beyond_numpy(graph->outputs) ||
               (report->failure->symptom == SYMPTOM_CRASH && has_empty_input(report->test_case));
    ScriptProvider provider = script_provider(arena, options, report->failure->evidence.version);
    return arena_format(arena, ONNXRUNTIME, provider.setup, buffer_text(&lines), provider.choice,
                        options_find(options, "reload") ? RELOADING : "",
                        raw ? RAW_RUN : "    return lambda: session.run(None, feeds)\n");
}

static ScriptRuntime python_runtime(Arena *arena, const BugReport *report, Options options) {
    const char *module = options_find(options, "module"),
               *source = string_equal(module, "onnx.reference")
                             ? EVALUATION
                             : tool_source(arena, report, options);
    if (source)
        return (ScriptRuntime){source};
    return (ScriptRuntime){arena_format(arena, ONNX_BACKEND, python_string(arena, module)),
                           .imports_named_module = true};
}

ScriptRuntime script_runtime(Arena *arena, const BugReport *report) {
    const Failure *failure = report->failure;
    Spec spec;
    Error ignored;
    if (!failure->evidence.spec || failure->evidence.other_spec ||
        report->test_case->earlier.count ||
        !spec_parse(arena, failure->evidence.spec, &spec, &ignored))
        return (ScriptRuntime){0};
    const char *module = options_find(spec.options, "module");
    if (spec.engine == &ONNXRUNTIME_ENGINE)
        return (ScriptRuntime){onnxruntime_source(arena, report, spec.options), .has_levels = true,
                               .imports_named_module = script_names_plugin(spec.options)};
    if (string_equal(failure->backend, "openvino"))
        return (ScriptRuntime){OPENVINO};
    const Adapter *adapter = adapter_named(spec.name);
    if (adapter)
        return (ScriptRuntime){arena_format(
            arena, ADAPTED, (const char *)adapter->source->content.data, adapter->name)};
    return string_equal(spec.name, "python") && module ? python_runtime(arena, report, spec.options)
                                                       : (ScriptRuntime){0};
}
