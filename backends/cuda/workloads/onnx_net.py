"""Writes the workloads as ONNX cases, into a folder for each size beside this file."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from gpu_workloads import (
    REPEATS,
    SIZES,
    TABLE_SIZE,
    Model,
    Operation,
    Value,
    Workloads,
    seeded_table,
    table_offset,
    token_ids,
)
from onnx import TensorProto, helper, numpy_helper

TYPES = {
    "float32": TensorProto.FLOAT,
    "float16": TensorProto.FLOAT16,
    "bfloat16": TensorProto.BFLOAT16,
    "int8": TensorProto.INT8,
}


class OnnxNet:
    """Nodes make the weights. An engine that keeps constants runs those only once."""

    def __init__(self, element_type: str) -> None:
        self.type = TYPES[element_type]
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[TensorProto] = []
        self.weights = 0
        self.values = np.array(seeded_table(), np.float32)
        self.table = self.constant(self.values)

    def constant(self, array: np.ndarray[Any, Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def input(self, array: np.ndarray[Any, Any]) -> str:
        self.inputs.append(numpy_helper.from_array(array, f"x{len(self.inputs)}"))
        return self.inputs[-1].name

    def image(self, shape: Sequence[int]) -> str:
        dtype = helper.tensor_dtype_to_np_dtype(self.type)
        return self.input(np.resize(self.values, shape).astype(dtype))

    def tokens(self, count: int, vocabulary: int) -> str:
        return self.input(np.array([token_ids(count, vocabulary)], np.int64))

    def weight(self, shape: Sequence[int], scale: float) -> str:
        start = table_offset(self.weights)
        end = start + math.prod(shape)
        self.weights += 1
        scaled = self.op("Mul", self.table, self.constant(np.array(scale, np.float32)))
        rows = self.op("Expand", self.op("Cast", scaled, to=self.type), [end // TABLE_SIZE + 1, 1])
        flat = self.op("Slice", self.op("Reshape", rows, [-1]), [start], [end])
        return self.op("Reshape", flat, list(shape))

    def op(self, name: str, *inputs: Value, **attributes: Value) -> str:
        names = [self.constant(np.array(x, np.int64)) if isinstance(x, list) else x for x in inputs]
        self.nodes.append(helper.make_node(name, names, [f"v{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def write(self, folder: Path, output: str) -> None:
        inputs = [helper.make_tensor_value_info(x.name, x.data_type, x.dims) for x in self.inputs]
        outputs = [helper.make_empty_tensor_value_info(output)]
        graph = helper.make_graph(self.nodes, folder.name, inputs, outputs, self.constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 22)], ir_version=10)
        data = folder / "test_data_set_0"
        data.mkdir(parents=True)
        onnx.save(model, folder / "model.onnx")
        for index, tensor in enumerate(self.inputs):
            onnx.save_tensor(tensor, data / f"input_{index}.pb")


def write_operation(folder: Path, operation: Operation, repeats: int | None) -> None:
    """With `repeats`, only one element of each result comes back."""
    net = OnnxNet(operation.element_type)
    x, w = operation.operands(net)
    x = net.op("Add", x, net.image([1]))
    results = [net.op(operation.op, x, w, **operation.attributes) for _ in range(repeats or 1)]
    if repeats:
        rank = len(operation.x)
        corners = [net.op("Slice", y, [0] * rank, [1] * rank) for y in results]
        results = [net.op("Concat", *corners, axis=0)]
    net.write(folder, results[0])


def write_model(folder: Path, model: Model) -> None:
    net = OnnxNet(model.element_type)
    net.write(folder, model.build(net))


def write_workloads(folder: Path, workloads: Workloads) -> None:
    """A timed case is alone in a folder, so that `bench` does not run the oracle on it."""
    for operation in workloads.timed:
        for repeats in REPEATS:
            write_operation(folder / f"timed/{operation.name}-{repeats}/case", operation, repeats)
    for operation in workloads.checked:
        write_operation(folder / "checked" / operation.name, operation, None)
    for model in workloads.models:
        write_model(folder / "timed" / model.name / "case", model)
        write_model(folder / "checked" / model.name, model)


if __name__ == "__main__":
    for size, workloads in SIZES.items():
        write_workloads(Path(__file__).with_name(size), workloads)
