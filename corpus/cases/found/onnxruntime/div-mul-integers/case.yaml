guards: an integer is multiplied by 1/x
grade: firm
backend: ort 1.31.1
symptom: wrong-value
culprit: DivMulFusion
evidence: its result changes with the level
