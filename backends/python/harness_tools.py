"""Tools that turn a model into another."""

import importlib
from collections.abc import Callable

import onnx
from harness_targets import Options, Rewrite, Target


class RewriteError(Exception):
    pass


def complaint_about(model: onnx.ModelProto) -> str | None:
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError, ValueError) as error:
        return str(error)
    return None


def rewritten(rewrite: Rewrite, serialized: bytes, skipped: list[str]) -> bytes:
    if complaint := complaint_about(onnx.load_from_string(serialized)):
        raise NotImplementedError(f"the official checker refuses the original: {complaint}")
    result = rewrite(onnx.load_from_string(serialized), skipped)
    if complaint := complaint_about(result):
        raise RewriteError(f"its model is not valid: {complaint}")
    return bytes(result.SerializeToString())


def onnxsim(options: Options) -> Target:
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


def onnxslim(options: Options) -> Target:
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


def onnxscript(options: Options) -> Target:
    optimize = importlib.import_module("onnxscript.optimizer").optimize
    return Target(rewrite=lambda model, skipped: optimize(model))


TOOLS: dict[str, Callable[[Options], Target]] = {
    "onnxsim": onnxsim,
    "onnxslim": onnxslim,
    "onnxscript": onnxscript,
    "onnxscript.optimizer": onnxscript,
}
