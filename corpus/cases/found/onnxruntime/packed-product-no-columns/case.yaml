guards: dequantized weights of a MatMul have no columns
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: QDQSelectorActionTransformer
evidence: it runs unoptimized, and fails optimized
