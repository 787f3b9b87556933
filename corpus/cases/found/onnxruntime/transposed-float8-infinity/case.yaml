guards: float8 weights that hold an infinity are dequantized and then transposed
grade: firm
backend: ort 1.31.1
symptom: wrong-value
culprit: TransposeOptimizer
evidence: its result changes with the level
