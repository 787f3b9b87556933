guards: a quantized Gemm with a float bias is dequantized with output_dtype
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: WeightBiasQuantization
evidence: it runs unoptimized, and fails optimized
