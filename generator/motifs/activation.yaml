# Activations as exporters spell them out, which an optimizer fuses into one kernel.
words:
  features: any<floats> | any<floats>[_ | -, _ | -, _ | -, _]
motifs:
  gelu-by-erf:
    weight: 150
    steps:
      - raw = features
      - x = raw | raw | Add(raw, const[raw@-1]) | Add(const[raw@-1], raw)
      - step = Erf(Div(x, 1.4142135381698608) | Div(x, 1.4142135623730951) | Mul(x, 0.7071067811865476))
      - gate = Add(step, 1) | Add(1, step)
      - y = Mul(Mul(x, gate), 0.5) | Mul(Mul(x, 0.5), gate) | Mul(x, Mul(gate, 0.5)) | Mul(Mul(0.5, x), gate)
  gelu-by-tanh:
    weight: 150
    steps:
      - raw = features
      - x = raw | raw | Add(raw, const[raw@-1]) | Cast<to=float32>(raw)
      - cube = Pow(x, 3) | Pow(x, 3) | Mul(Mul(x, x), x)
      - inner = Mul(Add(x, Mul(cube, 0.044715) | Mul(0.044715, cube)), 0.7978845608028654)
      - gate = Add(Tanh(inner), 1) | Add(1, Tanh(inner))
      - y = Mul(Mul(x, 0.5), gate) | Mul(Mul(raw, 0.5), gate) | Mul(x, Mul(gate, 0.5)) | Mul(Mul(x, gate), 0.5)
  gelu-by-factored-tanh:
    steps:
      - raw = features
      - x = raw | raw | Add(raw, const[raw@-1])
      - factor = Add(Mul(Mul(x, 0.044715), x), 1)
      - gate = Add(Tanh(Mul(Mul(x, 0.7978845608028654), factor)), 1)
      - y = Mul(Mul(x, 0.5), gate) | Mul(Mul(x, 0.5), gate) | Mul(x, Mul(gate, 0.5))
  bias-then-activation:
    steps:
      - x = features
      - biased = Add(x, const[x@-1]) | Add(const[x@-1], x) | Add(x, ...)
      - y = Gelu(biased, ...) | Gelu(biased, ...) | Relu|Sigmoid|Tanh(biased)
  sigmoid-gate:
    weight: 150
    steps:
      - x = features
      - scaled = x | Mul(x, 1.702) | Mul(1.702, x) | Mul(x, const[] | const[1])
      - gate = Sigmoid(scaled)
      - y = Mul(x, gate) | Mul(gate, x)
  hard-swish:
    steps:
      - x = features
      - ramp = Clip<min=0, max=6>(Add(x, 3)) | Min(Relu(Add(x, 3)), 6)
      - y = Div(Mul(x, ramp), 6) | Mul(x, Div(ramp, 6)) | Mul(Mul(x, ramp), 0.16666666666666666) | Div(ramp, 6)
  hard-sigmoid-gate:
    weight: 60
    steps:
      - x = features
      - gate = HardSigmoid<alpha=0.16666666666666666, beta=0.5>(x) | HardSigmoid(x, ...)
      - y = Mul(x, gate) | Mul(gate, x)
  smooth-activation:
    weight: 60
    steps:
      - x = features
      - soft = Softplus(x) | Log(Add(Exp(x), 1))
      - y = soft | Mul(x, Tanh(soft)) | Div(x, Add(Exp(Neg(x)), 1)) | Div(x, Add(Abs(x), 1))
  leaky-activation:
    weight: 60
    steps:
      - x = features
      - leak = Mul(x, 0.1 | const[] | const[x@c])
      - y = Max(x, leak) | Where(Greater(x, 0), x, leak) | Add(Relu(x), Min(leak, 0))
  # The feed-forward gate of a transformer, from two projections or from one that is split.
  gated-unit:
    steps:
      - x = any<floats>[_ | -, _, K]
      - both = Split<axis=-1, num_outputs=2>(MatMul(x, const[K, 2*N]), ...)
      - gate = MatMul(x, const[K, N]) | both
      - up = MatMul(x, const[K, N]) | both#1
      - gated = SwiGLU|GeGLU(gate, up, ...) | Mul(Swish|Gelu(gate, ...), up) | Mul(Mul(gate, Sigmoid(gate)), up)
      - y = gated | MatMul(gated, const[N, K])
  # What an optimizer may turn into Log1p and Expm1, and the pairs that it may cancel.
  near-one:
    weight: 40
    steps:
      - x = any<floats -0.9 to 4>
      - y = Log(Add(x, 1)) | Sub(Exp(x), 1) | Log1p(Exp|Expm1(x)) | Expm1(Log1p(x)) | Add(Expm1(x), 1)
