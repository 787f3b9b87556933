guards: a MatMulInteger of depth 0 has a zero point for each column
grade: firm
backend: ort 1.32.0
symptom: crash
evidence: it crashes
