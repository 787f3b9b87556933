guards: QLinearConv has no channels
grade: firm
backend: ort 1.31.1
symptom: crash
evidence: it crashes
