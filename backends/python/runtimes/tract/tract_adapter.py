"""tract, optimized, on the CPU."""

import os
import tempfile
from types import SimpleNamespace
from typing import Any

import onnx
import tract

__version__ = tract.version()
# A backtrace would become part of each message.
os.environ["RUST_BACKTRACE"] = os.environ["RUST_LIB_BACKTRACE"] = "0"


def to_array(tensor: Any) -> Any:  # noqa: ANN401
    try:
        return tensor.to_numpy()
    except tract.TractError as error:
        # What may be an extent has a symbolic type, which stands for int64.
        if "TDim" not in str(error):
            raise
    try:
        return tensor.convert_to(tract.DatumType.I64).to_numpy()
    except tract.TractError as error:
        if "Undetermined symbol" in str(error):
            raise NotImplementedError("tract gives a named extent by its name") from None
        raise


def prepare(model: onnx.ModelProto, device: str) -> SimpleNamespace:
    graph = model.graph
    if not all(value.type.HasField("tensor_type") for value in [*graph.input, *graph.output]):
        raise NotImplementedError("tract takes and gives only tensors")
    with tempfile.TemporaryFile() as file:
        file.write(model.SerializeToString())
        file.flush()
        loaded = tract.onnx().load(f"/proc/self/fd/{file.fileno()}")
    runnable = loaded.into_model().into_runnable()

    def run(inputs: list[Any]) -> list[Any]:
        return list(map(to_array, runnable.run(inputs)))

    return SimpleNamespace(run=run)
