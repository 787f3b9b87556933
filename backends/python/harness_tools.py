"""Tools that turn a model into another: their options, passes and limits."""

import importlib
import logging
import re
from collections.abc import Callable, Sequence
from functools import partial

import harness_onnxruntime as runtime
import harness_rewrites as rewrites
import onnx
from harness_targets import Options, Rewrite, Target
from harness_wire import Record, Tag

OLDEST_OPSET = 7  # of the oracle
# The operands of these that a quantizer rounds. Of any other operator, it may round them all.
ROUNDED_OPERANDS = {"Resize": "0", "Clip": "0", "BatchNormalization": "0 1 2"}
# Errors that state a limit, with the words to show. Quantizers call the converter too.
REFUSALS = [
    # The converter asserts, in words, that a node has an equivalent in the next opset. An assertion
    # without words, or in the code that reads and edits the graph, is a fault.
    r"/version_converter/\S+:\d+: .*?Assertion `.*?` failed: (\S.*)",
    # Weights and biases are quantized ahead of any run.
    r"^(Expected \S+ to be an initializer)$",
    # A range is never negative, so this asserts that it is a number. No integer stands for NaN.
    r"^(scale issue)$",
]


class RewriteError(Exception):
    pass


def complaint_about(model: onnx.ModelProto, infers: bool = True) -> str | None:
    try:
        onnx.checker.check_model(model, full_check=infers)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError, ValueError) as error:
        return str(error)
    return None


def blames_computed_scale(model: onnx.ModelProto, error: str) -> bool:
    """A bias is quantized ahead of any run, with the scales of its node's other operands."""
    named = re.match(
        r"Unable to get valid quantization scale for (?:weight )?input '(.*?)' ", error
    )
    constants = {tensor.name for tensor in model.graph.initializer}
    return named is not None and any(
        node.op_type == "DequantizeLinear"
        and named[1] in node.output
        and node.input[1] not in constants
        for node in model.graph.node
    )


def checked(rewrite: Rewrite, infers: bool = True) -> Rewrite:
    """Without `infers`, the original need not pass the shape inference that is under test."""

    def run(model: onnx.ModelProto, runs: rewrites.Runs, skipped: list[str]) -> onnx.ModelProto:
        if complaint := complaint_about(model, infers):
            raise NotImplementedError(f"the official checker refuses the original: {complaint}")
        try:
            result = rewrite(model, runs, skipped)
        except Exception as error:
            for pattern in REFUSALS:
                if refusal := re.search(pattern, str(error), re.DOTALL):
                    raise NotImplementedError(refusal[1]) from None
            if blames_computed_scale(model, str(error)):
                raise NotImplementedError(str(error)) from None
            # These are the checker's words, which the original did not get. They state no limit.
            if "has unsupported type" in str(error):
                raise RewriteError(f"it made a model that is not valid: {error}") from None
            raise
        if complaint := complaint_about(result):
            raise RewriteError(f"its model is not valid: {complaint}")
        return result

    return run


def choice(options: Options, key: str, values: Sequence[str]) -> str:
    """The first value is the default."""
    if (value := options.get(key, values[0])) not in values:
        raise ValueError(f"{key} is {', '.join(values[:-1])} or {values[-1]}, not '{value}'")
    return value


def onnxsim(options: Options) -> Target:
    passes = importlib.import_module("onnxsim.onnxsim_cpp2py_export")._list_optimizers()
    return Target(rewrite=checked(rewrites.simplify), passes=["constant_folding", *passes])


def onnxslim(options: Options) -> Target:
    stages = [
        "constant_folding",
        "dead_node_elimination",
        "subexpression_elimination",
        "weight_tying",
    ]
    patterns = importlib.import_module("onnxslim.core.pattern.registry").DEFAULT_FUSION_PATTERNS
    return Target(rewrite=checked(rewrites.slim), passes=[*stages, *patterns])


def onnxscript(options: Options) -> Target:
    return Target(rewrite=checked(rewrites.optimize))


def one_pass(name: str, rewrite: Rewrite, greeting: Sequence[Record] = ()) -> Target:
    """A tool that is one pass is blamed as one, so its findings are grouped and shown as such."""
    return Target(
        rewrite=lambda model, runs, skipped: model if name in skipped else rewrite(model, runs, []),
        passes=[name],
        greeting=[*greeting],
    )


def named_by_method(options: Options, method: str) -> Record:
    """The methods have bugs of their own, and a name is part of a finding's identity."""
    return Tag.NAME, f"{options['module']}.{method}"


def version_converter(options: Options) -> Target:
    newest = onnx.defs.onnx_opset_version()
    opset = options.get("opset", str(newest))
    if opset not in map(str, range(OLDEST_OPSET, newest + 1)):
        raise ValueError(f"opset is a number from {OLDEST_OPSET} to {newest}, not '{opset}'")
    return one_pass("convert_version", checked(partial(rewrites.convert_version, opset=opset)))


def inliner(options: Options) -> Target:
    method = choice(options, "method", ["local", "schema"])
    rewrite = checked(partial(rewrites.inline, method=method))
    return one_pass(f"inline_{method}_functions", rewrite, [named_by_method(options, method)])


def shape_inference(options: Options) -> Target:
    return one_pass("infer_shapes", checked(rewrites.infer_shapes, infers=False))


def float16(options: Options) -> Target:
    greeting = [
        (Tag.ROUNDS_TO, onnx.TensorProto.FLOAT16),
        (Tag.NEWEST_OPSET, runtime.newest_opset()),
    ]
    return one_pass("convert_float_to_float16", checked(rewrites.to_float16), greeting)


def calibrated(rewrite: Rewrite) -> Rewrite:
    """Calibration runs the model on onnxruntime, whose own faults are not the quantizer's."""

    def run(model: onnx.ModelProto, runs: rewrites.Runs, skipped: list[str]) -> onnx.ModelProto:
        if not runs or not all(runs):
            raise NotImplementedError("there are no inputs to calibrate on")
        if trouble := runtime.trouble_with(model, runs):
            raise NotImplementedError(f"onnxruntime cannot run the original: {trouble}")
        return rewrite(model, runs, skipped)

    return run


def loadable(rewrite: Rewrite) -> Rewrite:
    """The official checker has no schemas of com.microsoft, so their owner checks those nodes."""

    def run(model: onnx.ModelProto, runs: rewrites.Runs, skipped: list[str]) -> onnx.ModelProto:
        result = rewrite(model, runs, skipped)
        if any(node.domain == "com.microsoft" for node in result.graph.node):
            error = runtime.error_of(result, [])
            if error and "NOT_IMPLEMENTED" not in error:
                # No other runtime has those nodes, so such a model is none for this tool.
                if trouble := runtime.error_of(model, []):
                    raise NotImplementedError(f"onnxruntime cannot load the original: {trouble}")
                raise RewriteError(f"onnxruntime refuses its model: {error}")
        return result

    return run


def quantizer(options: Options) -> Target:
    method = choice(options, "method", ["dynamic", "qdq", "qoperator"])
    if method == "dynamic" and options.get("activations", "uint8") != "uint8":
        raise ValueError("with method=dynamic, activations are always uint8")
    rewrite = partial(
        rewrites.quantize,
        method=method,
        per_channel=choice(options, "per_channel", ["0", "1"]),
        activations=choice(options, "activations", ["int8", "uint8"]),
    )
    registry = importlib.import_module("onnxruntime.quantization.registry")
    logging.disable(logging.WARNING)
    if method == "dynamic":
        target = one_pass("quantize_dynamic", loadable(checked(rewrite)))
        # It turns a Gemm into a MatMul first.
        operators = {*registry.IntegerOpsRegistry, "Gemm"}
    else:
        target = one_pass("quantize_static", loadable(calibrated(checked(rewrite))))
        target.load = runtime.load
        target.greeting.append((Tag.CALIBRATES, True))
        operators = {*registry.QLinearOpsRegistry, *registry.QDQRegistry}
    target.greeting += [
        named_by_method(options, method),
        (Tag.NEWEST_OPSET, runtime.newest_opset()),
        (Tag.ROUNDS_TO, onnx.TensorProto.INT8),
        *((Tag.ROUNDED_OPERATOR, f"{op} {ROUNDED_OPERANDS.get(op, '')}") for op in operators),
    ]
    return target


TOOLS: dict[str, Callable[[Options], Target]] = {
    "onnxsim": onnxsim,
    "onnxslim": onnxslim,
    "onnxscript": onnxscript,
    "onnxscript.optimizer": onnxscript,
    "onnx.version_converter": version_converter,
    "onnx.inliner": inliner,
    "onnx.shape_inference": shape_inference,
    "onnxruntime.transformers.float16": float16,
    "onnxruntime.quantization": quantizer,
}
OPTIONS = {
    "onnx.version_converter": ["opset"],
    "onnx.inliner": ["method"],
    "onnxruntime.quantization": ["method", "per_channel", "activations"],
}


def check_options(options: Options) -> None:
    own = OPTIONS.get(options["module"], [])
    for key in options:
        owners = [module for module, keys in OPTIONS.items() if key in keys]
        if owners and key not in own:
            raise ValueError(
                f"{options['module']} takes no option '{key}', which is for {' and '.join(owners)}"
            )
