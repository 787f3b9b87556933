guards: a subgraph reads a value that was dequantized and then transposed
grade: firm
backend: ort 1.32.0
symptom: crash
culprit: QDQPropagationTransformer
evidence: it crashes
ordinary: true
