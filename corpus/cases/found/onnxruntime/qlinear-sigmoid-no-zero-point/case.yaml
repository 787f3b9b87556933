guards: a QLinearSigmoid of int8 omits its optional zero points
grade: firm
backend: ort 1.32.0
symptom: crash
evidence: it crashes
