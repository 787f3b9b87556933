guards: weights are dequantized along one axis, quantized along another and transposed
grade: firm
backend: ort 1.32.0
symptom: wrong-value
culprit: TransposeOptimizer
evidence: its result changes with the level
