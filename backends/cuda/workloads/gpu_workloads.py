"""What the bundle times. Each is written once, in ONNX's operators, for any Net that can run those.

Weights are cut from one seeded table, so a model of any size takes a few kilobytes to carry.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

Value = Any
TABLE_SIZE = 16381  # a prime, so that no rows of a weight are the same


def seeded_table() -> list[float]:
    """Its variance is 1."""
    generator = random.Random(0)
    return [generator.uniform(-(3**0.5), 3**0.5) for _ in range(TABLE_SIZE)]


class Net(Protocol):
    def image(self, shape: Sequence[int]) -> Value:
        """An input with the table's values."""

    def tokens(self, count: int, vocabulary: int) -> Value:
        """An input of one sequence."""

    def weight(self, shape: Sequence[int], scale: float) -> Value: ...

    def op(self, name: str, *inputs: Value, **attributes: Value) -> Value:
        """A list among the inputs is a constant of int64."""


def table_offset(index: int) -> int:
    """Where a net's weight of this number starts."""
    return 1009 * (index + 1) % TABLE_SIZE


def token_ids(count: int, vocabulary: int) -> list[int]:
    return [7919 * (i + 1) % vocabulary for i in range(count)]


@dataclass(frozen=True)
class Operation:
    """One product or convolution, with a constant on the right."""

    op: str
    element_type: str
    x: tuple[int, ...]
    w: tuple[int, ...]
    attributes: dict[str, list[int]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        shapes = ("x".join(map(str, shape)) for shape in (self.x, self.w))
        return "-".join([self.op, self.element_type, *shapes])

    @property
    def depth(self) -> int:
        return math.prod(self.w[1:]) if self.op == "Conv" else self.w[0]

    @property
    def flops(self) -> int:
        """A convolution here keeps the size of its image."""
        return 2 * math.prod(self.x) // self.x[1] * math.prod(self.w)

    def operands(self, net: Net) -> tuple[Value, Value]:
        if self.element_type == "int8":
            return net.weight(self.x, 50), net.weight(self.w, 50)
        return net.weight(self.x, 1), net.weight(self.w, self.depth**-0.5)


@dataclass(frozen=True)
class Model:
    architecture: str
    element_type: str
    build: Callable[[Net], Value]

    @property
    def name(self) -> str:
        return f"{self.architecture}-{self.element_type}"


def product(element_type: str, rows: int, depth: int, columns: int) -> Operation:
    op = "MatMulInteger" if element_type == "int8" else "MatMul"
    return Operation(op, element_type, (rows, depth), (depth, columns))


def convolution(element_type: str, images: int, channels: int, side: int) -> Operation:
    x, w = (images, channels, side, side), (channels, channels, 3, 3)
    return Operation("Conv", element_type, x, w, {"pads": [1] * 4})


def minilm(net: Net, length: int = 128, width: int = 384, layers: int = 6) -> Value:
    """An encoder with the sizes of all-MiniLM-L6-v2, on one sequence that has no padding."""
    heads, vocabulary = 12, 30522

    def dense(x: Value, inputs: int, outputs: int, gain: float = 1) -> Value:
        y = net.op("MatMul", x, net.weight([inputs, outputs], gain * inputs**-0.5))
        return net.op("Add", y, net.weight([outputs], 0.1))

    def normalized_sum(x: Value, y: Value) -> Value:
        scale, bias = net.weight([width], 1), net.weight([width], 0.1)
        return net.op("LayerNormalization", net.op("Add", x, y), scale, bias)

    def in_heads(x: Value, order: list[int], gain: float = 1) -> Value:
        split = net.op("Reshape", dense(x, width, width, gain), [1, length, heads, -1])
        return net.op("Transpose", split, perm=order)

    words = net.op("Gather", net.weight([vocabulary, width], 1), net.tokens(length, vocabulary))
    x = normalized_sum(words, net.weight([length, width], 1))
    for _ in range(layers):
        queries = in_heads(x, [0, 2, 1, 3], (width / heads) ** -0.5)
        weights = net.op("Softmax", net.op("MatMul", queries, in_heads(x, [0, 2, 3, 1])))
        mixed = net.op("MatMul", weights, in_heads(x, [0, 2, 1, 3]))
        mixed = net.op("Reshape", net.op("Transpose", mixed, perm=[0, 2, 1, 3]), [1, length, -1])
        x = normalized_sum(x, dense(mixed, width, width))
        x = normalized_sum(x, dense(net.op("Gelu", dense(x, width, 4 * width)), 4 * width, width))
    return x


def resnet50(
    net: Net, side: int = 224, width: int = 64, blocks: Sequence[int] = (3, 4, 6, 3)
) -> Value:
    """On one image, with its batch normalizations folded into the convolutions."""

    def conv(x: Value, inputs: int, outputs: int, size: int = 1, stride: int = 1) -> Value:
        w = net.weight([outputs, inputs, size, size], (inputs * size * size) ** -0.5)
        bias = net.weight([outputs], 0.1)
        return net.op("Conv", x, w, bias, pads=[size // 2] * 4, strides=[stride] * 2)

    x = net.op("Relu", conv(net.image([1, 3, side, side]), 3, width, 7, 2))
    x = net.op("MaxPool", x, kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2])
    channels = width
    for stage, count in enumerate(blocks):
        inner = width << stage
        for block in range(count):
            stride = 2 if stage and not block else 1
            y = net.op("Relu", conv(x, channels, inner))
            y = conv(net.op("Relu", conv(y, inner, inner, 3, stride)), inner, 4 * inner)
            shortcut = x if block else conv(x, channels, 4 * inner, 1, stride)
            x, channels = net.op("Relu", net.op("Add", y, shortcut)), 4 * inner
    x = net.op("Flatten", net.op("GlobalAveragePool", x))
    return net.op("Gemm", x, net.weight([channels, 1000], channels**-0.5), net.weight([1000], 0.1))


@dataclass(frozen=True)
class Workloads:
    timed: list[Operation]
    checked: list[Operation]  # against the oracle, which is too slow for the timed ones
    models: list[Model]  # both


TYPES = ("float16", "bfloat16", "int8", "float32")
FLOATS = ("float16", "float32")
SIZES = {
    "full": Workloads(
        timed=[
            product("float16", 8192, 8192, 8192),
            *(product(each, 4096, 4096, 4096) for each in TYPES),
            *(convolution(each, 32, 256, 28) for each in FLOATS),
        ],
        checked=[
            *(product(each, 2304, 320, 1535) for each in TYPES),
            *(convolution(each, 8, 128, 56) for each in FLOATS),
        ],
        models=[Model(net.__name__, each, net) for net in (minilm, resnet50) for each in FLOATS],
    ),
    # For an emulator, and for compute-sanitizer.
    "small": Workloads(
        timed=[product("float16", 16, 16, 16), product("int8", 24, 16, 16)],
        checked=[
            *(product(each, 70, 330, 33) for each in TYPES),
            *(convolution(each, 2, 20, 7) for each in FLOATS),
        ],
        models=[
            Model("minilm", "float32", lambda net: minilm(net, 8, 24, 1)),
            Model("resnet50", "float16", lambda net: resnet50(net, 16, 8, (1,))),
        ],
    ),
}
# An operation's time is the difference between models that have it so many times.
REPEATS = (1, 9)
