"""How each tool is called. A reproducer quotes one of these functions, so each stands alone.

`runs` holds the inputs of each run, and `skipped` the passes to leave out. The other parameters
are the backend's options.
"""

import onnx

Runs = list[dict[str, object]]


def simplify(model: onnx.ModelProto, runs: Runs, skipped: list[str]) -> onnx.ModelProto:
    import onnxsim

    result: onnx.ModelProto = onnxsim.simplify(
        model,
        skipped_optimizers=[name for name in skipped if name != "constant_folding"],
        skip_constant_folding="constant_folding" in skipped,
        mutable_initializer=True,
    )[0]
    return result


def slim(model: onnx.ModelProto, runs: Runs, skipped: list[str]) -> onnx.ModelProto:
    import onnxslim

    # Its patterns are named like classes, and its stages are not.
    result: onnx.ModelProto = onnxslim.slim(
        model,
        skip_optimizations=[name for name in skipped if name.islower()],
        skip_fusion_patterns=[name for name in skipped if not name.islower()],
    )
    return result


def optimize(model: onnx.ModelProto, runs: Runs, skipped: list[str]) -> onnx.ModelProto:
    import onnxscript.optimizer

    return onnxscript.optimizer.optimize(model)


def convert_version(
    model: onnx.ModelProto, runs: Runs, skipped: list[str], opset: str = ""
) -> onnx.ModelProto:
    wanted = int(opset or onnx.defs.onnx_opset_version())
    result = onnx.version_converter.convert_version(model, wanted)
    reached = {each.version for each in result.opset_import if each.domain in ("", "ai.onnx")}
    assert reached <= {wanted}, "the converted model is not of the opset that was asked for"
    return result


def inline(
    model: onnx.ModelProto, runs: Runs, skipped: list[str], method: str = "local"
) -> onnx.ModelProto:
    from onnx import inliner

    if method == "local":
        return inliner.inline_local_functions(model, convert_version=True)
    # The body of an operator depends on the types of its inputs.
    model = onnx.shape_inference.infer_shapes(inliner.inline_local_functions(model))
    return inliner.inline_selected_functions(model, [], True, inline_schema_functions=True)


def infer_shapes(model: onnx.ModelProto, runs: Runs, skipped: list[str]) -> onnx.ModelProto:
    # Without the shapes of the outputs, it has to write its own.
    declared = [onnx.ValueInfoProto(type=output.type) for output in model.graph.output]
    for output in model.graph.output:
        if output.type.HasField("tensor_type"):
            output.type.tensor_type.ClearField("shape")
    result = onnx.shape_inference.infer_shapes(
        model, check_type=True, strict_mode=True, data_prop=True
    )
    for output, before in zip(result.graph.output, declared, strict=True):
        if output.type.HasField("tensor_type") and not output.type.tensor_type.HasField("shape"):
            output.type.CopyFrom(before.type)
    return result


def to_float16(model: onnx.ModelProto, runs: Runs, skipped: list[str]) -> onnx.ModelProto:
    from graphlib import TopologicalSorter

    from onnxruntime.transformers.float16 import convert_float_to_float16

    def reads(node: onnx.NodeProto) -> set[str]:
        names = set(node.input)
        for body in (attribute.g for attribute in node.attribute):
            own = {name for inner in body.node for name in inner.output}
            own.update(value.name for value in body.input)
            own.update(tensor.name for tensor in body.initializer)
            names |= {value.name for value in body.output}.union(*map(reads, body.node)) - own
        return names

    result: onnx.ModelProto = convert_float_to_float16(model, keep_io_types=True)
    # It puts its Cast nodes last, and leaves the sorting to its callers.
    nodes = list(result.graph.node)
    makers = {name: index for index, node in enumerate(nodes) for name in node.output if name}
    before = {i: sorted(makers[n] for n in reads(v) & makers.keys()) for i, v in enumerate(nodes)}
    ordered = onnx.GraphProto(node=[nodes[i] for i in TopologicalSorter(before).static_order()])
    result.graph.ClearField("node")
    result.graph.MergeFrom(ordered)
    return result


def quantize(
    model: onnx.ModelProto,
    runs: Runs,
    skipped: list[str],
    method: str = "dynamic",
    per_channel: str = "0",
    activations: str = "int8",
) -> onnx.ModelProto:
    import tempfile
    from functools import partial
    from types import SimpleNamespace

    from onnxruntime import quantization

    with tempfile.TemporaryDirectory() as folder:
        source, target = f"{folder}/float.onnx", f"{folder}/quantized.onnx"
        onnx.save(model, source)
        if method == "dynamic":
            quantization.quantize_dynamic(source, target, per_channel=per_channel == "1")
        else:
            formats, types = quantization.QuantFormat, quantization.QuantType
            quantization.quantize_static(
                source,
                target,
                SimpleNamespace(get_next=partial(next, iter(runs), None)),
                quant_format=formats.QDQ if method == "qdq" else formats.QOperator,
                per_channel=per_channel == "1",
                activation_type=types.QUInt8 if activations == "uint8" else types.QInt8,
            )
        return onnx.load(target)
