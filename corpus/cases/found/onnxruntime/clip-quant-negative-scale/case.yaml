guards: a Clip comes before a QuantizeLinear with a negative scale
grade: firm
backend: ort 1.31.1
symptom: wrong-value
culprit: ClipQuantRewrite
evidence: its result changes with the level
