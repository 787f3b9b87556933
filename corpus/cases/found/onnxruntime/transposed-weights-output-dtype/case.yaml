guards: weights are dequantized with output_dtype and then transposed
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: TransposeOptimizer
evidence: it runs unoptimized, and fails optimized
