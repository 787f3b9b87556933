guards: a float16 MatMul reads a Transpose of rank 3
grade: firm
backend: ort 1.32.0
symptom: crash
culprit: NchwcTransformer
evidence: it crashes
ordinary: true
