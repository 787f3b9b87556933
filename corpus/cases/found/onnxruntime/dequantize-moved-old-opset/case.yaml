guards: before opset 21, a signed input is dequantized without a zero point and then transposed
grade: firm
backend: ort 1.31.1
symptom: wrong-value
culprit: QDQPropagationTransformer
evidence: its result changes with the level
ordinary: true
