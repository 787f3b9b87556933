guards: a MatMulInteger of vectors is scaled by a vector
grade: firm
backend: ort 1.31.1
symptom: crash
culprit: MatMulIntegerToFloatFusion
evidence: it crashes
