guards: Relu comes before a QuantizeLinear with a negative scale
grade: firm
backend: ort 1.32.0
symptom: wrong-value
culprit: ReluQuantRewrite
evidence: its result changes with the level
