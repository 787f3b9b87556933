# Quantized models as tools write them: float operators between DequantizeLinear and QuantizeLinear.
words:
  # Operands take the shape that their operator asks for. Some are left unquantized.
  activation: DequantizeLinear(any<int8 uint8>[?], ...) | DequantizeLinear(input<uint8>[?], ...)
    | DequantizeLinear(input<int8>[?], ...) | DequantizeLinear(input[?], ...)
  weights: DequantizeLinear(const<int8>[?], ...) | DequantizeLinear(const<int8 uint8>[?], ...)
    | DequantizeLinear(const<uint8>[?], ...) | DequantizeLinear(const[?], ...)
  operand: activation | activation | activation | weights | weights | const | input
  bias: DequantizeLinear(const<int32>[?], ...) | DequantizeLinear(const<int32>[?], ...) | const | -

motifs:
  dequantize-then-layout:
    weight: 300
    steps:
      - real = DequantizeLinear(const | const<int8 uint8> | any | any<int8 uint8>, ...)
      - moved = Reshape|Flatten|Squeeze|Unsqueeze|Transpose(real, ...)
      - y = moved | QuantizeLinear(moved, real.1, real.2) | QuantizeLinear(moved, real.1, real.2, ...)
        | QuantizeLinear(moved, ...)

  layout-then-quantize:
    steps:
      - moved = Reshape|Flatten|Squeeze|Unsqueeze|Transpose|Slice|MaxPool(any<floats>, ...)
      - again = moved | moved | Reshape|Squeeze|Unsqueeze|Transpose(moved, ...)
      - q = QuantizeLinear(again, ...)
      - y = q | DequantizeLinear(q, q.1, q.2, ...)

  # These only select values, so an optimizer drops the pair round them if its parameters agree.
  quantized-selection:
    weight: 200
    steps:
      - real = DequantizeLinear(any<int8 uint8> | any<int8 uint8> | input | const, ...)
      - picked = Slice|Gather|GatherElements|Expand|Tile|Pad|Split|TopK|ReduceMax|ReduceMin(real, ...)
      - y = QuantizeLinear(picked, real.1, real.2) | QuantizeLinear(picked, real.1, real.2, ...)
        | QuantizeLinear(picked, ...) | picked

  quantized-image-selection:
    steps:
      - real = DequantizeLinear(input<int8 uint8>[1 | 2, 1 | 4 | _, 2 | 4 | _, 2 | 4 | _], ...)
      - picked = MaxPool|MaxPool|Resize|Resize|DepthToSpace|SpaceToDepth(real, ...)
      - y = QuantizeLinear(picked, real.1, real.2) | QuantizeLinear(picked, real.1, real.2, ...)
        | QuantizeLinear(picked, ...) | picked

  quantized-split:
    weight: 50
    steps:
      - real = DequantizeLinear(any<int8 uint8> | input, ...)
      - part = Split(real, ...)
      - y = QuantizeLinear(part, real.1, real.2, ...) | QuantizeLinear(part, ...)

  quantized-unary:
    weight: 150
    steps:
      - result = Sigmoid|LeakyRelu|Softmax|Softmax|Relu|Clip|Tanh|HardSigmoid|Abs(activation, ...)
      - y = QuantizeLinear(result, ...)

  quantized-pool:
    weight: 150
    steps:
      - result = AveragePool|AveragePool|GlobalAveragePool|MaxPool|ReduceMean(activation, ...)
      - y = QuantizeLinear(result, ...)

  quantized-binary:
    weight: 200
    steps:
      - result = Add|Add|Mul|Mul|Sub(activation, operand, ...) | Add|Mul(operand, activation, ...)
      - y = QuantizeLinear(result, ...)

  quantized-concat:
    steps:
      - result = Concat(activation, operand, ...) | Concat(activation, activation, operand, ...)
      - y = QuantizeLinear(result, ...)

  quantized-where:
    steps:
      - real = DequantizeLinear(any<int8 uint8> | any<int8 uint8> | input, ...)
      - result = Where(_, real, operand | const[] | input[], ...)
        | Where(_, operand | const[] | input[], real, ...)
      - y = QuantizeLinear(result, ...) | QuantizeLinear(result, real.1, real.2)

  quantized-conv:
    weight: 250
    steps:
      - result = Conv|Conv|Conv|ConvTranspose(activation, weights | weights | weights | const, bias, ...)
      - bounded = result | result | result | Relu(result) | Clip(result, 0, 6)
      - y = QuantizeLinear(bounded, ...)

  quantized-matmul:
    weight: 250
    steps:
      - result = MatMul(activation, weights | weights | operand, ...)
        | Gemm(activation, weights | weights | operand, bias, ...)
      - y = QuantizeLinear(result, ...) | QuantizeLinear(result, ...) | result
        | Add(result, const[result@-1])

  quantized-weights:
    steps:
      - w = DequantizeLinear<axis=0, block_size=16 | 32>(const<int4 uint4 int8 uint8>[16 | 32 | 40, _], ...)
        | DequantizeLinear(const<int4 uint4 int8 uint8>[_, _], ...)
      - x = any<floats>[_ | -, _, w@0]
      - y = MatMul(x, w) | Add(MatMul(x, w), const[w@1]) | Gemm(x, w, const[w@1])

  quantize-round-trip:
    weight: 200
    steps:
      - q = QuantizeLinear(any<floats>, ...)
      - real = DequantizeLinear(q, q.1, q.2) | DequantizeLinear(q, q.1, q.2, ...)
        | DequantizeLinear(q, ...)
      - y = real | Add|Mul|MatMul(real, operand, ...) | Relu|Sigmoid|Transpose|Reshape(real, ...)

  quantize-twice:
    steps:
      - q = QuantizeLinear(any<floats>, ...) | any<int8 uint8>
      - real = DequantizeLinear(q, ...) | DequantizeLinear(q, q.1, q.2)
      - again = QuantizeLinear(real, ...) | QuantizeLinear(real, real.1, real.2, ...)
      - y = again | DequantizeLinear(again, again.1, again.2, ...)

  clamp-then-quantize:
    weight: 150
    steps:
      - x = any<floats> | DequantizeLinear(any<int8 uint8>, ...)
      - bounded = Relu(x) | Clip(x, ...) | Clip(x, 0, 6)
      - y = QuantizeLinear(bounded, ...)

  # Dynamic quantization, in which only the weights are quantized beforehand.
  dynamically-quantized-product:
    steps:
      - q = DynamicQuantizeLinear(any<float32>[_ | -, _ | -, K] | any<float32>[_, K])
      - total = MatMulInteger(q, const<int8 uint8>[K, N] | any<int8 uint8>[_ | -, K, N], q#2, ...)
      - scaled = Mul(Cast<to=float32>(total), Mul(q#1, const<0.01 to 1>[N | 1 | -]))
      - y = scaled | Add(scaled, const[N])

  integer-matmul-to-float:
    steps:
      - total = MatMulInteger(any<int8 uint8>, ...)
      - scale = Mul(input<float32 0.01 to 1>[], const<0.01 to 1>[total@-1 | 1 | -])
      - scaled = Mul(Cast<to=scale>(total), scale)
      - y = scaled | Add(scaled, const[total@-1])

  cast-chain:
    weight: 250
    steps:
      - x = any | any<floats> | any<integers> | input<floats 0 to 3>
      - first = Cast(x, ...)
      - second = Cast(first, ...) | Cast(first, ...) | Cast<to=x>(first)
      - y = second | second | Cast(second, ...) | Cast<to=x>(second)

  # Mixed precision: one operator runs in another type than its neighbours.
  cast-round-operator:
    steps:
      - x = any<floats>
      - other = Cast<to=float16 | float32 | float64>(x)
      - result = Add|Mul|MatMul|Softmax|Relu|Transpose|Reshape|ReduceSum(other, ...)
      - y = Cast<to=x>(result) | Cast(result, ...)
