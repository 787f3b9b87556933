guards: an output of the graph is also transposed, quantized and dequantized
grade: firm
backend: ort 1.32.0
symptom: wrong-value
culprit: TransposeOptimizer
evidence: its result changes with the level
ordinary: true
