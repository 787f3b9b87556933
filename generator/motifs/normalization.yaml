# Normalizations as exporters spell them out, and the sums that an optimizer fuses into them.
words:
  width: 2 | 3 | 4 | 5 | 8 | 16
  features: any<floats>[_ | -, _ | -, _ | -, width] | any<floats>[_ | -, width] | any<floats>
  tokens: any<floats>[1 | 2 | 3, 1 | 2 | 4, width]
  epsilon: 0.00001 | 0.00001 | 0.000001 | 0.000000000001 | 0.001
motifs:
  layer-norm-spelled-out:
    weight: 200
    steps:
      - raw = features
      - x = raw | raw | raw | Cast<to=float32>(raw)
      - mean = ReduceMean<axes=[-1]>(x)
      - centred = Sub(x, mean)
      - again = centred | centred | Sub(x, mean) | Cast<to=float32>(centred)
      - variance = ReduceMean<axes=[-1]>(Pow(again, 2) | Pow(again, 2) | Pow(again, 2) | Mul(again, again))
      - normal = Div(centred, Sqrt(Add(variance, epsilon)))
      - narrow = normal | normal | normal | Cast<to=raw>(normal)
      - scaled = Mul(narrow, const[x@-1]) | Mul(const[x@-1], narrow) | Mul(narrow, ...)
      - y = Add(scaled, const[x@-1]) | Add(scaled, const[x@-1]) | Add(const[x@-1], scaled) | Add(scaled, ...)
  layer-norm-over-other-axes:
    steps:
      - x = any<floats>[_ | -, _, 2 | 3, width]
      - centred = Sub(x, ReduceMean<axes=[-2, -1] | [-2, -1] | [1, 2] | [-2] | [2]>(x))
      - variance = ReduceMean<axes=[-2, -1] | [-2, -1] | [1, 2] | [-2] | [2]>(Pow(centred, 2))
      - normal = Div(centred, Sqrt(Add(variance, epsilon)))
      - scale = const[x@-2, x@-1] | const[x@-2, x@-1] | const[x@-1] | const[x@-2, 1]
      - y = Add(Mul(normal, scale), const[scale@*])
  root-mean-square-spelled-out:
    weight: 200
    steps:
      - raw = features
      - x = raw | raw | raw | Cast<to=float32>(raw)
      - square = Pow(x, 2) | Pow(x, 2) | Pow(x, 2) | Mul(x, x)
      - mean = ReduceMean<axes=[-1]>(square) | ReduceMean<axes=[-1]>(square) | ReduceMean<keepdims=1>(square, ...)
      - root = Sqrt(Add(mean, epsilon))
      - normal = Div(x, root) | Div(x, root) | Div(x, root) | Mul(x, Reciprocal(root) | Div(1, root))
      - narrow = normal | normal | normal | Cast<to=raw>(normal)
      - y = Mul(narrow, const[x@-1]) | Mul(const[x@-1], narrow) | Mul(narrow, ...)
  residual-then-layer-norm:
    weight: 200
    steps:
      - raw = tokens | tokens | features
      - x = raw | raw | Add(raw, const[raw@-1]) | Add(MatMul(raw, const[raw@-1, raw@-1]), const[raw@-1])
      - skip = any[x@*] | any[x@*] | input[x@*] | any[1 | -, x@-2, x@-1]
      - total = Add(x, skip) | Add(skip, x)
      - y = LayerNormalization<axis=-1>(total, const[x@-1], const[x@-1] | const[x@-1] | -)
          | LayerNormalization(total, ...) | LayerNormalization|RMSNormalization<axis=-1>(total, ...)
  embeddings-then-layer-norm:
    steps:
      - ids = input<int32 int64 0 to 4>[B, S]
      - words = Gather(const<floats>[5, H*2], ids)
      - places = Gather(const[8, H*2], const<int64 0 to 7>[1 | B, S] | input<int64 0 to 7>[B, S]) | const[1 | B, S, H*2]
      - both = Add(words, places)
      - total = both | Add(both, Gather(const[2, H*2], input<int32 int64 0 to 1>[B, S]))
      - y = LayerNormalization<axis=-1>(total, const[H*2], const[H*2])
  group-norm-by-instance-norm:
    weight: 50
    steps:
      - x = any<floats>[1 | 2, 4 | 6, _, 2 | 3]
      - normal = InstanceNormalization(Reshape(x, [0, 2, -1]), ...)
      - y = Add(Mul(Reshape(normal, [x@*]), const[x@c]), const[x@c])
  standardize-then-cast:
    steps:
      - normal = MeanVarianceNormalization(any<floats>, ...)
      - y = Cast(normal, ...)
