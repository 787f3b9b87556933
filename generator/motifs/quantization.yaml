motifs:
  dequantize-then-layout:
    weight: 300
    steps:
      - real = DequantizeLinear(const | any, ...)
      - moved = Reshape|Flatten|Squeeze|Unsqueeze|Transpose(real, ...)
      - y = moved | QuantizeLinear(moved, real.1, real.2) | QuantizeLinear(moved, ...)
