"""Where the programs under test are, and how tests build cases for them."""

import os
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

ROOT = Path(__file__).parents[1]
BUILD = Path(os.environ.get("HARNESS_BUILD", ROOT / "build-test")).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "harness"
NODE_TESTS = CACHE / "node-tests" / onnx.__version__  # ./dev test fetches them
# Their stored outputs follow one lawful way to compute, or none; see docs/verdicts.md.
NO_BACKEND_HERE_PASSES = {
    "test_attention_4d_causal_fp16_expanded",
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True",
    *(
        f"test_logsoftmax_small_log_probability_float16_axis_{axis}_expanded{version}"
        for axis in (-1, 0, 1)
        for version in ("", "_ver18")
    ),
}
# Nor does an exact transform pass these, whose stored zeros hold the noise of float32.
NOT_WITHIN_TOLERANCE = NO_BACKEND_HERE_PASSES | {"test_dft_inverse", "test_dft_inverse_opset19"}


def f32(*values):
    return np.array(values, np.float32)


def i64(*values):
    return np.array(values, np.int64)


def model_from_text(text, opset=21):
    """A model from ONNX text. The header may be left out."""
    header = f'<ir_version: 10, opset_import: ["" : {opset}]>'
    return onnx.parser.parse_model(text if text.lstrip().startswith("<") else header + text)


def save_text(path, text, opset=21, **constants):
    """Saves a model from ONNX text, with arrays as its initializers."""
    model = model_from_text(text, opset)
    for name, value in constants.items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    onnx.save(model, path)
    return path


def save_tower(path, rows=2, width=32, layers=20, gains=None):
    """Residual layers, over which allowed sets blur. `gains` scales the weights of some."""
    random = np.random.default_rng(0)
    weights = {}
    for i in range(layers):
        gain = (gains or {}).get(i, 1)
        weights[f"w{i}"] = np.float32(random.normal(size=(width, width)) / width**0.5 * gain)
    body = " ".join(
        f"m{i} = MatMul(x{i}, w{i}) t{i} = Erf(m{i}) a{i} = Add(x{i}, t{i}) "
        f"x{i + 1} = LayerNormalization(a{i}, g)"
        for i in range(layers)
    )
    text = f"g (float[{rows},{width}] x0) => (float[{rows},{width}] x{layers}) {{ {body} }}"
    return save_text(path, text, g=np.ones(width, "f"), **weights)


def model_of_node(op, inputs, opset=21, outputs=1, **attributes):
    """A model of one node. An input that is None is omitted."""
    names = ["" if value is None else f"x{i}" for i, value in enumerate(inputs)]
    declared = [
        helper.make_tensor_value_info(
            name, numpy_helper.from_array(np.asarray(value)).data_type, np.shape(value)
        )
        for name, value in zip(names, inputs, strict=True)
        if name
    ]
    results = [f"y{i}" for i in range(outputs)]
    node = helper.make_node(op, names, results, **attributes)
    returned = [helper.make_empty_tensor_value_info(name) for name in results]
    graph = helper.make_graph([node], "test", declared, returned)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def write_case(folder, model, inputs=(), outputs=()):
    """A case folder. A value is an array, a list of arrays for a sequence, or a message."""
    data = folder / "test_data_set_0"
    data.mkdir(parents=True)
    onnx.save(model, folder / "model.onnx")
    for role, values in (("input", inputs), ("output", outputs)):
        for index, value in enumerate(values):
            message = value
            if isinstance(value, list):
                message = numpy_helper.from_list(value)
            elif not hasattr(value, "SerializeToString"):
                message = numpy_helper.from_array(np.asarray(value))
            (data / f"{role}_{index}.pb").write_bytes(message.SerializeToString())
    return folder
