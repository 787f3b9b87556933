"""A worker that serves a runtime or a tool written for Python."""

import ctypes
import faulthandler
import importlib
import os
import re
import resource
import signal
import sys
import time
import traceback
import types
import unittest
import warnings
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from harness_callables import callable_target
from harness_targets import Options, Session, Target, backend, reference
from harness_tools import TOOLS, RewriteError, check_options
from harness_wire import Record, Status, Tag, receive, records_of, refuse_to_start, send
from onnx import numpy_helper

ADAPTER = "harness_adapter"
LIBC, M_PERTURB, POISON = ctypes.CDLL(None), -6, 0x3A
# Words that state a limit of the implementation, and not a fault of the model.
REFUSAL = re.compile(
    r"not (yet )?(implemented|supported)|not support|unsupported|only (support|applies)"
    r"|no implementation|NOT_IMPLEMENTED|does not implement",
    re.IGNORECASE,
)
DECLINING = NotImplementedError | unittest.SkipTest
# ctypes reports a library that cannot be loaded as any other OSError.
BAD_LIBRARY = re.compile(r"cannot open shared object|undefined symbol|invalid ELF header")


class BrokenInstallError(Exception):
    pass


def decode_map(proto: onnx.MapProto) -> dict[int | str, object]:
    keys = [*proto.keys, *(key.decode(errors="replace") for key in proto.string_keys)]
    values = (numpy_helper.to_array(value).item() for value in proto.values.tensor_values)
    return dict(zip(keys, values, strict=True))


def encode_map(value: dict[Any, Any], declared: onnx.TypeProto) -> onnx.MapProto:
    """Python's numbers have no width, so they take the declared one."""
    element = declared.map_type.value_type.tensor_type.elem_type or onnx.TensorProto.FLOAT
    dtype = onnx.helper.tensor_dtype_to_np_dtype(element)
    proto = onnx.MapProto(key_type=declared.map_type.key_type)
    for key, each in value.items():
        if isinstance(key, str):
            proto.key_type = onnx.TensorProto.STRING
            proto.string_keys.append(key.encode())
        else:
            proto.key_type = onnx.TensorProto.INT64
            proto.keys.append(key)
        proto.values.tensor_values.append(numpy_helper.from_array(np.asarray(each, dtype)))
    return proto


def decode_value(tag: int, payload: bytes) -> object:
    if tag == Tag.TENSOR:
        return numpy_helper.to_array(onnx.TensorProto.FromString(payload)).copy()
    if tag == Tag.MAP:
        return decode_map(onnx.MapProto.FromString(payload))
    if tag == Tag.SEQUENCE:
        sequence = onnx.SequenceProto.FromString(payload)
        return list(map(decode_map, sequence.map_values)) or numpy_helper.to_list(sequence)
    return numpy_helper.to_optional(onnx.OptionalProto.FromString(payload))


def encode_value(value: Any, declared: onnx.TypeProto) -> Record:  # noqa: ANN401
    if declared.HasField("optional_type"):
        # onnx.reference wraps an optional in a list.
        wrapped = (
            isinstance(value, list)
            and len(value) == 1
            and (
                not declared.optional_type.elem_type.HasField("sequence_type")
                or not isinstance(value[0], np.ndarray)
            )
        )
        return Tag.OPTIONAL, numpy_helper.from_optional(
            value[0] if wrapped else value
        ).SerializeToString()
    if isinstance(value, dict):
        return Tag.MAP, encode_map(value, declared).SerializeToString()
    if isinstance(value, list | tuple) and any(isinstance(each, dict) for each in value):
        maps = [encode_map(each, declared.sequence_type.elem_type) for each in value]
        sequence = onnx.SequenceProto(elem_type=onnx.SequenceProto.MAP, map_values=maps)
        return Tag.SEQUENCE, sequence.SerializeToString()
    if isinstance(value, list | tuple):
        return Tag.SEQUENCE, numpy_helper.from_list(
            [np.asarray(v) for v in value]
        ).SerializeToString()
    if value is None:
        return Tag.OTHER, b""
    return Tag.TENSOR, numpy_helper.from_array(np.asarray(value)).SerializeToString()


def failure(error: BaseException) -> list[Record]:
    """For what the runtime raised: the first cause, and the file that raised it."""
    declined = isinstance(error, DECLINING)
    while error.__cause__ and not isinstance(error, RewriteError):
        error = error.__cause__
    if not declined and (
        isinstance(error, ImportError)
        or (isinstance(error, OSError) and BAD_LIBRARY.search(str(error)))
    ):
        raise BrokenInstallError(f"{type(error).__name__}: {error}")
    files = [Path(frame.filename) for frame in traceback.extract_tb(error.__traceback__)]
    own = [file.stem for file in files if "numpy" not in file.parts and file.is_absolute()]
    place = f" in {own[-1]}" if own and not isinstance(error, RewriteError) else ""
    refused = (
        declined
        or isinstance(error, DECLINING)
        or (REFUSAL.search(str(error)) and not isinstance(error, RewriteError | TypeError))
    )
    return [
        (Tag.STATUS, Status.UNSUPPORTED if refused else Status.ERROR),
        (Tag.MESSAGE, f"{type(error).__name__}{place}: {str(error).strip()}"),
        (Tag.LACKS_KERNEL, isinstance(error, NotImplementedError)),
    ]


def run(session: Session, model: onnx.ModelProto, feeds: dict[str, Any]) -> list[Record]:
    try:
        values = session(feeds)
    except Exception as error:
        return failure(error)[:2]
    # The harness itself tells if there are too few or too many.
    kinds = chain((output.type for output in model.graph.output), repeat(onnx.TypeProto()))
    records = []
    for index, (value, declared) in enumerate(zip(values, kinds, strict=False)):
        try:
            records.append(encode_value(value, declared))
        except (TypeError, ValueError, NotImplementedError):
            kind = getattr(value, "dtype", type(value).__name__)
            message = f"output {index} is of the type {kind}, which is no ONNX value"
            return [(Tag.STATUS, Status.ERROR), (Tag.MESSAGE, message)]
    return records


def take_weights(model: onnx.ModelProto, folder: Path) -> None:
    """The harness has checked the paths. onnx's own loader would refuse a file with hard links."""
    for tensor in model.graph.initializer:
        if place := {entry.key: entry.value for entry in tensor.external_data}:
            with (folder / place["location"]).open("rb") as file:
                file.seek(int(place["offset"]))
                tensor.raw_data = file.read(int(place["length"]))
            tensor.ClearField("external_data")
            tensor.ClearField("data_location")


def answer(target: Target, message: bytes) -> Iterator[Record]:
    runs: list[dict[str, Any]] = []
    skipped, serialized, name, folder = [], b"", "", ""
    for tag, payload in records_of(message):
        if tag == Tag.MODEL:
            serialized = payload
        elif tag == Tag.FOLDER:
            folder = os.fsdecode(payload)
        elif tag == Tag.DISABLE:
            skipped.append(payload.decode())
        elif tag == Tag.TIMED:
            # A read of fresh memory then gives the same answer each time, and can be blamed.
            LIBC.mallopt(M_PERTURB, 0 if any(payload) else POISON)
        elif tag == Tag.RUN:
            runs.append({})
        elif tag == Tag.INPUT:
            name = payload.decode(errors="replace")
        elif Tag.TENSOR <= tag <= Tag.MAP and tag != Tag.OTHER:
            runs[-1][name] = decode_value(tag, payload)
    model = onnx.load_from_string(serialized)
    if folder:
        take_weights(model, Path(folder))
    try:
        if target.rewrite:
            yield Tag.MODEL, target.rewrite(model, runs, skipped).SerializeToString()
        session = target.load(model) if target.load else None
    except Exception as error:
        yield from failure(error)
        return
    if session:
        for feeds in runs:
            yield Tag.RUN, b""
            yield from run(session, model, feeds)


def cpu_nanoseconds() -> int:
    """With those of the compilers and linkers that the runtime has run."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time_ns() + int(1e9 * (children.ru_utime + children.ru_stime))


def serve(target: Target) -> None:
    """Ends at the end of the input, or at an empty frame, which asks for a fresh process."""
    while message := receive():
        start = cpu_nanoseconds()
        try:
            reply = list(answer(target, message))
        except BrokenInstallError as error:
            reply = [(Tag.FAILURE, f"its install in {sys.executable} is broken: {error}")]
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            reply = [
                (Tag.STATUS, Status.UNSUPPORTED),
                (Tag.MESSAGE, f"the harness's bridge cannot pass this case on ({cause})"),
            ]
        spent = cpu_nanoseconds() - start
        send([*reply, (Tag.RUNTIME_NANOSECONDS, spent), (Tag.WORKER_NANOSECONDS, spent)])


def capabilities(name: str, target: Target) -> list[Record]:
    module = sys.modules.get(ADAPTER) or sys.modules.get(name.split(".")[0])
    return [
        (Tag.NAME, name),
        (Tag.VERSION, str(getattr(module, "__version__", ""))),
        (Tag.NEWEST_OPSET, onnx.defs.onnx_opset_version()),
        (Tag.ONE_LEVEL, True),
        (Tag.TAKES_MAPS, True),
        (Tag.REWRITES, target.rewrite is not None),
        (Tag.READS_FILES, target.rewrite is None),
        *((Tag.PASS, each) for each in target.passes),
        *target.greeting,
    ]


def warm_up(target: Target) -> None:
    """Modules load much on first use, which each fresh server would otherwise repeat."""
    text = '<ir_version: 8, opset_import: ["" : 17]> g (float[1] x) => (float[1] y) { y = Neg(x) }'
    if target.rewrite:
        target.rewrite(onnx.parser.parse_model(text), [{"x": np.ones(1, np.float32)}], [])
    elif "onnx.reference" in sys.modules:
        sys.modules["onnx.reference"].ReferenceEvaluator(onnx.parser.parse_model(text))


def find_target(options: Options, adapter: str) -> Target:
    name = options["module"]
    if adapter:
        module = sys.modules[ADAPTER] = types.ModuleType(ADAPTER)
        exec(compile(adapter, ADAPTER, "exec"), module.__dict__)
        return backend(module)
    if "callable" in options:
        return callable_target(name)
    check_options(options)
    if name in TOOLS:
        return TOOLS[name](options)
    if name == "onnx.reference":
        return reference()
    # Last, so that a file there stands in for no installed module.
    sys.path.append(os.getcwd())
    return backend(importlib.import_module(name))


def main(spelled: str, adapter: str) -> None:
    options = dict(option.split("=", 1) for option in spelled.split(","))
    name = options["module"]
    warnings.simplefilter("ignore")
    faulthandler.enable()
    try:
        target = find_target(options, adapter)
        # A user's function may fail on any model, and must do so where that is a finding.
        if "callable" not in options:
            warm_up(target)
    except Exception as error:
        refuse_to_start(spelled, error)
        return
    # An import takes far longer than a case, so each crash is followed by a fork of this process.
    greeting = capabilities(name, target)
    while True:
        server = os.fork()
        if not server:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            try:
                send([(Tag.PROTOCOL, 1), (Tag.PID, os.getpid()), *greeting])
                serve(target)
            except (EOFError, ConnectionError):
                os._exit(0)
            except SystemExit:
                # Its status may be 0, which would end the parent too, and cost a whole new start.
                traceback.print_exc()
            os._exit(1)
        status = os.waitpid(server, 0)[1]
        if not status:
            return
        greeting = [(Tag.END_STATUS, status)]
