"""An `onnx.backend` that is onnxruntime, but for the fault that $PLANT names.

`value:NAME` makes that value 1% too large. `whole:N` negates the first output of a model of at
least N nodes, unless a value from inside is asked for, as a fault of a memory planner would hide.
"""

import os
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnx
import onnxruntime
from planting import scale_value

KIND, _, DETAIL = os.environ.get("PLANT", "").partition(":")


class Prepared:
    def __init__(self, model: onnx.ModelProto) -> None:
        graph = model.graph
        self.negates = (
            KIND == "whole"
            and len(graph.node) >= int(DETAIL)
            and len(graph.output) < len(graph.node) / 4
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        model = scale_value(model, DETAIL, 1.01) if KIND == "value" else model
        self.session = onnxruntime.InferenceSession(model.SerializeToString(), options)

    def run(self, inputs: list[Any]) -> list[Any]:
        names = [value.name for value in self.session.get_inputs()]
        first, *rest = self.session.run(None, dict(zip(names, inputs, strict=True)))
        return [-first if self.negates else first, *rest]


def prepare(model: onnx.ModelProto, device: str = "CPU") -> Prepared:
    return Prepared(model)
