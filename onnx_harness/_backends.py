"""Turns backends into flags. A function is pickled for backends/python/harness_callables.py."""

import inspect
import os
import pickle
import re
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import cloudpickle
import onnx

LONGEST_NAME = 100


@dataclass(frozen=True)
class Tool:
    """Marks a function that takes a model and returns one which must compute the same."""

    rewrite: Callable[[onnx.ModelProto], onnx.ModelProto]


# A spec as for `-b`, a function that runs a model on inputs and returns its outputs, or a tool.
Backend: TypeAlias = str | Callable[[onnx.ModelProto, dict[str, Any]], object] | Tool
Backends: TypeAlias = Backend | Sequence[Backend]


def unwrapped(function: object) -> object:
    return function.func if isinstance(function, partial) else function


def name_of(function: object) -> str:
    """It stands in a spec and names a file, so it has no punctuation."""
    function = unwrapped(function)
    name = str(getattr(function, "__name__", type(function).__name__))
    return re.sub(r"\W", "", name, flags=re.ASCII)[:LONGEST_NAME] or "function"


def check_signature(function: Callable[..., object], rewrites: bool) -> None:
    """Otherwise every call would fail, and be reported as a bug."""
    try:
        inspect.signature(function).bind(*range(1 if rewrites else 2))
    except ValueError:
        return  # a function in C may have no signature
    except TypeError as error:
        wanted = (
            "a Tool is called with (model)"
            if rewrites
            else "a backend is a spec such as 'ort', a function of (model, inputs), "
            "or Tool(function) for one that rewrites a model"
        )
        raise TypeError(f"{wanted}, but {function!r} does not fit: {error}") from None


def can_be_imported(name: str) -> bool:
    """By a fresh process, which misses a module that was loaded from a path, as a test may be."""
    parent = name.rpartition(".")[0]
    path = getattr(sys.modules.get(parent), "__path__", []) if parent else None
    found = any(finder.find_spec(name, path) for finder in sys.meta_path)
    return found and (not parent or can_be_imported(parent))


def is_running(module: ModuleType) -> bool:
    """Such a module made this call, and might make it again if the worker imported it."""
    return any(frame.f_globals is vars(module) for frame, _ in traceback.walk_stack(None))


def hand_over(function: Callable[..., object], rewrites: bool, path: Path) -> None:
    home = sys.modules.get(getattr(unwrapped(function), "__module__", ""))
    with ExitStack() as stack, path.open("wb") as file:
        if (
            home
            and (is_running(home) or not can_be_imported(home.__name__))
            and home.__name__ not in cloudpickle.list_registry_pickle_by_value()
        ):
            cloudpickle.register_pickle_by_value(home)
            stack.callback(cloudpickle.unregister_pickle_by_value, home)
        pickle.dump(([os.path.abspath(folder) for folder in sys.path], rewrites), file)
        try:
            cloudpickle.dump(function, file)
        except Exception as error:
            raise TypeError(
                f"{name_of(function)} runs in another process, and cannot be copied there "
                f"({error}); create that object inside the function"
            ) from error


def spec_of(backend: Backend, scratch: Path) -> str:
    if isinstance(backend, str):
        return backend
    rewrites = isinstance(backend, Tool)
    function = backend.rewrite if isinstance(backend, Tool) else backend
    check_signature(function, rewrites)
    name, count = name_of(function), 1
    while (path := scratch / f"{name}.pickle").exists():
        count += 1
        name = f"{name_of(function)}_{count}"
    hand_over(function, rewrites, path)
    return f"python:callable={name}"


def listed(backends: Backends | None) -> list[Backend]:
    if backends is None:
        return []
    if isinstance(backends, str) or not isinstance(backends, Sequence):
        return [backends]
    if not backends:
        raise ValueError("backends is empty; leave it out to get the default ones")
    return list(backends)


def backend_flags(backends: Backends | None, scratch: Path) -> list[str]:
    return [f"--backend={spec_of(backend, scratch)}" for backend in listed(backends)]
