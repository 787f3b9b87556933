"""MNN's converter, and then its CPU backend at high precision."""

import ctypes
import importlib
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import MNN
import numpy as np
import onnx

__version__ = MNN.version()
# To import MNN.tools would run pip and log to a server. The converter behind it does neither.
sys.modules["MNN.tools"] = None  # type: ignore[assignment]
converter = importlib.import_module("_tools")
expr, libc = MNN.expr, ctypes.CDLL(None)
TYPES = {onnx.helper.np_dtype_to_tensor_dtype(np.dtype(code)) for code in "?bBhHiIlLefd"}


@contextmanager
def complaints() -> Iterator[None]:
    """MNN prints why it fails, and returns nothing. This puts its words into the error."""
    with tempfile.TemporaryFile() as log:
        sys.stdout.flush()
        kept = os.dup(1)
        os.dup2(log.fileno(), 1)
        try:
            yield
        except Exception as error:
            libc.fflush(None)
            log.seek(0)
            raise RuntimeError(f"{log.read().decode(errors='replace')}{error}") from None
        finally:
            libc.fflush(None)
            os.dup2(kept, 1)
            os.close(kept)


def to_variable(array: Any) -> Any:  # noqa: ANN401
    """Bytes aside, MNN holds a bool or an integer as int32, and a float as float32."""
    if array.dtype.name in ("int8", "uint8"):
        # Its binding reads no int8 from an array, but takes bytes for any type.
        return expr.const(
            array.tobytes(), list(array.shape), expr.NCHW, getattr(expr.dtype, array.dtype.name)
        )
    held, dtype = ("float32", expr.float) if array.dtype.kind == "f" else ("int32", expr.int)
    return expr.const(array.astype(held, order="C"), list(array.shape), expr.NCHW, dtype)


def to_array(variable: Any, declared: onnx.ValueInfoProto) -> Any:  # noqa: ANN401
    variable = (
        expr.convert(variable, expr.NCHW) if variable.data_format == expr.NC4HW4 else variable
    )
    dtype = onnx.helper.tensor_dtype_to_np_dtype(declared.type.tensor_type.elem_type)
    if 0 in variable.shape:
        return np.empty(variable.shape, dtype)
    return np.array(variable.read()).reshape(variable.shape).astype(dtype)


def prepare(model: onnx.ModelProto, device: str) -> SimpleNamespace:
    graph = model.graph
    if any(
        value.type.tensor_type.elem_type not in TYPES for value in [*graph.input, *graph.output]
    ):
        raise NotImplementedError("MNN takes and gives only tensors of the types that numpy has")
    constants = {tensor.name for tensor in graph.initializer}
    names = [value.name for value in graph.input if value.name not in constants]
    with tempfile.TemporaryDirectory() as folder, complaints():
        source, converted = f"{folder}/model.onnx", f"{folder}/model.mnn"
        onnx.save(model, source)
        converter.mnnconvert(["", "-f", "ONNX", "--modelFile", source, "--MNNModel", converted])
        if not os.path.exists(converted):
            raise RuntimeError("no model was converted")
        outputs = [value.name for value in graph.output]
        module = MNN.nn.load_module_from_file(
            converted, names, outputs, precision_mode=expr.PrecisionMode.High
        )

    def run(inputs: list[Any]) -> list[Any]:
        with complaints():
            results = module.forward(list(map(to_variable, inputs)))
            if not results:
                raise RuntimeError("no output was computed")
            return list(map(to_array, results, graph.output))

    return SimpleNamespace(run=run)
