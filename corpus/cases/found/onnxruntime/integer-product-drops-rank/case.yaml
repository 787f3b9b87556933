guards: the scale after a MatMulInteger raises the rank
grade: firm
backend: ort 1.31.1
symptom: wrong-shape
culprit: MatMulIntegerToFloatFusion
evidence: its result changes with the level
