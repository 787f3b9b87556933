// repro.py
#include "model/symptom.h"
#include "reports/bug_report.h"
#include "reports/python_source.h"

#include "support/checked.h"

#include <string.h>

static bool has_type_beyond_numpy(ValueInfos infos) {
    FOR_EACH (info, infos)
        if (info->type && info->type->element >= TYPE_BFLOAT16)
            return true;
    return false;
}

static const char *loaded_or_spelled(Arena *arena, const Value *value, const char *role,
                                     size_t index) {
    if (python_can_spell(value) || value->kind != VALUE_TENSOR)
        return python_value(arena, value);
    return arena_format(arena, "to_array(onnx.load_tensor(here + \"/test_data_set_0/%s_%zu.pb\"))",
                        role, index);
}

static void write_case(Buffer *script, const BugReport *report) {
    Arena *arena = script->arena;
    const Model *model = &report->test_case->model;
    const DataSet *set = report->test_case->sets.items;
    const char *spelled = python_model(arena, model);
    buffer_format(script, "%sfeeds = {",
                  spelled ? spelled : "model = onnx.load(here + \"/model.onnx\")\n");
    size_t index = 0;
    FOR_EACH (input, model->graph.inputs) {
        const Value *value = feeds_find(set->inputs, input->name);
        if (value)
            buffer_format(script, "\n    %s: %s,", python_string(arena, input->name),
                          loaded_or_spelled(arena, value, "input", index++));
    }
    buffer_format(script, "%s}\n", index ? "\n" : "");
    size_t output = report->sighting->evidence.output;
    if (output < set->outputs.count)
        buffer_format(script, "expected = %s\n",
                      loaded_or_spelled(arena, &set->outputs.items[output], "output", output));
}

static const char RUN_START[] =
    "\n\ndef run(level):\n"
    "    options = ort.SessionOptions()\n"
    "    options.graph_optimization_level = getattr(ort.GraphOptimizationLevel, level)\n"
    "    options.intra_op_num_threads = 1\n"
    "    options.log_severity_level = 4\n"
    "    session = ort.InferenceSession(model.SerializeToString(), options, "
    "[\"CPUExecutionProvider\"])\n";

// onnxruntime's Python API takes and gives the types that numpy lacks only as raw memory.
static const char RUN_RAW[] =
    "    values = {}\n"
    "    for name, array in feeds.items():\n"
    "        tensor = from_array(array)\n"
    "        values[name] = ort.OrtValue.ortvalue_from_shape_and_type(array.shape, "
    "tensor.data_type)\n"
    "        ctypes.memmove(values[name].data_ptr(), tensor.raw_data, len(tensor.raw_data))\n"
    "    value = session.run_with_ort_values(None, values)[%zu]\n"
    "    raw = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())\n"
    "    return to_array(T(dims=value.shape(), data_type=value.element_type(), raw_data=raw))\n";

static const char *bound(Arena *arena, const BugReport *report, Number value) {
    const Value *expected =
        &report->test_case->sets.items->outputs.items[report->sighting->evidence.output];
    return python_number(arena, type_is_float(expected->tensor->type) ? TYPE_FLOAT64 : TYPE_INT64,
                         value);
}

// A Python expression that is true when `actual` is right, or NULL if any result is.
static const char *rightness(Arena *arena, const BugReport *report) {
    const Sighting *sighting = report->sighting;
    const Values *expected = &report->test_case->sets.items->outputs;
    size_t element = sighting->evidence.element;
    if (string_equal(sighting->symptom, symptom_name(SYMPTOM_NONDETERMINISTIC)))
        return "all(repr(run(level)) == repr(actual) for _ in range(20))";
    if (strncmp(sighting->symptom, "wrong", strlen("wrong")) != 0)
        return NULL;
    if (sighting->evidence.output >= expected->count)
        return "np.allclose(actual, run(levels[0]), 1e-3, 1e-4, equal_nan=True)";
    if (expected->items[sighting->evidence.output].kind != VALUE_TENSOR)
        return "repr(actual) == repr(expected)";
    if (!string_equal(sighting->symptom, symptom_name(SYMPTOM_WRONG_VALUE)))
        return "(actual.dtype, actual.shape) == (expected.dtype, expected.shape)";
    if (!report->has_bounds)
        return arena_format(arena, "repr(actual.item(%zu)) == repr(expected.item(%zu))", element,
                            element);
    return arena_format(
        arena, "%s <= actual.item(%zu) <= %s%s", bound(arena, report, report->low), element,
        bound(arena, report, report->high),
        report->nan_allowed ? arena_format(arena, " or np.isnan(actual.item(%zu))", element) : "");
}

static void write_onnxruntime_run(Buffer *script, const BugReport *report) {
    const Graph *graph = &report->test_case->model.graph;
    const Evidence *evidence = &report->sighting->evidence;
    buffer_format(script, "%s", RUN_START);
    if (has_type_beyond_numpy(graph->inputs) || has_type_beyond_numpy(graph->outputs))
        buffer_format(script, RUN_RAW, evidence->output);
    else
        buffer_format(script, "    return session.run(None, feeds)[%zu]\n", evidence->output);
    const char *level = string_equal(evidence->level, "basic")      ? "BASIC"
                        : string_equal(evidence->level, "extended") ? "EXTENDED"
                                                                    : "ALL";
    buffer_format(script,
                  "\n\nlevels = [\"ORT_DISABLE_ALL\", \"ORT_ENABLE_%s\"]\nprint(\"onnxruntime\", "
                  "ort.__version__)\n",
                  level);
    if (evidence->output < report->test_case->sets.items->outputs.count)
        buffer_format(script, "print(\"expected:\", repr(expected))\n");
    const char *right = rightness(script->arena, report);
    buffer_format(script, "failed = False\nfor level in levels:\n"
                          "    print(level, end=\": \", flush=True)\n"
                          "    actual = run(level)\n");
    if (right)
        buffer_format(script,
                      "    right = %s\n    print(repr(actual), \"\" if right else \"WRONG\")\n    "
                      "failed |= not right\nsys.exit(int(failed))\n",
                      right);
    else
        buffer_format(script, "    print(repr(actual))\n");
}

// Other backends have no Python API in common, so the harness runs them.
static void write_harness_run(Buffer *script, const Evidence *evidence) {
    buffer_format(script, "command = [\"harness\", \"replay\", here");
    const char *specs[] = {evidence->other_spec, evidence->spec};
    for (size_t i = 0; i < 2; i++)
        if (specs[i])
            buffer_format(script, ", \"-b\", %s", python_string(script->arena, specs[i]));
    buffer_format(script, "]\nsys.exit(subprocess.run(command).returncode)\n");
}

const char *bug_report_script(Arena *arena, const BugReport *report) {
    static const struct {
        const char *use, *line;
    } PREAMBLE[] = {
        {"ctypes.", "import ctypes\n"},
        {"", "import os\n"},
        {"subprocess.", "import subprocess\n"},
        {"sys.", "import sys\n"},
        {"", "\n"},
        {"ort.", "os.environ[\"ORT_DISABLE_TELEMETRY\"] = \"1\"\n"},
        {"np.", "import numpy as np\n"},
        {"onnx.load", "import onnx\n"},
        {"ort.", "import onnxruntime as ort\n"},
        {"h.make", "from onnx import TensorProto as T, helper as h\n"},
        {"T(dims", "from onnx import TensorProto as T\n"},
        {"_array(", "from onnx.numpy_helper import from_array, to_array\n"},
        {"here", "\nhere = os.path.dirname(os.path.abspath(__file__))"},
    };
    Buffer body = {.arena = arena}, script = {.arena = arena};
    if (string_equal(report->sighting->backend, "ort") && !report->test_case->earlier.count) {
        write_case(&body, report);
        write_onnxruntime_run(&body, report);
    } else {
        write_harness_run(&body, &report->sighting->evidence);
    }
    for (size_t i = 0; i < COUNT_OF(PREAMBLE); i++)
        if (strstr(buffer_text(&body), PREAMBLE[i].use))
            buffer_format(&script, "%s", PREAMBLE[i].line);
    buffer_format(&script, "\n%s", buffer_text(&body));
    return buffer_text(&script);
}
