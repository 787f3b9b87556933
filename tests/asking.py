"""Asks the oracle what it allows, through tests/tools/show_allowed.c."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from building import BUILD, model_of_node, write_case


def show_allowed(folders, profile="default"):
    command = [BUILD / "tests/show-allowed", profile, *folders]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


class Allowed:
    """One output. The arrays have its shape; `rules` is the set of its cells' rule ids."""

    def __init__(self, shown):
        self.type, self.doubt = shown["type"], shown["doubt"]
        self.shape = tuple(shown["shape"])
        self.items = [Allowed(item) for item in shown["items"]]
        self.rules = {cell[6] for cell in shown["cells"]} - {None}

        def column(index, dtype):
            values = np.array([cell[index] for cell in shown["cells"]], dtype)
            return values.reshape(self.shape) if values.size == np.prod(self.shape) else values

        self.nominal = column(0, object if self.type == "string" else np.longdouble)
        self.low, self.high = column(1, np.longdouble), column(2, np.longdouble)
        self.nan, self.open, self.tight = column(3, bool), column(4, bool), column(5, bool)

    def holds(self, values):
        """For each element, whether its range, or its NaN, holds the value."""
        values = np.asarray(values).astype(np.longdouble)
        return np.where(np.isnan(values), self.nan, (self.low <= values) & (values <= self.high))


class Answer:
    """`status` is done, invalid or beyond. `excuse` is the rule that permits a clean error."""

    def __init__(self, model, inputs=(), profile="default"):
        self.model, self.inputs, self.profile = model, inputs, profile
        shown = self._show(())
        self.status, self.problem, self.excuse = shown["status"], shown["problem"], shown["excuse"]
        self.outputs = [Allowed(output) for output in shown["outputs"]]
        self.y = self.outputs[0]

    def _show(self, outputs):
        with tempfile.TemporaryDirectory() as scratch:
            folder = write_case(Path(scratch), self.model, self.inputs, outputs)
            return show_allowed([folder], self.profile)[0]

    def accepts(self, *outputs):
        """Whether the judge passes a backend that returns these, in type, shape and value."""
        assert self.status == "done", self.problem
        return self._show(outputs)["stored_outside"] is None


def ask(op, *inputs, opset=21, outputs=1, profile="default", **attributes):
    """What the oracle allows for one node."""
    model = model_of_node(op, inputs, opset, outputs, **attributes)
    return Answer(model, [value for value in inputs if value is not None], profile)
