"""Tests ONNX runtimes, and tools that rewrite models, against the specification.

    print(onnx_harness.replay("model.onnx", {"x": x}, backends=["ort"]))

Each function runs the program `harness`. The manual is docs/python.md.
"""

from ._assertions import assert_conforms, assert_same
from ._backends import Backend, Tool
from ._commands import compare, fuzz, minimize, replay
from ._program import HarnessError
from ._results import BackendResult, Campaign, Comparison, Difference, Finding, Replay, Verdict

__all__ = [
    "Backend",
    "BackendResult",
    "Campaign",
    "Comparison",
    "Difference",
    "Finding",
    "HarnessError",
    "Replay",
    "Tool",
    "Verdict",
    "assert_conforms",
    "assert_same",
    "compare",
    "fuzz",
    "minimize",
    "replay",
]
