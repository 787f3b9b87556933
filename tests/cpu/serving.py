"""Runs a model on the cpu engine, through serve_case.c."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import onnx
from building import BUILD, model_of_node, write_case
from onnx import numpy_helper

NONE, BASIC, EXTENDED, ALL = range(4)


class Served:
    """With `then`, the model is run again on those inputs, and the outputs are of that run."""

    def __init__(self, model, inputs=(), level=ALL, disabled="", threads=1, then=None):
        with tempfile.TemporaryDirectory() as scratch:
            folder = write_case(Path(scratch, "first"), model, inputs)
            if then:
                later = write_case(Path(scratch, "later"), model, then)
                shutil.move(later / "test_data_set_0", folder / "test_data_set_1")
            program = BUILD / "tests/unit/cpu/serve-case"
            command = [program, folder, str(level), disabled, str(threads)]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            assert done.returncode == 0 and not done.stderr, done.stderr
            self.status, self.message, fired = done.stdout.splitlines()
            self.fired = fired.split()
            optimized = onnx.load(folder / "optimized.onnx")
            self.operators = [node.op_type for node in optimized.graph.node]
            results = sorted(folder.glob("result_*.pb"))
            self.outputs = [numpy_helper.to_array(onnx.load_tensor(path)) for path in results]

    @property
    def y(self):
        assert self.status == "ok", self.message
        return self.outputs[0]


def serve(op, *inputs, opset=21, threads=1, **attributes):
    """One node."""
    model = model_of_node(op, inputs, opset, **attributes)
    return Served(model, [value for value in inputs if value is not None], threads=threads)
