"""Random graphs, evaluated in other lawful ways, land inside the allowed sets."""

import shutil
from dataclasses import dataclass
from functools import reduce

import numpy as np
import onnx
import pytest
from asking import show_allowed
from onnx import helper, inliner, numpy_helper
from running import harness

FUNCTIONS = {
    "Neg": np.negative,
    "Abs": np.abs,
    "Relu": lambda x: np.maximum(x, 0),
    "Floor": np.floor,
    "Sqrt": np.sqrt,
    "Exp": np.exp,
    "Tanh": np.tanh,
}
OTHERS = "Add Sub Mul Div Sum MatMul Gemm ReduceSum ReduceMean Softmax Transpose BatchNormalization"


@dataclass
class Way:
    """Values are held in long double, and rounded to their type wherever this way rounds."""

    order: str = "forward"  # or backward, pairwise
    fma: bool = False  # products are not rounded
    wider: bool = False  # values stay in the next wider type between nodes
    fused: bool = False  # reciprocals for division; scales and addends folded into products


WAYS = {
    "plain": Way(),
    "backward": Way(order="backward"),
    "pairwise-fma": Way(order="pairwise", fma=True),
    "wider": Way(wider=True),
    "fused": Way(fused=True),
    "fused-backward-fma": Way(order="backward", fma=True, fused=True),
}


class Machine:
    def __init__(self, way, dtype):
        self.way = way
        wider = {np.float16: np.float32, np.float32: np.float64, np.float64: np.longdouble}
        self.dtype = wider[dtype] if way.wider else dtype

    def round(self, x):
        return np.asarray(x).astype(self.dtype).astype(np.longdouble)

    def total(self, terms, start=()):
        """The sum over the first axis, after the terms in `start`."""
        listed = [*start, *(terms[::-1] if self.way.order == "backward" else terms)]
        while self.way.order == "pairwise" and len(listed) > 2:
            listed = [self.round(sum(listed[i : i + 2])) for i in range(0, len(listed), 2)]
        return reduce(lambda a, b: self.round(a + b), listed, np.zeros(terms.shape[1:]))

    def divide(self, a, b):
        return a * self.round(1 / b) if self.way.fused else a / b

    def matmul(self, a, b, start=()):
        rows, columns = (a[None] if a.ndim == 1 else a), (b[:, None] if b.ndim == 1 else b)
        products = np.moveaxis(rows[..., None] * columns[..., None, :, :], -2, 0)
        result = self.total(products if self.way.fma else self.round(products), start)
        return result if start else result.reshape(np.matmul(a, b).shape)

    def reduce(self, x, axes, keep, mean):
        count = np.prod([x.shape[axis] for axis in axes], dtype=int)
        shape = x.sum(tuple(axes), keepdims=keep).shape
        terms = np.moveaxis(x, axes, range(len(axes))).reshape(count, *shape)
        if mean and self.way.fused:
            return self.total(self.round(self.divide(terms, np.longdouble(count))))
        return self.total(terms) / (count if mean else 1)

    def gemm(self, a, b, c=None, alpha=1, beta=1, transA=0, transB=0):
        a, b = (a.T if transA else a), (b.T if transB else b)
        addend = self.round(beta * c) if c is not None else np.longdouble(0)
        if self.way.fused:
            return self.matmul(a, self.round(alpha * b), [addend]) + np.zeros((len(a), b.shape[1]))
        return self.round(alpha * self.matmul(a, b)) + addend

    def batch_normalization(self, x, *parameters, epsilon=1e-5, **ignored):
        scale, bias, mean, variance = (p.reshape(-1, *[1] * (x.ndim - 2)) for p in parameters)
        deviation = self.round(np.sqrt(self.round(variance + np.float32(epsilon))))
        if self.way.fused:
            factor = self.round(self.divide(scale, deviation))
            return self.round(x * factor) + self.round(bias - self.round(mean * factor))
        return self.round(self.round(self.round(x - mean) / deviation) * scale) + bias

    def softmax(self, x, axis=-1):
        powers = self.round(np.exp(self.round(x - x.max(axis, keepdims=True, initial=-np.inf))))
        return self.divide(powers, self.reduce(powers, [axis], True, False))

    def run(self, op, inputs, attributes):
        x = inputs[0]
        if op in ("ReduceSum", "ReduceMean"):
            listed = inputs[1] if len(inputs) > 1 and inputs[1] is not None else []
            axes = [int(axis) for axis in attributes.get("axes", listed)]
            axes = axes or ([] if attributes.get("noop_with_empty_axes") else list(range(x.ndim)))
            return self.reduce(x, axes, bool(attributes.get("keepdims", 1)), op == "ReduceMean")
        kernels = FUNCTIONS | {
            "Add": np.add,
            "Sub": np.subtract,
            "Mul": np.multiply,
            "Div": self.divide,
            "Sum": lambda *terms: self.total(np.stack(np.broadcast_arrays(*terms))),
            "MatMul": self.matmul,
            "Gemm": self.gemm,
            "Softmax": self.softmax,
            "Transpose": lambda x, perm=None: x.transpose(perm),
            "BatchNormalization": self.batch_normalization,
        }
        return kernels[op](*inputs, **attributes)

    def fold(self, op, inputs, products):
        """A MatMul with the Mul or Add after it, as one kernel; None if this is no such pair."""
        factors, other = products[0], inputs[-1]
        if not (self.way.fused and factors and min(f.ndim for f in factors) > 1):
            return None
        if op == "Mul" and other.ndim == 0:
            return self.matmul(factors[0], self.round(factors[1] * other))
        return self.matmul(*factors, [other]) + 0 * inputs[0] if op == "Add" else None

    def evaluate(self, graph, values):
        products = {}
        for node in graph.node:
            attributes = {a.name: helper.get_attribute_value(a) for a in node.attribute}
            if node.op_type == "Constant":
                values[node.output[0]] = widened(attributes["value"])
                continue
            inputs = [values.get(name) for name in node.input]
            result = self.fold(node.op_type, inputs, [products.get(name) for name in node.input])
            if result is None or not np.isfinite(result).all():
                result = self.run(node.op_type, inputs, attributes)
            values[node.output[0]] = result if node.op_type == "Transpose" else self.round(result)
            products[node.output[0]] = inputs if node.op_type == "MatMul" else None
        return [values[output.name] for output in graph.output]


def widened(tensor):
    return numpy_helper.to_array(tensor).astype(np.longdouble)


def is_training(node):
    return len(node.output) > 1 or any(a.name == "training_mode" and a.i for a in node.attribute)


def inlined(model):
    """onnx's inliner drops the defaults of a function's attributes, so each call spells them."""
    for function in model.functions:
        for node in model.graph.node:
            if (node.op_type, node.overload) == (function.name, function.overload):
                node.attribute.extend(function.attribute_proto)
    return inliner.inline_local_functions(model)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_lawful_evaluations_are_allowed(dtype, tmp_path):
    operators = ",".join([*FUNCTIONS, *OTHERS.split()])
    aim = ["--ops", operators, "--types", dtype.__name__, "--opset", "15-21", "--open", 0]
    harness("generate", "--seed", 1, "--count", 150, "--out", tmp_path / "cases", *aim)
    folders = []
    for case in sorted((tmp_path / "cases").iterdir()):
        model = inlined(onnx.load(case / "model.onnx"))
        if any(map(is_training, model.graph.node)):
            continue
        given = [*model.graph.initializer, *map(onnx.load_tensor, case.glob("*_0/input_*.pb"))]
        for name, way in WAYS.items():
            folders.append(shutil.copytree(case, tmp_path / f"{case.name}-{name}"))
            machine = Machine(way, dtype)
            with np.errstate(all="ignore"):
                outputs = machine.evaluate(model.graph, {t.name: widened(t) for t in given})
                for index, output in enumerate(outputs):
                    tensor = numpy_helper.from_array(np.asarray(output).astype(dtype))
                    onnx.save_tensor(tensor, folders[-1] / f"test_data_set_0/output_{index}.pb")
    assert len(folders) > 100 * len(WAYS)
    judged = zip(folders, show_allowed(folders), strict=True)
    assert [folder.name for folder, shown in judged if shown["stored_outside"]] == []
