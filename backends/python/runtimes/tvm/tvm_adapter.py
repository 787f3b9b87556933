"""TVM's Relax frontend and virtual machine, compiled with LLVM for the CPU."""

import os
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

__version__ = tvm.__version__
os.environ.setdefault("TVM_NUM_THREADS", "1")


def to_numpy(value: Any) -> Any:  # noqa: ANN401
    if isinstance(value, tvm.runtime.Tensor):
        return value.numpy()
    # The frontend keeps what is computed from shapes as a shape, or as a number.
    if isinstance(value, tvm.runtime.ShapeTuple | int):
        return np.array(value, np.int64)
    return list(map(to_numpy, value))


def prepare(model: onnx.ModelProto, device: str) -> SimpleNamespace:
    graph = model.graph
    if not all(value.type.HasField("tensor_type") for value in graph.input):
        raise NotImplementedError("TVM takes only tensors")
    module = relax.transform.DecomposeOpsForInference()(from_onnx(model))
    machine = relax.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())

    def run(inputs: list[Any]) -> list[Any]:
        results = to_numpy(machine["main"](*map(tvm.runtime.tensor, inputs)))
        return [results] if len(graph.output) == 1 else list(results)

    return SimpleNamespace(run=run)
