guards: a quantized Sigmoid gets its type from output_dtype, and has no zero point
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: QDQSelectorActionTransformer
evidence: it runs unoptimized, and fails optimized
