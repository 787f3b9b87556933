guards: the output scale of a quantized Softmax is not one over a whole number
grade: firm
backend: ort 1.32.0
symptom: wrong-value
culprit: QDQSelectorActionTransformer
evidence: its result changes with the level
