guards: the indices of Gather are a constant of rank 2
grade: firm
backend: tinygrad 0.14.0
symptom: run-error
evidence: onnx.reference gives the stored result
