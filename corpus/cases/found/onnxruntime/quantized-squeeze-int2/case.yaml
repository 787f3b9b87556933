guards: Squeeze comes before a QuantizeLinear to int2
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: QDQSelectorActionTransformer
evidence: it runs unoptimized, and fails optimized
