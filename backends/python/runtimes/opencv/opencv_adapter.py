"""OpenCV's dnn module, with its own engine on the CPU."""

from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import onnx

__version__ = cv2.__version__
cv2.setNumThreads(1)


def read(model: onnx.ModelProto) -> Any:  # noqa: ANN401
    """The importer catches its own errors, and returns a net that is empty."""
    errors: list[str] = []
    cv2.redirectError(lambda code, function, message, file, line: errors.append(message))
    try:
        # Left to itself, a build that has onnxruntime may hand the model on to that.
        serialized = np.frombuffer(model.SerializeToString(), np.uint8)
        net = cv2.dnn.readNetFromONNX(serialized, cv2.dnn.ENGINE_OPENCV)
    finally:
        cv2.redirectError(None)
    if errors and net.empty():
        raise RuntimeError(errors[0])
    return net


def prepare(model: onnx.ModelProto, device: str) -> SimpleNamespace:
    graph = model.graph
    if not all(value.type.HasField("tensor_type") for value in [*graph.input, *graph.output]):
        raise NotImplementedError("OpenCV takes and gives only tensors")
    if any(value.type.tensor_type.elem_type >= onnx.TensorProto.BFLOAT16 for value in graph.output):
        raise NotImplementedError("OpenCV gives only the types that numpy has")
    # It has no local functions, and says so only of some calls: of others it makes an empty net.
    local = {(function.domain, function.name) for function in model.functions}
    if any((node.domain, node.op_type) in local for node in graph.node):
        raise NotImplementedError("OpenCV imports no local functions")
    constants = {tensor.name for tensor in graph.initializer}
    names = [value.name for value in graph.input if value.name not in constants]
    net = read(model)

    def run(inputs: list[Any]) -> list[Any]:
        for name, array in zip(names, inputs, strict=True):
            # A plain array of rank 3 would be taken for an image with channels.
            net.setInput(cv2.Mat(array, wrap_channels=False), name)
        return list(net.forward([value.name for value in graph.output]))

    return SimpleNamespace(run=run)
