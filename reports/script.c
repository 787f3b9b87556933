// repro.py, and the test that runs it.
#include "reports/bug_report.h"
#include "reports/python_source.h"
#include "reports/script_runtimes.h"
#include "support/checked.h"
#include "triage/headline.h"

#include <string.h>

enum { HANG_SECONDS = 20, REPEATS = 20 };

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
    Feeds first;
    if (first_run_feeds(arena, model, set->inputs, &first)) {
        buffer_format(script, "first_feeds = {");
        FOR_EACH (feed, first)
            buffer_format(script, "\n    %s: %s,", python_string(arena, feed->name),
                          python_value(arena, &feed->value));
        buffer_format(script, "\n}\n");
    }
    size_t output = report->failure->evidence.output;
    if (output < set->outputs.count)
        buffer_format(script, "expected = %s\n",
                      loaded_or_spelled(arena, &set->outputs.items[output], "output", output));
}

static const char *bound(Arena *arena, const BugReport *report, Number value) {
    const Value *expected =
        &report->test_case->sets.items->outputs.items[report->failure->evidence.output];
    return python_number(arena, type_is_float(expected->tensor->type) ? TYPE_FLOAT64 : TYPE_INT64,
                         value);
}

// A Python expression that is true when `actual` is right, or NULL if any result is.
static const char *rightness(Arena *arena, const BugReport *report) {
    const Failure *failure = report->failure;
    const Values *expected = &report->test_case->sets.items->outputs;
    size_t element = failure->evidence.element;
    if (failure->symptom == SYMPTOM_NONDETERMINISTIC)
        return arena_format(arena, "all(repr(run()[%zu]) == repr(actual) for _ in range(%d))",
                            failure->evidence.output, REPEATS);
    if (failure->symptom > SYMPTOM_WRONG_TYPE)
        return NULL;
    if (failure->evidence.output >= expected->count)
        return arena_format(
            arena, "np.allclose(actual, load(levels[0])()[%zu], 1e-3, 1e-4, equal_nan=True)",
            failure->evidence.output);
    if (expected->items[failure->evidence.output].kind != VALUE_TENSOR)
        return "repr(actual) == repr(expected)";
    if (failure->symptom != SYMPTOM_WRONG_VALUE)
        return "(getattr(actual, \"dtype\", None), np.shape(actual)) == (expected.dtype, "
               "expected.shape)";
    if (!report->has_bounds)
        return arena_format(arena, "repr(actual.item(%zu)) == repr(expected.item(%zu))", element,
                            element);
    return arena_format(
        arena, "%s <= actual.item(%zu) <= %s%s", bound(arena, report, report->low), element,
        bound(arena, report, report->high),
        report->nan_allowed ? arena_format(arena, " or np.isnan(actual.item(%zu))", element) : "");
}

// The optimizer is shown off as well, where that tells right from wrong.
static const char *levels_to_run(Arena *arena, const Evidence *evidence) {
    const char *level = string_equal(evidence->level, "none")       ? "DISABLE_ALL"
                        : string_equal(evidence->level, "basic")    ? "ENABLE_BASIC"
                        : string_equal(evidence->level, "extended") ? "ENABLE_EXTENDED"
                                                                    : "ENABLE_ALL";
    bool contrasts = names_contain(evidence->level_results, "none: pass") ||
                     names_contain(evidence->level_results, "none: inconclusive");
    return arena_format(arena, "[%s\"ORT_%s\"]", contrasts ? "\"ORT_DISABLE_ALL\", " : "", level);
}

static void write_runs(Buffer *script, const BugReport *report, bool has_levels) {
    const Failure *failure = report->failure;
    const Evidence *evidence = &failure->evidence;
    const char *right = rightness(script->arena, report);
    bool primed = strstr(buffer_text(script), "\nfirst_feeds = ");
    if (primed)
        buffer_format(
            script,
            "\n\ndef load_and_run_once(level):\n    run, later = load(level), dict(feeds)\n"
            "    feeds.update(first_feeds)\n    run()\n    feeds.update(later)\n    return run\n");
    buffer_format(script,
                  "\n\n# glibc then fills fresh and freed memory, so that a read of either shows.\n"
                  "getattr(ctypes.CDLL(None), \"mallopt\", max)(-6, 0x3A)\n");
    if (failure->symptom == SYMPTOM_HANG)
        buffer_format(script, "signal.alarm(%d)\n", HANG_SECONDS);
    if (right && failure->symptom != SYMPTOM_NONDETERMINISTIC &&
        evidence->output < report->test_case->sets.items->outputs.count)
        buffer_format(script, "print(\"expected:\", repr(expected))\n");
    // Where the C API gives nothing for an output that was lost, Python may raise.
    const char *run_once =
        arena_format(script->arena,
                     failure->symptom == SYMPTOM_WRONG_TYPE
                         ? "    try:\n        run = %s(level)\n        actual = run()[%zu]\n"
                           "    except Exception as error:\n        actual = error\n"
                         : "    run = %s(level)\n    actual = run()[%zu]\n",
                     primed ? "load_and_run_once" : "load", evidence->output);
    bool by_luck = evidence->rate < 1 || failure->symptom == SYMPTOM_CRASH;
    buffer_format(script,
                  "levels = %s\n%sfor level in levels%s:\n"
                  "    print(level, end=\": \", flush=True)\n"
                  "%s",
                  has_levels ? levels_to_run(script->arena, evidence) : "[\"actual\"]",
                  right ? "failed = False\n" : "",
                  by_luck ? arena_format(script->arena, " * %d", REPEATS) : "", run_once);
    if (right)
        buffer_format(script,
                      "    right = %s\n    print(repr(actual), \"\" if right else \"WRONG\")\n    "
                      "failed |= not right\nsys.exit(int(failed))\n",
                      right);
    else
        buffer_format(script, "    print(repr(actual))\n    run()\n");
}

// Nothing else can run a built-in engine, a worker, a sequence of models or two backends at once.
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
        {"importlib.", "import importlib\n"},
        {"", "import os\n"},
        {"shutil.", "import shutil\n"},
        {"signal.alarm", "import signal\n"},
        {"subprocess.", "import subprocess\n"},
        {"", "import sys\n"},
        {"tempfile.", "import tempfile\n"},
        {"", "\n"},
        {"", "os.environ[\"ORT_DISABLE_TELEMETRY\"] = \"1\"\n"},
        {"ov.Core",
         "sys.modules[\"openvino_telemetry\"] = None  # importing openvino would send an event\n"},
        {"np.", "import numpy as np\n"},
        {"onnx.", "import onnx\n"},
        {"ort.Session", "import onnxruntime as ort\n"},
        {"onnxruntime_ep_webgpu.", "import onnxruntime_ep_webgpu\n"},
        {"ov.Core", "import openvino as ov\n"},
        {"feeds = ", "from onnx import TensorProto as T, helper as h\n"},
        {"_array(", "from onnx.numpy_helper import from_array, to_array\n"},
        {"ReferenceEvaluator(", "from onnx.reference import ReferenceEvaluator\n"},
        {"here", "\nhere = os.path.dirname(os.path.abspath(__file__))"},
    };
    Buffer body = {.arena = arena}, script = {.arena = arena};
    ScriptRuntime runtime = script_runtime(arena, report);
    if (runtime.source) {
        write_case(&body, report);
        buffer_format(&body, "%s", runtime.source);
        write_runs(&body, report, runtime.has_levels);
    } else {
        write_harness_run(&body, &report->failure->evidence);
    }
    for (size_t i = 0; i < COUNT_OF(PREAMBLE); i++)
        if (strstr(buffer_text(&body), PREAMBLE[i].use))
            buffer_format(&script, "%s", PREAMBLE[i].line);
    buffer_format(&script, "\n%s", buffer_text(&body));
    return buffer_text(&script);
}

const char *bug_report_test(Arena *arena, const BugReport *report) {
    return arena_format(
        arena,
        "import subprocess\nimport sys\nfrom pathlib import Path\n\n\n"
        "def test_%s():\n"
        "    %s\n"
        "    # In a process of its own, since the runtime may crash.\n"
        "    command = [sys.executable, Path(__file__).with_name(\"repro.py\")]\n"
        "    done = subprocess.run(command, capture_output=True, text=True, errors=\"replace\")\n"
        "    assert done.returncode == 0, done.stdout + done.stderr\n",
        report->id, python_string(arena, failure_headline(arena, report->failure)));
}
