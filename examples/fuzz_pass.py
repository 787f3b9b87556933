"""Fuzzes a pass that has a bug: it forgets transA, transB and alpha."""

import onnx

import onnx_harness


def gemm_to_matmul(model: onnx.ModelProto) -> onnx.ModelProto:
    for node in model.graph.node:
        if node.op_type == "Gemm" and len(node.input) == 2:
            node.op_type = "MatMul"
            node.ClearField("attribute")
    return model


tool = onnx_harness.Tool(gemm_to_matmul)
print(onnx_harness.fuzz(backends=[tool], ops=["Gemm"], cases=100, seed=1))
