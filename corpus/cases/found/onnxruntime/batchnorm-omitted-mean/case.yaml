guards: BatchNormalization in training mode omits only its running mean
grade: firm
backend: ort 1.31.1
symptom: crash
evidence: it crashes
