guards: a constant of uint4 is dequantized and quantized again
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: QDQFinalCleanupTransformer
evidence: it runs unoptimized, and fails optimized
