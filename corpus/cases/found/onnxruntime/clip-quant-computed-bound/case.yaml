guards: a Clip before QuantizeLinear has a constant input and a computed bound
grade: firm
backend: ort 1.31.1
symptom: crash
culprit: ClipQuantRewrite
evidence: it crashes
