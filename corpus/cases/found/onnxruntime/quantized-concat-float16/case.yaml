guards: a quantized Concat has float16 scales
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: QDQSelectorActionTransformer
evidence: it runs unoptimized, and fails optimized
ordinary: true
