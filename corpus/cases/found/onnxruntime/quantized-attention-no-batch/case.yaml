guards: QAttention has a batch of 0
grade: firm
backend: ort 1.32.0
symptom: crash
evidence: it crashes
