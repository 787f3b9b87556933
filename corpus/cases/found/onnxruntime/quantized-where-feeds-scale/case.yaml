guards: a Where of dequantized values gives the scale of a QuantizeLinear
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: QDQSelectorActionTransformer
evidence: it runs unoptimized, and fails optimized
