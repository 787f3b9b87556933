# Slices, gathers and expansions that do nothing, or that together amount to one other operator.
words:
  end: inf | 2147483647

motifs:
  slice-of-everything:
    steps:
      - x = Relu(any[_, _, _ | -]) | any[_, _, _ | -]
      - whole = Slice<starts=[0], ends=[end | x@0], axes=[0] | _, steps=[1 | 2 | -1] | _>(x) |
        Slice<starts=[0, 0], ends=[end, end], axes=[0, 1] | [-1, 0] | _, steps=[1, 1 | 2] | _>(x) |
        Slice<starts=[-1 | end], ends=[-inf], axes=[0 | -1], steps=[-1]>(x)
      - y = whole | Neg(whole)

  slice-of-a-slice:
    weight: 60
    steps:
      - first = Slice|Concat|Pad|Tile(any, ...)
      - y = Slice|Gather|Split(first, ...)

  expand-to-the-same-shape:
    steps:
      - x = Relu(any) | any
      - same = Expand(x, [x@*] | [1] | [1 | 0 | 2, x@*] | [x@-1] | [1, 1] | []) | Expand|Tile(x, ...)
      - y = same | Add|Mul(same, ...)

  layout-of-a-constant:
    steps:
      - moved = Unsqueeze|Unsqueeze|Squeeze|Reshape|Transpose|Expand(const | const<integers>, ...)
      - y = Add|Mul|Concat(moved, ...) | moved

  # Taking query, key and value from one projection.
  gathers-as-split:
    steps:
      - x = Reshape(any[B, 3*D], [B, 3, D]) | any[B, 3, D]
      - first = Gather<axis=1>(x, 0 | 0 | [0] | -3) | Slice<starts=[0], ends=[1], axes=[1]>(x)
      - second = Gather<axis=1 | -2>(x, 1 | 1 | [1]) | Slice<starts=[1], ends=[2], axes=[1]>(x)
      - third = Gather<axis=1>(x, 2 | -1 | [2]) | Slice<starts=[2 | -1], ends=[3 | end], axes=[1]>(x)
      - y = third | Add(Mul(first, second), third)

  slices-as-split:
    steps:
      - x = Relu(any[_, _ | -, 2*N]) | any[_ | -, _ | -, 2*N]
      - left = Slice<starts=[0], ends=[N | -1*N], axes=[-1], steps=[1] | _>(x)
      - right = Slice<starts=[N | -1*N], ends=[2*N | end], axes=[-1], steps=[1] | _>(x)
      - y = right | Mul(left, right) | Concat<axis=-1>(right, left) | Concat<axis=-1>(left, right)

  range-as-slice:
    steps:
      - x = any[N, N] | any[N, N, N]
      - start = const<int64 int32 0 to 1>[] | const<int64 int32 -3 to 3>[]
      - positions = Range(start, 1 | 2 | 3 | 0 | -1, 1 | 1 | 2 | -1, ...)
      - y = Gather<axis=0 | 1 | -1>(x, positions)

  range-up-to-a-size:
    steps:
      - x = any[4, _] | any[8, _, _]
      - size = Gather(Shape(input[1 | 2 | 3 | 4, _]), 0) | input<int64 1 to 4>[]
      - positions = Range(0 | 0 | 1 | -2, size, 1 | 1 | 2, ...) | Range(size, 0 | -1, -1, ...)
      - y = Gather(x, positions)

  # The four phases of an image, stacked as channels.
  slices-as-space-to-depth:
    steps:
      - x = any[1 | 2, 1 | 2 | 3, 2 | 4 | 6, 2 | 4]
      - a = Slice<starts=[0, 0], ends=[inf, inf], axes=[2, 3], steps=[2, 2]>(x)
      - b = Slice<starts=[0, 1], ends=[inf, inf | inf | x@3], axes=[2, 3], steps=[2, 2]>(x)
      - c = Slice<starts=[1, 0], ends=[inf | inf | end, inf], axes=[2, 3], steps=[2, 2]>(x)
      - d = Slice<starts=[1, 1], ends=[inf, inf], axes=[2, 3] | [-2, -1], steps=[2, 2]>(x)
      - y = Concat<axis=1 | -3>(a, b, c, d) | Concat<axis=1>(a, c, b, d) | Concat<axis=1>(d, a, b, c)
  # Exporters write one Slice for each axis.
  slices-by-axis-as-space-to-depth:
    weight: 50
    steps:
      - x = any[1 | 2, 1 | 2 | 3, 2 | 4 | 6, 2 | 4]
      - even = Slice<starts=[0], ends=[inf], axes=[2], steps=[2]>(x)
      - odd = Slice<starts=[1], ends=[inf], axes=[2], steps=[2]>(x)
      - a = Slice<starts=[0], ends=[inf], axes=[3], steps=[2]>(even)
      - b = Slice<starts=[1], ends=[inf], axes=[3], steps=[2]>(even)
      - c = Slice<starts=[0], ends=[inf], axes=[3], steps=[2]>(odd)
      - d = Slice<starts=[1], ends=[inf], axes=[3], steps=[2]>(odd)
      - y = Concat<axis=1>(a, b, c, d) | Concat<axis=1>(a, c, b, d)
  split-and-joined:
    steps:
      - part = Split(any, ...)
      - y = Concat(part, part#1, ...) | Concat(part#1, part, ...) | Add|Mul(part, part#1)
        | Mul(part, Sigmoid(part#1))
  indices-put-to-use:
    weight: 60
    steps:
      - x = any<floats>
      - best = TopK<axis=-1>(x, ...)
      - y = GatherElements<axis=-1>(x, best#1) | ScatterElements<axis=-1>(x, best#1, best)
