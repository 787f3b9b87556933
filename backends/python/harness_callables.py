"""The functions that the package onnx_harness hands over; see onnx_harness/_backends.py."""

import copy
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path

import onnx
from harness_rewrites import Runs
from harness_targets import Session, Target, outputs_in_order
from harness_tools import RewriteError, checked, one_pass
from harness_wire import Tag


def as_runtime(function: Callable[..., object]) -> Target:
    def load(model: onnx.ModelProto) -> Session:
        # The function may change the model, which the next run needs as it was.
        return lambda feeds: outputs_in_order(model, function(copy.deepcopy(model), feeds))

    return Target(load)


def as_tool(name: str, function: Callable[..., object]) -> Target:
    def rewrite(model: onnx.ModelProto, runs: Runs, skipped: list[str]) -> onnx.ModelProto:
        result = function(model)
        if not isinstance(result, onnx.ModelProto):
            raise RewriteError(f"it returned {type(result).__name__}, and not a ModelProto")
        return result

    return one_pass(name, checked(rewrite))


def callable_target(name: str) -> Target:
    if not (folder := os.environ.get("HARNESS_CALLABLES")):
        raise ValueError(f"{name} is a Python function, which only onnx_harness can hand over")
    with Path(folder, f"{name}.pickle").open("rb") as file:
        # The caller's path comes first, since the function's imports need it.
        sys.path[:], rewrites = pickle.load(file)
        # A module that calls onnx_harness as it is imported would start workers without end.
        os.environ["HARNESS_IMPORTING"] = name
        function = pickle.load(file)
        del os.environ["HARNESS_IMPORTING"]
    target = as_tool(name, function) if rewrites else as_runtime(function)
    target.greeting.append((Tag.VERSION, ""))
    return target
