"""IREE's ONNX importer and compiler, and its runtime on the CPU."""

import importlib.metadata
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx
from iree import runtime
from iree.compiler import api, ir
from iree.compiler.extras import onnx_importer

__version__ = importlib.metadata.version("iree-base-compiler")
# Unless it is told otherwise, the compiler turns float64 into float32.
FLAGS = [
    "--iree-input-type=onnx",
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-input-demote-f64-to-f32=false",
]


def compiled(model: onnx.ModelProto) -> bytes:
    errors: list[str] = []

    def note(diagnostic: ir.Diagnostic) -> bool:
        if diagnostic.severity == ir.DiagnosticSeverity.ERROR:
            errors.append(diagnostic.message)
        return True

    session = api.Session()
    session.set_flags(*FLAGS)
    session.context.enable_multithreading(False)
    session.context.load_all_available_dialects()
    info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
    module = info.create_module(context=session.context).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    module.verify()
    with session.invocation() as invocation, api.Output.open_membuffer() as output:
        invocation.import_module(module)
        with session.context.attach_diagnostic_handler(note):
            if not invocation.execute():
                raise RuntimeError(
                    errors[0] if errors else "the compiler failed, and gave no reason"
                )
        invocation.output_vm_bytecode(output)
        return bytes(output.map_memory())


def to_array(result: Any, declared: onnx.ValueInfoProto) -> Any:  # noqa: ANN401
    """IREE's integers have no sign of their own."""
    array = np.array(result.to_host())
    dtype = onnx.helper.tensor_dtype_to_np_dtype(declared.type.tensor_type.elem_type)
    signless = array.dtype.kind in "iu" and dtype.kind in "iu" and array.itemsize == dtype.itemsize
    return array.view(dtype) if signless else array


def prepare(model: onnx.ModelProto, device: str) -> SimpleNamespace:
    graph = model.graph
    if not all(value.type.HasField("tensor_type") for value in [*graph.input, *graph.output]):
        raise NotImplementedError("IREE takes and gives only tensors")
    if model.functions:
        raise NotImplementedError("IREE imports no local functions")
    named = onnx.ModelProto.FromString(model.SerializeToString())
    named.graph.name = "main"
    config = runtime.Config("local-sync")
    module = runtime.VmModule.copy_buffer(config.vm_instance, compiled(named))
    function = runtime.load_vm_module(module, config)["main"]

    def run(inputs: list[Any]) -> list[Any]:
        results = function(*inputs)
        return list(map(to_array, [results] if len(graph.output) == 1 else results, graph.output))

    return SimpleNamespace(run=run)
