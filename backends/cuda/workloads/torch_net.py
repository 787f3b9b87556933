"""Times the workloads in PyTorch's eager mode, which calls cuBLAS and cuDNN on a GPU."""

import math
import time
from collections.abc import Callable, Sequence

import torch
from gpu_workloads import TABLE_SIZE, Model, Operation, Value, seeded_table, table_offset, token_ids

functional = torch.nn.functional

OPERATORS: dict[str, Callable[..., Value]] = {
    "Add": torch.add,
    "Conv": lambda x, w, bias=None, *, pads, strides=1: functional.conv2d(
        x, w, bias, strides, pads[0]
    ),
    "Flatten": lambda x: x.flatten(1),
    "Gather": lambda table, indices: functional.embedding(indices, table),
    "Gelu": functional.gelu,
    "Gemm": lambda x, w, bias: torch.addmm(bias, x, w),
    "GlobalAveragePool": lambda x: x.mean((2, 3), keepdim=True),
    "LayerNormalization": lambda x, scale, bias: functional.layer_norm(x, scale.shape, scale, bias),
    "MatMul": torch.matmul,
    "MatMulInteger": lambda x, w: torch._int_mm(x, w),
    "MaxPool": lambda x, kernel_shape, pads, strides: functional.max_pool2d(
        x, kernel_shape, strides, pads[0]
    ),
    "Relu": torch.relu,
    "Reshape": torch.reshape,
    "Softmax": lambda x: x.softmax(-1),
    "Transpose": lambda x, perm: x.permute(perm),
}


class TorchNet:
    """The first run makes the weights. Each run uploads the inputs, as the engine's does."""

    def __init__(self, element_type: str, device: str) -> None:
        self.dtype, self.device = getattr(torch, element_type), device
        self.table = torch.tensor(seeded_table(), dtype=torch.float32)
        self.weights: list[Value] = []
        self.next_weight = 0
        self.input: Value = None

    def cut(self, table: Value, start: int, shape: Sequence[int]) -> Value:
        end = start + math.prod(shape)
        return table.to(self.dtype).repeat(end // TABLE_SIZE + 1)[start:end].reshape(shape).clone()

    def image(self, shape: Sequence[int]) -> Value:
        if self.input is None:
            self.input = self.cut(self.table, 0, shape)
        return self.input.to(self.device)

    def tokens(self, count: int, vocabulary: int) -> Value:
        if self.input is None:
            self.input = torch.tensor([token_ids(count, vocabulary)])
        return self.input.to(self.device)

    def weight(self, shape: Sequence[int], scale: float) -> Value:
        if self.next_weight == len(self.weights):
            table = (self.table * scale).to(self.device)
            self.weights.append(self.cut(table, table_offset(self.next_weight), shape))
        self.next_weight += 1
        return self.weights[self.next_weight - 1]

    def op(self, name: str, *inputs: Value, **attributes: Value) -> Value:
        return OPERATORS[name](*inputs, **attributes)

    def run(self, model: Model) -> Value:
        self.next_weight = 0
        return model.build(self).cpu()


def best_seconds(run: Callable[[], Value], device: str, rounds: int = 4, runs: int = 10) -> float:
    """The first round warms up, and cannot be the best."""
    best = math.inf
    for _ in range(rounds):
        start = time.perf_counter()
        for _ in range(runs):
            run()
        if device == "cuda":
            torch.cuda.synchronize()
        best = min(best, (time.perf_counter() - start) / runs)
    return best


def seconds_of(workload: Operation | Model, device: str) -> float:
    # The engine's float32 is not TF32 either.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    net = TorchNet(workload.element_type, device)
    if isinstance(workload, Model):
        return best_seconds(lambda: net.run(workload), device)
    x, w = workload.operands(net)
    if workload.element_type == "int8":
        w = w.t().contiguous().t()  # cuBLAS is fastest so, and the engine packs its weights too
    return best_seconds(lambda: net.op(workload.op, x, w, **workload.attributes), device)
