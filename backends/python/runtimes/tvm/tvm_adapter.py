"""TVM's Relax frontend and virtual machine, compiled with LLVM for the CPU."""

import importlib
import os
import shutil
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx

os.environ.setdefault("TVM_NUM_THREADS", "1")
# It links a model without kernels by the compiler that these name on import, run as one word.
for key in ("CXX", "CC"):
    if not shutil.which(os.environ.get(key, "")):
        os.environ.pop(key, None)
tvm, relax, frontend, linking = map(
    importlib.import_module, ["tvm", "tvm.relax", "tvm.relax.frontend.onnx", "tvm.support.cc"]
)
__version__ = tvm.__version__
if not linking.get_cc():
    raise OSError("TVM links some models with g++, which is not installed")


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
    module = relax.transform.DecomposeOpsForInference()(frontend.from_onnx(model))
    machine = relax.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())

    def run(inputs: list[Any]) -> list[Any]:
        results = to_numpy(machine["main"](*map(tvm.runtime.tensor, inputs)))
        return [results] if len(graph.output) == 1 else list(results)

    return SimpleNamespace(run=run)
