# What optimizers fold into a MatMul or a Gemm, from either side.
words:
  matrix: any<floats>[_, K]
  rows: any<floats>[_, K] | any<floats>[_, _, K] | any<floats>[_ | -, _ | -, _ | -, K]
  weights: const[K, N] | const[K, N] | any[K, N]
  gain: const<nonzero>[] | const<nonzero>[] | const<nonzero>[1] | const<nonzero>[1, 1, 1 | -, 1 | -]
motifs:
  matmul-bias:
    steps:
      - a = rows
      - product = MatMul(a, weights)
      - bias = const[N] | const[N] | const[1, N] | const[product@-2, 1] | any[product@*] | const[]
      - biased = Add(product, bias) | Add(bias, product)
      - y = biased | Relu|Tanh|Sigmoid|LeakyRelu(biased, ...)
  gemm-activation:
    steps:
      - product = Gemm(any<floats>, ...)
      - y = Relu|LeakyRelu|Elu|Selu|Celu|Tanh|Sigmoid|HardSigmoid|Softplus|Softsign|ThresholdedRelu|Clip(product, ...)
  gemm-sum:
    steps:
      - product = Gemm(any<floats>, _, -, ...) | Gemm(any<floats>, ...)
      - addend = any[product@*] | const[product@1] | const[1 | product@0, 1 | product@1]
      - y = Sum|Add(product, addend) | Sum(addend, product) | Sum(product, addend, ...)
  gemm-transposes:
    steps:
      - a = any<floats>[_, _]
      - left = Transpose<perm=[1, 0]>(a) | Transpose(a, ...) | a
      - product = Gemm(left, ...) | Gemm(left, Transpose<perm=[1, 0]>(any[left@1 | left@0, left@1 | left@0]), ...)
        | Gemm<transA=0, transB=0>(left, Transpose(any[_, left@1]), ...)
        | Gemm<transA=0, transB=1>(left, Transpose(any[left@1, _]), ...)
      - y = product | Transpose<perm=[1, 0]>(product) | Transpose(product, ...)
  matmul-scales:
    steps:
      - a = rows
      - left = a | Mul|Div(a, gain) | Mul(gain, a)
      - product = MatMul(left, weights) | MatMul(left, Mul|Div(input[K, N], gain)) | MatMul(left, ...)
      - y = product | Mul|Div(product, gain) | Mul|Div(product, gain) | Mul(gain, product)
  matmul-transposes:
    steps:
      - a = any<floats>[K, _] | any<floats>[_, K] | any<floats>[_, _, _] | any<floats>[_, _, _, _]
      - left = Transpose(a, ...) | Transpose(a, ...) | a
      - b = input[_, left@-1] | input[left@-1]
      - product = MatMul(left, Transpose(b)) | MatMul(left, ...)
      - y = product | Mul|Div(product, gain)
  batched-matmul-transposes:
    steps:
      - left = any<floats>[B, M, K] | Transpose<perm=[0, 2, 1]>(any<floats>[B, K, M])
        | Transpose<perm=[1, 0, 2]>(any<floats>[M, B, K]) | Transpose<perm=[1, 2, 0]>(any<floats>[K, B, M])
        | Transpose<perm=[0, 1, 3, 2]>(any<floats>[_, B, K, M])
        | Transpose<perm=[1, 2, 0, 3]>(any<floats>[M, _, B, K])
      - product = MatMul(left, Transpose<perm=[0, 2, 1]>(any[B | 1, N, K])
        | Transpose<perm=[1, 0, 2]>(any[K, B | 1, N]) | Transpose<perm=[1, 2, 0]>(any[N, B | 1, K])
        | Transpose<perm=[1, 2, 3, 0]>(any[N, 1, B, K]) | any[B | -, K, N] | any[K])
      - y = product | Mul|Div(product, gain)
  transpose-cast-matmul:
    weight: 40
    steps:
      - turned = Transpose(any<floats>[_ | -, _, _], ...)
      - left = Cast<to=float32 | float32 | float16 | float64>(turned)
      - y = MatMul(left, ...)
  matmul-batch-normalization:
    steps:
      - a = matrix | matrix | rows
      - product = MatMul(a, const[K, N])
      - moved = product | product | Reshape|Transpose(product, ...) | Reshape(product, [-1, N])
      - y = BatchNormalization(moved, ...)
  # A layer of experts: a router picks some for each token, and weighs their results.
  experts-by-group:
    weight: 60
    steps:
      - x = any<floats>[M, K]
      - best = TopK<axis=-1>(Softmax<axis=-1>(MatMul(x, const[K, 4])), [1 | 2], ...)
      - experts = const[4, K, N] | DequantizeLinear(const<int8>[4, K, N], ...)
      - each = GroupedMatMul<transB=0>(x, experts, best#1, ...)
      - y = each | ReduceSum<axes=[1]>(Mul(each, Unsqueeze<axes=[2]>(best)), ...)
