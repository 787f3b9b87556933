# Nodes whose operands are all constant, which an optimizer runs while it loads the model. The
# operands that a recipe adds, such as axes and weights, are mostly constants as well.
words:
  moved: Reshape|Transpose|Squeeze|Unsqueeze|Flatten|Slice|Gather|GatherElements|GatherND|Expand|Tile|Pad|Concat|Trilu|Compress|Resize(const, ...)
  mapped: Cast|Neg|Abs|Sign|Sqrt|Exp|Log|Erf|Floor|Round|Not|Relu|Clip|Sigmoid|Softmax|QuantizeLinear|DequantizeLinear(const, ...)
  reduced: ReduceSum|ReduceMean|ReduceMax|ReduceProd|ArgMax|CumSum|NonZero|Shape|Size|Conv|AveragePool(const, ...)
  combined: Add|Sub|Mul|Div|Pow|Mod|Min|Max|Sum|Equal|Less|And|MatMul|Gemm(const, const, ...)
motifs:
  constant-operands:
    weight: 150
    steps:
      - folded = moved | mapped | reduced | combined | Where(const, const, const, ...)
      - y = folded | Add|Mul|Concat|Cast|Reshape|Transpose(folded, ...)
  constant-operands-several-outputs:
    steps:
      - folded = Split|TopK|Unique|MaxPool|Dropout|DynamicQuantizeLinear|SoftmaxCrossEntropyLoss|LayerNormalization|BatchNormalization|GRU|LSTM(const, ...)
      - y = folded | folded | Add|Mul|Concat|Cast(folded, ...)
