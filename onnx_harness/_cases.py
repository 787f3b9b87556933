"""Writes models and inputs for the program, and reads the cases that it writes."""

import base64
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import onnx
from google.protobuf.message import DecodeError, EncodeError
from numpy.typing import ArrayLike, NDArray
from onnx import numpy_helper

from ._program import HarnessError

FilePath: TypeAlias = str | os.PathLike[str]
Model: TypeAlias = onnx.ModelProto | FilePath
Inputs: TypeAlias = Mapping[str, ArrayLike] | Sequence[NDArray[Any]]
Shapes: TypeAlias = Mapping[str, int | Sequence[int]]

INPUT_KEY = "harness.input.0."  # in the metadata of a model; see model/case.c


def model_path(model: Model, scratch: Path, name: str = "model") -> Path:
    """It is absolute, so the program takes it neither for a flag nor for the id of a finding."""
    if isinstance(model, str | os.PathLike):
        return Path(model).absolute()
    if not isinstance(model, onnx.ModelProto):
        raise TypeError(f"a model is an onnx.ModelProto or a path, not {type(model).__name__}")
    if any(tensor.external_data for tensor in model.graph.initializer):
        raise ValueError("the model's weights are in other files, so give its path instead")
    path = scratch / f"{name}.onnx"
    try:
        path.write_bytes(model.SerializeToString())
    except (EncodeError, ValueError) as error:
        raise ValueError(
            f"{error}; save a model of over 2 GiB with external data, and give its path"
        ) from None
    return path


def value_proto(name: str, value: object) -> onnx.TensorProto | onnx.SequenceProto:
    try:
        if isinstance(value, list) and all(isinstance(each, np.ndarray) for each in value):
            return numpy_helper.from_list(value, name)
        return numpy_helper.from_array(np.asarray(value), name)
    except (TypeError, ValueError, NotImplementedError) as error:
        raise TypeError(f"input '{name}' is no ONNX tensor or sequence: {error}") from None


def write_input(name: str, value: object, stem: Path) -> Path:
    """From a .npy file the program also takes numpy's default types, if no value changes."""
    proto = value_proto(name, value)
    if isinstance(proto, onnx.TensorProto) and np.asarray(value).dtype in (np.float64, np.int64):
        np.save(path := stem.with_suffix(".npy"), np.asarray(value))
    else:
        (path := stem.with_suffix(".pb")).write_bytes(proto.SerializeToString())
    return path


def load_model(model: Model, with_weights: bool) -> onnx.ModelProto:
    if isinstance(model, onnx.ModelProto):
        return model
    path = Path(model, "model.onnx") if os.path.isdir(model) else Path(model)
    try:
        return onnx.load(path, "protobuf", with_weights)
    except (OSError, DecodeError, onnx.checker.ValidationError) as error:
        raise HarnessError(f"{path}: {error}") from None


def by_name(model: Model, inputs: Inputs | None) -> Mapping[str, object]:
    if inputs is None:
        return {}
    if isinstance(inputs, Mapping):
        return inputs
    if not isinstance(inputs, list | tuple):
        raise TypeError(f"inputs are a dict of arrays, or a list, not {type(inputs).__name__}")
    graph = load_model(model, with_weights=False).graph
    constants = {tensor.name for tensor in graph.initializer}
    names = [value.name for value in graph.input if value.name not in constants]
    if len(names) != len(inputs):
        raise ValueError(f"the model takes the inputs {names}, but the list has {len(inputs)}")
    return dict(zip(names, inputs, strict=True))


def case_words(
    model: Model, inputs: Inputs | None, shapes: Shapes | None, scratch: Path
) -> list[str]:
    words = [str(model_path(model, scratch))]
    for index, (name, value) in enumerate(by_name(model, inputs).items()):
        words.append(f"--input={name}={write_input(name, value, scratch / f'input_{index}')}")
    for name, shape in (shapes or {}).items():
        words.append(f"--shape={name}={'x'.join(map(str, np.ravel(shape)))}")
    return words


def corpus_path(model: Model | None, inputs: Inputs | None, scratch: Path) -> Path | None:
    """`fuzz` has no flag for inputs, so they go into a case folder with the model."""
    if model is None:
        if inputs is not None:
            raise ValueError("there are inputs, but no model")
        return None
    if inputs is None:
        return model_path(model, scratch)
    data = scratch / "case/test_data_set_0"
    data.mkdir(parents=True)
    model_path(load_model(model, with_weights=True), data.parent)
    for index, (name, value) in enumerate(by_name(model, inputs).items()):
        (data / f"input_{index}.pb").write_bytes(value_proto(name, value).SerializeToString())
    return data.parent


def decode_input(declared: onnx.TypeProto, message: bytes) -> object:
    if declared.HasField("sequence_type"):
        return numpy_helper.to_list(onnx.SequenceProto.FromString(message))
    if declared.HasField("optional_type"):
        return numpy_helper.to_optional(onnx.OptionalProto.FromString(message))
    if declared.HasField("map_type"):
        return numpy_helper.to_dict(onnx.MapProto.FromString(message))
    return numpy_helper.to_array(onnx.TensorProto.FromString(message)).copy()


def read_case(folder: Path) -> tuple[onnx.ModelProto, dict[str, Any]]:
    model = onnx.load(folder / "model.onnx")
    stored = {entry.key: entry.value for entry in model.metadata_props}
    return model, {
        value.name: decode_input(value.type, base64.b64decode(stored[INPUT_KEY + value.name]))
        for value in model.graph.input
        if INPUT_KEY + value.name in stored
    }
