guards: InstanceNormalization has an empty spatial axis
grade: firm
backend: ort 1.31.1
symptom: crash
evidence: it crashes
