# Shapes that a graph computes for itself, and chains of nodes that change only the shape.
words:
  data: any[_, _] | any[_, _, _] | any[_, _, _] | any[_, _, _, _]

motifs:
  reshape-chain:
    weight: 150
    steps:
      - x = any | any<integers>
      - first = Reshape|Reshape|Reshape|Flatten|Squeeze|Unsqueeze(x, ...)
      - second = first | Reshape|Flatten|Squeeze|Unsqueeze(first, ...)
      - y = Reshape|Reshape|Reshape|Flatten|Squeeze|Unsqueeze(second, ...)

  reshape-chain-of-nothing:
    weight: 40
    steps:
      - x = any[0, _, _ | -] | any[_, 0, _ | -] | any[_, _, 0]
      - first = Reshape|Reshape|Flatten|Unsqueeze(x, ...)
      - y = Reshape|Reshape|Squeeze|Unsqueeze(first, ...)

  # x.view(x.size(0), -1) and the like.
  view-keeping-one-size:
    steps:
      - x = data
      - shape = Shape(x) | Shape(x) | Shape(Relu(x))
      - kept = Unsqueeze<axes=[0]>(Gather(shape, 0 | 0 | 1 | -1)) | Gather(shape, [0 | 1]) |
        Slice<starts=[0], ends=[1 | 2]>(shape)
      - target = Concat<axis=0>(kept, [-1]) | Concat<axis=0>([-1], kept) |
        Concat<axis=0>(kept, [1], [-1]) | Concat<axis=0>(kept, [-1, x@-1])
      - y = Reshape<allowzero=0 | 0 | 1>(x, target)

  # Splitting the last axis into heads. The sizes may be read from before a projection.
  view-keeping-two-sizes:
    steps:
      - root = any[B, S, H*D]
      - x = root | Add(root, const[H*D]) | MatMul(root, const[H*D, H*D]) | input[S, B, H*D]
      - shape = Shape(root)
      - batch = Unsqueeze<axes=[0]>(Gather(shape, 0))
      - length = Unsqueeze<axes=[0]>(Gather(shape, 1) | Gather(Shape(root), 1))
      - target = Concat<axis=0>(batch, length, [H], [D | -1]) |
        Concat<axis=0>(batch, length, [H | -1, D]) | Concat<axis=0>(length, batch, [H*D | -1]) |
        Concat<axis=0>([0 | -1], length, [H*D])
      - y = Reshape<allowzero=0 | 0 | 1>(x, target)

  view-with-arithmetic-on-sizes:
    steps:
      - x = any[_, _, 2*D]
      - shape = Shape(x)
      - rows = Gather(shape, 0)
      - columns = Gather(shape, 1)
      - depth = Squeeze<axes=[0]>(Slice<starts=[2 | -1], ends=[3 | inf]>(shape)) | Gather(shape, -1)
      - joined = Unsqueeze<axes=[0]>(Mul(rows, columns))
      - half = Unsqueeze<axes=[0]>(Div(depth, 2))
      - target = Concat<axis=0>(joined, [2 | -1], half) | Concat<axis=0>(joined, [2*D | -1]) |
        Concat<axis=0>([0, 0, 2], half) | Concat<axis=0>([-1], half)
      - y = Reshape(x, target)

  made-in-the-shape-of-another:
    steps:
      - x = any
      - shape = Shape(x) | Shape(x) | Shape(x, ...)
      - y = ConstantOfShape(shape, ...) | Expand(any[] | const[1] | any[x@-1], shape) |
        Reshape(Flatten(x, ...), shape) | ReduceProd(shape, ...)

  # How exporters write an expand in which -1 keeps a size.
  expand-keeping-sizes:
    weight: 50
    steps:
      - x = any[1, N] | any[N]
      - rank = Shape(any[_, _])
      - wanted = Add(Sub(rank, rank), [_, -1 | N])
      - y = Expand(x, Where(Equal(wanted, -1), Div(rank, rank), wanted))

  shape-of-a-changed-value:
    steps:
      - x = any | any<integers>
      - changed = Cast|Cast|Cast|Transpose|Identity|Slice|Expand(x, ...)
      - y = Shape|Shape|Shape|Size(changed, ...)

  part-of-a-shape:
    weight: 50
    steps:
      - shape = Shape(data, ...)
      - y = Gather|Slice(shape, ...)
