"""tinygrad's OnnxRunner, with kernels that clang compiles for the CPU."""

import importlib
import importlib.metadata
import os
import shutil
from types import SimpleNamespace
from typing import Any

import onnx

__version__ = importlib.metadata.version("tinygrad")
# It reads these on import. Every kernel would otherwise stay in a cache on disk.
for key, default in {
    "DEV": "CPU",
    "CACHELEVEL": "0",
    "NUM_CPU_THREADS": "1",
    "PARALLEL": "0",
}.items():
    os.environ.setdefault(key, default)
# It runs CC as one word, with flags that only clang has, so one for other builds will not do.
if "clang" not in (shutil.which(os.environ.get("CC", "clang")) or ""):
    os.environ["CC"] = "clang"
if os.environ["DEV"] == "CPU" and not shutil.which(os.environ.get("CC", "clang")):
    raise OSError("tinygrad compiles its kernels with clang, which is not installed")
tinygrad, frontend = map(importlib.import_module, ["tinygrad", "tinygrad.nn.onnx"])


def to_numpy(value: Any) -> Any:  # noqa: ANN401
    if isinstance(value, list | tuple):
        return list(map(to_numpy, value))
    return value.numpy() if isinstance(value, tinygrad.Tensor) else value


def prepare(model: onnx.ModelProto, device: str) -> SimpleNamespace:
    def load() -> Any:  # noqa: ANN401
        return frontend.OnnxRunner(tinygrad.Tensor(model.SerializeToString(), device="PYTHON"))

    # It would look for each operator only when its turn comes.
    for node in load().graph_nodes:
        if node.op not in frontend.onnx_ops:
            raise NotImplementedError(f"{node.op} is not supported")

    def run(inputs: list[Any]) -> list[Any]:
        # By design, a runner keeps the extents, and the axes and shapes, that it was first fed.
        runner = load().to(tinygrad.Device.DEFAULT)
        results = runner(dict(zip(runner.graph_inputs, inputs, strict=True)))
        return [to_numpy(results[value.name]) for value in model.graph.output]

    return SimpleNamespace(run=run)
