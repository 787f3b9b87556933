guards: weights of int32 are dequantized and then transposed
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: TransposeOptimizer
evidence: it runs unoptimized, and fails optimized
