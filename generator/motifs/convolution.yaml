# Convolutions and pools with the neighbours that an optimizer folds into them.
words:
  side: 3 | 4 | 5 | 6
  signal: any<floats>[1 | 2, 1 | 2 | 3 | 4, side | 9]
  picture: any<floats>[1 | 1 | 2, 1 | 2 | 3 | 4, side, side]
  volume: any<floats>[1, 1 | 2, 2 | 3, 3 | 4, 3 | 4]
  image: picture | picture | picture | signal | volume | any<floats>
  margin: 0 | 1 | 1 | 2
  # Blocked layouts take channels in whole vectors.
  block: 8 | 16 | 16
  blocked: any<float32>[1, block | block | 3 | 32, 2 | 3 | 4, 3 | 4 | 5]
motifs:
  convolution-then-affine:
    weight: 200
    steps:
      - product = Conv(image, ...)
      - gain = const[product@c] | const[product@c] | const[1, product@c] | const[] | const[1]
      - first = BatchNormalization(product, ...) | Add|Mul(product, gain) | Add|Mul(gain, product)
      - second = first | first | Add|Mul(first, const[product@c]) | BatchNormalization(first, ...)
      - y = second | second | Relu(second)
  convolution-then-activation:
    weight: 150
    steps:
      - product = Conv(image, ...) | Conv(image, ...) | Conv(image, ...) | ConvTranspose(image, ...)
      - x = product | product | BatchNormalization(product, ...)
      - y = Relu|Sigmoid|Tanh|LeakyRelu|HardSigmoid|HardSwish|Clip(x, ...) | Clip<min=0, max=6>(x) | Clip(x, ...)
  convolution-then-residual:
    weight: 150
    steps:
      - x = image
      - product = Conv(x, const, const, ...) | Conv(x, ...)
      - other = any[product@*] | any[product@*] | Conv(any[x@*], product.1, ...) | any[product@c]
      - total = Add|Add|Sum(product, other) | Add(other, product)
      - y = total | Relu(total) | Relu|Sigmoid|Tanh|LeakyRelu|HardSigmoid|Clip(total, ...)
  pad-then-window:
    weight: 250
    steps:
      - padded = Pad<pads=[0, 0, margin, margin, 0, 0, margin, margin]>(picture)
          | Pad<pads=[0, 0, margin, margin, 0, 0, margin, margin], constant_value=0>(picture)
          | Pad<pads=[0, 0, margin, 0, 0, margin]>(signal)
          | Pad<pads=[0, 0, margin, margin, 0, 0, margin, margin]>(picture, ...)
          | Pad(image, ...)
      - x = padded | padded | padded | padded | Cast<to=float32>(padded)
      - y = Conv|MaxPool|AveragePool(x, ...) | Conv|MaxPool|AveragePool|LpPool(x, ...)
  blocked-pool:
    steps:
      - x = blocked
      - first = x | x | Conv(x, const[block, x@1, 1, 1], ...)
      - pooled = MaxPool|AveragePool(first, ...) | MaxPool|AveragePool|GlobalMaxPool|GlobalAveragePool(first, ...)
      - y = pooled | pooled | Relu(pooled) | Conv(pooled, const[block | 3, pooled@1, 1, 1], ...)
  blocked-convolution:
    weight: 150
    steps:
      - x = blocked
      - product = Conv(x, const[block | _, x@1, 1, 1], ...) | Conv(x, const[x@1, 1, 1 | 2 | 3, 3], ...) | Conv(x, ...)
      - twin = any[product@*] | Relu(product) | Conv(product, const[product@1, 1, 1, 1], ...)
      - joined = product | Add|Sum|Mul(product, twin) | Concat<axis=1>(product, twin) | BatchNormalization(product, ...)
      - y = joined | Relu|Sigmoid|Tanh|HardSigmoid(joined, ...) | MaxPool|AveragePool(joined, ...)
          | Transpose<perm=[0, 2, 3, 1]>(joined)
  squeeze-and-excite:
    weight: 60
    steps:
      - raw = blocked
      - x = raw | Conv(raw, const[raw@1, 1, 1 | 3, 1 | 3], ...)
      - gate = Sigmoid|HardSigmoid(Conv(GlobalAveragePool(x), const[x@1, x@1, 1, 1], const[x@1] | -))
      - y = Mul(x, gate) | Mul(gate, x)
