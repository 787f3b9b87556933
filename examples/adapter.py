"""An adapter for a runtime that Python can call. In this folder:

    harness fuzz -b python:module=adapter,knowledge=knowledge.yaml --time 10s

The runtime here is a few lines of numpy. Put calls of your own in its place.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

__version__ = "1.0"  # findings name it

KERNELS: dict[str, Callable[..., Any]] = {
    "Abs": np.abs,
    "Add": np.add,
    "Identity": np.copy,
    "Mul": np.multiply,
    "Neg": np.negative,
    "Sub": np.subtract,
}


def prepare(model: onnx.ModelProto, device: str) -> SimpleNamespace:
    """Loads a model. An exception is a bug, unless it states a limit; see knowledge.yaml."""
    if model.functions:
        raise NotImplementedError("local functions")
    graph = model.graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    names = [value.name for value in graph.input if value.name not in constants]
    steps = []
    for node in graph.node:
        if node.op_type != "Constant":
            steps.append((KERNELS[node.op_type], node))
        elif node.attribute[0].name == "value":
            constants[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
        else:
            raise ValueError("a Constant must hold a tensor")

    def run(inputs: list[Any]) -> list[Any]:
        """Takes the inputs and gives the outputs, each in the graph's order."""
        values = constants | dict(zip(names, inputs, strict=True))
        for kernel, node in steps:
            values[node.output[0]] = kernel(*(values[name] for name in node.input))
        return [values[value.name] for value in graph.output]

    return SimpleNamespace(run=run)
