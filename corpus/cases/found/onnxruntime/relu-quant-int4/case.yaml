guards: Relu comes before a QuantizeLinear to int4
grade: firm
backend: ort 1.31.1
symptom: wrong-value
culprit: ReluQuantRewrite
evidence: its result changes with the level
ordinary: true
