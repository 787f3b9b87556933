"""What the bridge can test: runtimes, and tools that turn a model into another."""

import importlib
import os
import sys
import unittest
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import onnx

Session = Callable[[dict[str, Any]], list[Any]]
Rewrite = Callable[[onnx.ModelProto, list[str]], onnx.ModelProto]


@dataclass
class Target:
    load: Callable[[onnx.ModelProto], Session] | None = None
    rewrite: Rewrite | None = None  # takes the passes to leave out
    passes: list[str] = field(default_factory=list)


def reference() -> Target:
    evaluator = importlib.import_module("onnx.reference").ReferenceEvaluator

    def load(model: onnx.ModelProto) -> Session:
        loaded = evaluator(model)
        return lambda feeds: list(loaded.run(None, feeds))

    return Target(load)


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
            got = prepared.run([feeds[v.name] for v in model.graph.input if v.name in feeds])
            if isinstance(got, Mapping):
                return [got[v.name] for v in model.graph.output if v.name in got]
            return list(got) if isinstance(got, Sequence) else [] if got is None else [got]

        return run

    if not hasattr(module, "prepare"):
        raise ImportError(f"{module.__name__} has no prepare(), so it is not an ONNX backend")
    return Target(load)


def onnxsim() -> Target:
    tool = importlib.import_module("onnxsim")

    def rewrite(model: onnx.ModelProto, skipped: list[str]) -> onnx.ModelProto:
        result: onnx.ModelProto = tool.simplify(
            model,
            skipped_optimizers=[name for name in skipped if name != "constant_folding"],
            skip_constant_folding="constant_folding" in skipped,
            mutable_initializer=True,
        )[0]
        return result

    passes = importlib.import_module("onnxsim.onnxsim_cpp2py_export")._list_optimizers()
    return Target(rewrite=rewrite, passes=["constant_folding", *passes])


def onnxslim() -> Target:
    tool = importlib.import_module("onnxslim")
    stages = [
        "constant_folding",
        "dead_node_elimination",
        "subexpression_elimination",
        "weight_tying",
    ]

    def rewrite(model: onnx.ModelProto, skipped: list[str]) -> onnx.ModelProto:
        result: onnx.ModelProto = tool.slim(
            model,
            skip_optimizations=[name for name in skipped if name in stages],
            skip_fusion_patterns=[name for name in skipped if name not in stages],
        )
        return result

    patterns = importlib.import_module("onnxslim.core.pattern.registry").DEFAULT_FUSION_PATTERNS
    return Target(rewrite=rewrite, passes=[*stages, *patterns])


def onnxscript() -> Target:
    optimize = importlib.import_module("onnxscript.optimizer").optimize
    return Target(rewrite=lambda model, skipped: optimize(model))


def find_target(name: str) -> Target:
    known = {
        "onnx.reference": reference,
        "onnxsim": onnxsim,
        "onnxslim": onnxslim,
        "onnxscript": onnxscript,
        "onnxscript.optimizer": onnxscript,
    }
    if name in known:
        return known[name]()
    # Last, so that a file there stands in for no installed module.
    sys.path.append(os.getcwd())
    return backend(importlib.import_module(name))
