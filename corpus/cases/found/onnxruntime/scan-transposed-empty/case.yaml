guards: Scan runs along an inner axis of an empty tensor
grade: firm
backend: ort 1.31.1
symptom: crash
evidence: it crashes
