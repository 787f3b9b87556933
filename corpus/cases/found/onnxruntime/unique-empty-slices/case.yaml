guards: Unique compares slices that are empty
grade: firm
backend: ort 1.31.1
symptom: crash
evidence: it crashes
