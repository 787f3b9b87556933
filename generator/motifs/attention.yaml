# Attention and rotary embeddings, spelled out as exporters write them. B is the batch, S and T are
# numbers of tokens, H is the number of heads and D their size.
words:
  projection: const<-0.5 to 0.5>[H*D, H*D]
  offset: const<-1 to 1>[H*D]
  split_heads: "[0, 0, H, D] | [B, S, H, D] | [0, -1, H, D]"
  joined_heads: "[0, 0, H*D] | [B, S, H*D] | [0, 0, -1]"
  root: 2 | 2.828427 | 8
motifs:
  scaled-dot-product-attention:
    steps:
      - q = any<floats>[B, H, S, D]
      - k = Transpose<perm=[0, 1, 3, 2]>(any<floats>[B, H, T, D]) | Transpose<perm=[0, 2, 3, 1]>(any<floats>[B, T, H, D])
      - scores = Div(MatMul(q, k), root) | Mul(MatMul(q, k), 0.125) | MatMul(Mul(q, 0.5), Mul(k, 0.5))
      - masked = scores | Add(scores, any[B, 1, 1, T] | const[S, T]) | Where(any<bool>[B | 1, 1, S, T], scores, -10000)
      - context = MatMul(Softmax<axis=3 | -1>(masked), any[B, H, T, D])
      - y = context | Reshape(Transpose<perm=[0, 2, 1, 3]>(context), joined_heads)

  bert-attention:
    weight: 30
    steps:
      - raw = any<floats>[B, S, H*D]
      - x = raw | LayerNormalization(raw, offset, offset)
      - q = Transpose<perm=[0, 2, 1, 3]>(Reshape(Add(MatMul(x, projection), offset), split_heads))
      - k = Transpose<perm=[0, 2, 3, 1]>(Reshape(Add(MatMul(x, projection), offset), split_heads))
      - v = Transpose<perm=[0, 2, 1, 3]>(Reshape(Add(MatMul(x, projection), offset), split_heads))
      - kept = Cast<to=raw>(Unsqueeze<axes=[2]>(Unsqueeze<axes=[1]>(input<int32 int64 0 to 1>[B, S])))
      - scores = Add(Div(MatMul(q, k), root), Mul(Sub(1, kept), -10000))
      - context = Reshape(Transpose<perm=[0, 2, 1, 3]>(MatMul(Softmax<axis=3 | -1>(scores), v)), joined_heads)
      - y = Add(Add(MatMul(context, projection), offset), x)

  # GPT-2 projects queries, keys and values at once, and masks with a constant triangle.
  gpt-attention:
    weight: 30
    steps:
      - x = any<floats>[B, S, H*D]
      - all = Add(MatMul(x, const<-0.5 to 0.5>[H*D, 3*H*D]), const<-1 to 1>[3*H*D])
      - q = Transpose<perm=[0, 2, 1, 3]>(Reshape(Slice<starts=[0], ends=[H*D], axes=[2]>(all), split_heads))
      - k = Transpose<perm=[0, 2, 3, 1]>(Reshape(Slice<starts=[H*D], ends=[2*H*D], axes=[2]>(all), split_heads))
      - v = Transpose<perm=[0, 2, 1, 3]>(Reshape(Slice<starts=[2*H*D], ends=[3*H*D], axes=[2]>(all), split_heads))
      - scores = Where(Trilu<upper=0>(const<bool 1 to 1>[1, 1, S, S]), Div(MatMul(q, k), root), -10000)
      - y = Reshape(Transpose<perm=[0, 2, 1, 3]>(MatMul(Softmax<axis=3 | -1>(scores), v)), joined_heads)

  rotary-embedding:
    weight: 50
    steps:
      - x = any<floats>[B, H, S, 2*D]
      - front = Slice<starts=[0], ends=[D], axes=[3 | -1]>(x)
      - back = Slice<starts=[D], ends=[2*D | 9223372036854775807], axes=[3 | -1]>(x)
      - turned = Concat<axis=3 | -1>(Neg(back), front)
      - y = Add(Mul(x, const<-1 to 1>[1 | -, 1 | -, S, 2*D]), Mul(turned, const<-1 to 1>[S, 2*D]))
