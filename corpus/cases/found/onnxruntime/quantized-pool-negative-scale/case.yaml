guards: a quantized GlobalAveragePool has a negative output scale
grade: firm
backend: ort 1.31.1
symptom: run-error
culprit: QDQSelectorActionTransformer
evidence: it runs unoptimized, and fails optimized
