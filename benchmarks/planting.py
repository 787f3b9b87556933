"""Models with the int8 fault of onnxruntime 1.25.1 deep inside."""

import random
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper


def plant(model: onnx.ModelProto, after: int, width: int) -> onnx.ModelProto:
    """Adds a dequantized and reshaped bias to a node's result, whose last extent is `width`."""
    graph = model.graph
    values: dict[str, NDArray[Any]] = {
        "planted_q": (np.arange(width) % 7 - 4).astype(np.int8),
        "planted_scale": np.array(0.125, np.float32),
        "planted_shape": np.array([1, width]),
    }
    graph.initializer.extend(numpy_helper.from_array(v, name) for name, v in values.items())
    result, graph.node[after].output[0] = graph.node[after].output[0], "planted_x"
    for node in (
        helper.make_node("Add", ["planted_x", "planted_bias"], [result]),
        helper.make_node("Reshape", ["planted_real", "planted_shape"], ["planted_bias"]),
        helper.make_node("DequantizeLinear", ["planted_q", "planted_scale"], ["planted_real"]),
    ):
        graph.node.insert(after + 1, node)
    return model


def chain(nodes: int, seed: int, rows: int = 8) -> onnx.ModelProto:
    """Operators that neither lose a difference nor widen the allowed sets much."""
    choices, steps = random.Random(seed), []
    for index in range(nodes):
        op = choices.choice(["Neg", "Add", "Sub", "Identity"])
        inputs = [f"v{index}", "w"] if op in ("Add", "Sub") else [f"v{index}"]
        steps.append(helper.make_node(op, inputs, [f"v{index + 1}"]))
    x, w, y = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [rows, 8])
        for name in ("v0", "w", f"v{nodes}")
    )
    graph = helper.make_graph(steps, "chain", [x, w], [y])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def scale_value(model: onnx.ModelProto, name: str, gain: float) -> onnx.ModelProto:
    """Multiplies a float32 value, if the model computes it."""
    graph = model.graph
    for index, node in enumerate(graph.node):
        if node.output[0] == name:
            node.output[0] = "planted_x"
            graph.initializer.append(
                numpy_helper.from_array(np.array(gain, np.float32), "planted_gain")
            )
            graph.node.insert(
                index + 1, helper.make_node("Mul", ["planted_x", "planted_gain"], [name])
            )
            break
    return model
