guards: a subgraph reads a value that was dequantized and quantized again
grade: firm
backend: ort 1.32.0
symptom: crash
culprit: QDQFinalCleanupTransformer
evidence: it crashes
