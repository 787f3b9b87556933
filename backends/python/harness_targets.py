"""What the bridge can test, and the runtimes that need no adapter."""

import importlib
import unittest
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import onnx
from harness_wire import Record

Options = dict[str, str]  # all those of the backend
Session = Callable[[dict[str, Any]], list[Any]]
Rewrite = Callable[[onnx.ModelProto, list[dict[str, Any]], list[str]], onnx.ModelProto]


@dataclass
class Target:
    load: Callable[[onnx.ModelProto], Session] | None = None
    rewrite: Rewrite | None = None  # takes the inputs of each run, and the passes to leave out
    passes: list[str] = field(default_factory=list)
    greeting: list[Record] = field(default_factory=list)  # comes after the usual records, and wins


def reference() -> Target:
    evaluator = importlib.import_module("onnx.reference").ReferenceEvaluator

    def load(model: onnx.ModelProto) -> Session:
        loaded = evaluator(model)
        return lambda feeds: list(loaded.run(None, feeds))

    return Target(load)


def outputs_in_order(model: onnx.ModelProto, got: object) -> list[Any]:
    if isinstance(got, Mapping):
        return [got[v.name] for v in model.graph.output if v.name in got]
    return list(got) if isinstance(got, Sequence) else [] if got is None else [got]


def backend(module: Any) -> Target:  # noqa: ANN401
    """Any implementation of onnx.backend.base.Backend, whose inputs go by position."""

    def load(model: onnx.ModelProto) -> Session:
        if hasattr(module, "is_compatible") and not module.is_compatible(model):
            raise unittest.SkipTest("is_compatible() declines the model")
        prepared = module.prepare(model, "CPU")
        constants = {tensor.name for tensor in model.graph.initializer}

        def run(feeds: dict[str, Any]) -> list[Any]:
            if constants & feeds.keys():
                raise NotImplementedError("onnx.backend has no way to override an initializer")
            inputs = [feeds[v.name] for v in model.graph.input if v.name in feeds]
            return outputs_in_order(model, prepared.run(inputs))

        return run

    if not hasattr(module, "prepare"):
        raise ImportError(f"{module.__name__} has no prepare(), so it is not an ONNX backend")
    return Target(load)
