# Errors that each target has given for a bug, as near to its refusals as were seen. No pattern may
# match one, in whatever model it comes.
opencv:
  - "(-215:Assertion failed) idx < (size_t)(dims > 0 ? dims : 1) in function 'operator[]'"
  - "(-215:Assertion failed) !wshape.empty() && wshape.dims == nspatialdims + 2 in function 'convInferShape'"
  - "(-215:Assertion failed) input.dims == 5 && output.dims == 5 in function 'fastNormGroupBlockF32'"
  - "(-215:Assertion failed) outShapes.size() == outTypes.size() in function 'allocateLayerOutputs'"
  - "(-5:Bad argument) residual added after convolution must have the same shape and the same type"
tract:
  - "Gemm Output mismatch after rewiring expansion for output #0: expected 1,1,F16 got 1,1,F32"
  - "MatMulInteger Output mismatch after rewiring expansion for output #0: expected 1,1,I32 got 1,2,I32"
  - "Range Applying rule outputs[0].shape[0] == Val(3) Impossible to unify Val(1) with Val(3)."
  - "Attempt to squeeze an axis which dimension is not one Squeeze { axes: Some([1, 0]) }, [Val(1), Val(1), Val(2)]"
  - "DequantizeLinear Wrong input number. Rules expect 3, node has 2."
  - "Dropout Wrong number of outputs. Op says 2, node says 1."
  - "Gemm Eager eval during inference Mul Tensor datum type error: tensor is F32, accessed as F64"
  - "Flatten Reshape volume mismatch: input [Val(1), Val(0)] (vol=0) vs shape [Val(1), Val(1)] (vol=1)"
  - "Node (RandomNormalLike): expected attribute 'shape'"
  - "ScatterNd TDim is not a number"
mnn:
  - "Create execution error : 7 code=2 in onForward, 666"
  - "ReverseSequence info error code=2 in onForward, 666"
  - "Reshape error: 0 -> 1 Compute Shape Error code=3 in onForward, 666"
  - "MNN Interp don't support >= 6 dimension Interp code=2 in onForward, 666"
tinygrad:
  - "TypeError in onnx: MeanVarianceNormalization() got an unexpected keyword argument 'axes'"
  - "TypeError in onnx: GatherElements() missing 1 required positional argument: 'axis'"
  - "TypeError in onnx: '<' not supported between instances of 'list' and 'int'"
tvm:
  - "AttributeError in onnx_frontend: 'GenericConst' object has no attribute 'tolist'"
  - "TypeError in onnx_frontend: object of type 'Call' has no len()"
  - "AssertionError in onnx_frontend: Only one of scales and sizes can be provided in Resize."
  - "Binary operators must have the same datatype for both operands. However, R.multiply(lv1, x) uses datatype T.float32"
  - "RuntimeError in builtin: Check failed: input_shape[i] == heap_data[reg] (2 vs. 1)"
  - "ValueError in manipulate: Reshape expects the new shape to be convertible from the old shape."
iree:
  - "'tensor.cast' op operand type 'tensor<?x1xi1>' and result type 'tensor<35xi1>' are cast incompatible"
  - "'torch.aten.permute' op expected input and output tensors to have same rank, but 0 != 2."
  - "failed to legalize unresolved materialization"
  - "the compiler failed, and gave no reason"
webgpu:
  - "NormalizeDispatchGroupSize Invalid dispatch group size (0, 1, 1)"
  - "Cannot reduce shape {1,2,1} by component=2"
  - "mode is LINEAR when anti-aliasing is enabled. Current mode is set to nearest and anti-aliasing is set to 0"
  - "Input 'attention_bias' dimension 3 should be same as total_sequence_length, got 1"
  - "scales and zero_points must have the same shape."
  - "length > 0 was false. number of element of uniform variable must be greater than 0"
