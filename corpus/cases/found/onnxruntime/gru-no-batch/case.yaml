guards: GRU has a batch of 0
grade: firm
backend: ort 1.31.1
symptom: crash
evidence: it crashes
