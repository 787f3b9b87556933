guards: the bias of a quantized Gemm has a scale that is not the product of the others
grade: firm
backend: ort 1.31.1
symptom: wrong-value
culprit: QDQSelectorActionTransformer
evidence: its result changes with the level
ordinary: true
