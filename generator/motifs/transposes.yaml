# Transposes that cancel, merge, or can be pushed through the node between them.
words:
  data: any[_, _] | any[_, _, _] | any[_, _, _] | any[_, _, _, _] | any<integers>[_, _, _]

motifs:
  transpose-pair:
    steps:
      - first = Transpose(data, ...)
      - y = Transpose|Transpose|Reshape(first, ...) | Transpose(Reshape(first, ...), ...)

  # A reshape that only moves axes of length 1 is a transpose too.
  transpose-and-unit-reshape:
    weight: 60
    steps:
      - x = Transpose(any[_, 1, _] | any[1, _, _] | any[1, 1, _], ...)
      - moved = Reshape(x, [x@1, x@0 | -1, x@2] | [x@0 | 0, x@2, x@1] | [x@2, x@0, x@1 | -1])
      - y = moved | Transpose(moved, ...)

  transposes-round-elementwise:
    weight: 150
    steps:
      - x = Transpose(data, ...)
      - other = Transpose(any[x@*], ...) | const[x@-1] | const[x@c] | const[] | any[x@*] | x
      - middle = Relu|Neg|Abs|Sigmoid|Cast|Clip|LeakyRelu|Sign|IsNaN|Identity(x, ...) |
        Add|Sub|Mul|Div|Max|Min|Sum|Mean|Pow|PRelu|Less|Equal(x, ...) |
        Add|Sub|Mul|Max|Min|Greater(x, other) | Where(const<bool>[x@-1] | any<bool>[x@*], x, other)
      - y = Transpose(middle, ...)

  transposes-round-layout:
    weight: 250
    steps:
      - x = Transpose(data, ...)
      - middle = Concat|Split|Slice|Pad|Tile|Squeeze|Unsqueeze|Gather|Expand|Flatten(x, ...)
      - y = Transpose(middle, ...) | Transpose(middle, ...) | middle

  transposes-before-join:
    steps:
      - a = Transpose<perm=[1, 2, 0]>(any[A, B, C])
      - b = Transpose<perm=[1, 2, 0]>(any[A, B, C]) | Transpose<perm=[2, 1, 0]>(any[A, C, B]) |
        const[B, C, A]
      - joined = Concat(a, b, ...) | Concat(b, a, a, ...) | Add|Mul|Sub|Max(a, b)
      - y = Transpose<perm=[2, 0, 1]>(joined) | Transpose(joined, ...) | joined

  # Converters wrap each node of a channels-last model in such a pair.
  channels-last-round-trip:
    weight: 200
    steps:
      - x = Transpose<perm=[0, 3, 1, 2]>(any[_, _, _, _])
      - middle = Concat|Split|Slice|Pad|Tile|Resize|Add|Mul|PRelu|Softmax|MaxPool(x, ...)
      - y = Transpose<perm=[0, 2, 3, 1]>(middle)

  channels-first-round-trip:
    steps:
      - x = Transpose<perm=[0, 2, 3, 1]>(any[_, _, _, _])
      - middle = Concat|Split|Slice|Pad|Tile|Resize|Add|Mul(x, ...)
      - y = Transpose<perm=[0, 3, 1, 2]>(middle)

  transposed-constant-with-two-users:
    weight: 60
    steps:
      - x = Transpose(data, ...)
      - shared = const[x@*] | const[x@-1] | const[x@-2, 1]
      - first = Transpose(Add|Mul(x, shared), ...)
      - y = Transpose(Sub|Mul(Transpose(x.0, ...) | x, shared), ...) | Neg(shared)
