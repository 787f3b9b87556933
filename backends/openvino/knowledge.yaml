# An error that matches a pattern here states a limit of the implementation, so its verdict is
# `unsupported`. One that calls a valid model or input wrong is a bug. A pattern is a shell glob,
# without regard to case, and its `case` is a model in tests/refusals that meets it.
refusals:
  - pattern: "*No conversion rule found*"
    why: The ONNX frontend lacks the operator.
    case: missing-operator
  - pattern: "*not support*"
    why: It names a type, an attribute or a mode that it lacks.
    case: dropout-in-training
  - pattern: "*n't support*"
    why: The same, in other words.
    case: squeeze-of-unknown-rank
  - pattern: "*unsupported*"
    why: The same, in another word.
    case: missing-element-type
  - pattern: "*is not implemented for op*"
    why: Neither the plugin nor its fallback has a kernel.
    case: cast-from-text
  - pattern: "*only support*"
    why: It lists the forms that it has.
    case: grid-sample-of-rank-3
  - pattern: "*must be static*"
    why: It compiles this operator only for known extents.
    case: pool-of-unknown-batch
  - pattern: "*needs to be known(static)*"
    why: The same for the axes of a reduction.
    case: reduction-over-unknown-axes
  - pattern: "*FFT op input element type must be*"
    why: It lists the types that it has.
    case: dft-of-float64
  - pattern: "*Bad format for f8 conversion type*"
    why: It quantizes only to two of the narrow floats.
    case: quantize-to-float4
  - pattern: "*Expected a 3D, 4D or 5D tensor for the input. Got: ?*,*,*,*,*,*"
    why: It has no ranks above 5. To take an empty constant for a scalar is no limit.
    case: pool-of-rank-6
  - pattern: "*DeformableConvolution*Input must be of rank 4*"
    why: It has only images.
    case: deform-conv-of-another-rank
  - pattern: "*Col2Im*attribute must have size*"
    why: It has only images.
    case: col2im-with-three-strides
  - pattern: "*Col2Im*output_size must be a 1D input of shape*"
    why: It has only images.
    case: col2im-to-a-volume
  - pattern: "*REFLECT padding mode requires*"
    why: It reflects only once, and names the widest pad that it takes.
    case: pad-reflected-twice
  - pattern: "*must be divisible by the block size*"
    why: It has only whole blocks.
    case: quantize-with-a-part-block
  - pattern: "*Unknown activation function*"
    why: It has only some activations of recurrent operators.
    case: recurrent-softsign
