guards: a quantized ReduceMax is in an opset in which it takes no int8
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: QDQSelectorActionTransformer
evidence: it runs unoptimized, and fails optimized
