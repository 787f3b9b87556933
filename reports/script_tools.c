#include "reports/script_tools.h"

#include "reports/python_source.h"
#include "support/checked.h"
#include "support/files.h"
#include "support/text.h"

#include <string.h>

extern const EmbeddedFile PYTHON_BRIDGE[];

static const struct {
    const char *modules, *package;
    const char *function; // in harness_rewrites.py
} TOOLS[] = {
    {"onnxsim", "onnxsim", "simplify"},
    {"onnxslim", "onnxslim", "slim"},
    {"onnxscript onnxscript.optimizer", "onnxscript", "optimize"},
    {"onnx.version_converter", "onnx", "convert_version"},
    {"onnx.inliner", "onnx", "inline"},
    {"onnx.shape_inference", "onnx", "infer_shapes"},
    {"onnxruntime.transformers.float16", "onnxruntime", "to_float16"},
    {"onnxruntime.quantization", "onnxruntime", "quantize"},
};

static const char LOADING[] = "print(\"%s\", importlib.import_module(\"%s\").__version__)\n"
                              "Runs = list[dict]\n"
                              "\n\n%s\n"
                              "\n\n%s%s"
                              "\n\ndef load(level):\n"
                              "    copy = onnx.load_from_string(model.SerializeToString())\n"
                              "    rewritten = %s(copy, [%sfeeds], []%s)\n"
                              "    onnx.checker.check_model(rewritten, full_check=True)\n"
                              "%s"
                              "    return lambda: evaluate(rewritten)\n";

static const char EVALUATION[] =
    "def by_reference(some_model):\n"
    "    return ReferenceEvaluator(some_model).run(None, feeds)\n"
    "\n"
    "\n"
    "def by_onnxruntime(some_model):\n"
    "    runtime = importlib.import_module(\"onnxruntime\")\n"
    "    options = runtime.SessionOptions()\n"
    "    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL\n"
    "    options.log_severity_level = 4\n"
    "    serialized, providers = some_model.SerializeToString(), [\"CPUExecutionProvider\"]\n"
    "    return runtime.InferenceSession(serialized, options, providers).run(None, feeds)\n"
    "\n"
    "\n"
    "def evaluate(rewritten):\n"
    "    # An evaluator is a witness only if it runs the original, and has the new operators too.\n"
    "    for evaluator in (%s):\n"
    "        try:\n"
    "            evaluator(model)\n"
    "        except Exception:\n"
    "            continue\n"
    "        try:\n"
    "            return evaluator(rewritten)\n"
    "        except Exception as error:\n"
    "            if \"NotImplemented\" not in repr(type(error).__mro__):\n"
    "                raise AssertionError(\"%s\") from error\n"
    "    raise ImportError(\"neither onnx.reference nor onnxruntime runs this model\")\n";

static const char BELIED[] =
    "def first_belied(declarations, values):\n"
    "    extents = {}\n"
    "    for info in declarations:\n"
    "        value = values.get(info.name)\n"
    "        many = isinstance(value, list)\n"
    "        tensor = (info.type.sequence_type.elem_type if many else info.type).tensor_type\n"
    "        dims = [getattr(d, d.WhichOneof(\"value\") or \"\", None) for d in tensor.shape.dim]\n"
    "        for array in map(np.asarray, value if many else [] if value is None else [value]):\n"
    "            fits = len(dims) == array.ndim and all(\n"
    "                extents.setdefault(d, n) == n if isinstance(d, str) else d in (None, n)\n"
    "                for d, n in zip(dims, array.shape)\n"
    "            )\n"
    "            typed = tensor.elem_type in (0, from_array(array).data_type)\n"
    "            if not typed or (tensor.HasField(\"shape\") and not fits):\n"
    "                declared = f\"{T.DataType.Name(tensor.elem_type)} {dims}\"\n"
    "                return f\"{info.name} is {array.dtype} {array.shape}, but the model takes "
    "{declared}\"\n"
    "    return None\n"
    "\n\n";

// An evaluator would not notice what trial/rewritten.c says in these words.
typedef struct {
    const char *words, *source, *helper;
} Check;

static const Check CHECKS[] = {
    {"the rewritten model has other outputs",
     "    names = [[value.name for value in each.graph.output] for each in (model, rewritten)]\n"
     "    assert names[0] == names[1], \"the rewritten model has other outputs\"\n"},
    {"the rewritten model refuses the inputs",
     "    belied = first_belied(rewritten.graph.input, feeds)\n"
     "    assert not belied, f\"the rewritten model refuses the inputs: input {belied}\"\n",
     BELIED},
    {"the rewritten model lacks the function",
     "    try:\n"
     "        ReferenceEvaluator(rewritten)\n"
     "    except NotImplementedError as error:\n"
     "        raise AssertionError(\"the rewritten model lacks the function\") from error\n"},
    {"the model has two nodes named",
     "    names = [node.name for node in rewritten.graph.node if node.name]\n"
     "    assert len({*names}) == len(names), \"after the rewrite, the model has two nodes named "
     "alike\"\n"},
    {"after the rewrite, the model declares",
     "    graph = rewritten.graph\n"
     "    bare = onnx.load_from_string(rewritten.SerializeToString())\n"
     "    names = [name for node in graph.node for name in node.output if name]\n"
     "    del bare.graph.value_info[:], bare.graph.output[:]\n"
     "    bare.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)\n"
     "    values = feeds | dict(zip(names, evaluate(bare)))\n"
     "    if belied := first_belied([*graph.input, *graph.output, *graph.value_info], values):\n"
     "        print(\"WRONG:\", belied)\n"
     "        sys.exit(1)\n",
     BELIED},
};

static Check check_for(const char *message) {
    for (size_t i = 0; message && i < COUNT_OF(CHECKS); i++)
        if (strstr(message, CHECKS[i].words))
            return CHECKS[i];
    return (Check){.source = ""};
}

// The very code that the bridge ran.
static const char *function_source(Arena *arena, const char *name) {
    const EmbeddedFile *file = PYTHON_BRIDGE;
    while (!string_equal(file->name, "harness_rewrites.py"))
        file++;
    return text_capture(arena, arena_format(arena, "(?s)\\n(def %s\\(.*?)\\n(\\n\\n|$)", name),
                        (const char *)file->content.data);
}

// A tool's own package comes first, so that the script mostly needs no other.
static const char *evaluation_source(Arena *arena, const char *package) {
    return arena_format(arena, EVALUATION,
                        string_equal(package, "onnxruntime") ? "by_onnxruntime, by_reference"
                                                             : "by_reference, by_onnxruntime",
                        SCRIPT_REWRITE_FAILS);
}

const char *tool_source(Arena *arena, const BugReport *report, Options options) {
    const Case *test_case = report->test_case;
    Buffer arguments = {.arena = arena};
    Check check = check_for(report->failure->message);
    Feeds first;
    bool primed = first_run_feeds(arena, &test_case->model, test_case->sets.items->inputs, &first);
    FOR_EACH (option, options)
        if (word_is_among(option->key, "opset method per_channel activations"))
            buffer_format(&arguments, ", %s=%s", option->key, python_string(arena, option->value));
    for (size_t i = 0; i < COUNT_OF(TOOLS); i++)
        if (word_is_among(options_find(options, "module"), TOOLS[i].modules))
            return arena_format(
                arena, LOADING, TOOLS[i].package, TOOLS[i].package,
                function_source(arena, TOOLS[i].function), check.helper ? check.helper : "",
                evaluation_source(arena, TOOLS[i].package), TOOLS[i].function,
                primed ? "first_feeds, " : "", buffer_text(&arguments), check.source);
    return NULL;
}
