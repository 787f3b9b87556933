guards: the first operand of a quantized MatMul has a scale for each column
grade: firm
backend: ort 1.31.1
symptom: wrong-value
culprit: QDQSelectorActionTransformer
evidence: its result changes with the level
